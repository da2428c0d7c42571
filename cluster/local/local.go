// Package local runs a whole cluster on one machine's loopback. That takes Temporal's development
// server, SeaweedFS as the bucket, some section leaders and the server.
package local

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Options describe a cluster.
type Options struct {
	// Dir holds its data and logs. A cluster that starts there again has the same tables.
	Dir string
	// Tutti is the path of that program. temporal and weed are found on PATH.
	Tutti        string
	Hosts, Cores int
	// Memory is the bytes for each host, and for the server.
	Memory int64
	// ServerArgs are further flags for tutti serve.
	ServerArgs []string
}

// Cluster is the processes of a cluster that has started.
type Cluster struct {
	Temporal, Bucket, Server *Process
	Hosts                    []*Process
	// TemporalAddress, BucketURL and Env are what another program needs to reach the services.
	TemporalAddress, BucketURL string
	Env                        []string

	lock io.Closer
}

const loopback = "127.0.0.1"

// Start returns once the server accepts clients. The cluster must be stopped.
func Start(ctx context.Context, o Options) (_ *Cluster, err error) {
	for _, program := range []string{"temporal", "weed"} {
		if _, err := exec.LookPath(program); err != nil {
			return nil, fmt.Errorf("%w; conda-forge's temporalio-cli and seaweedfs have it", err)
		}
	}
	if o.Dir, err = filepath.Abs(o.Dir); err != nil {
		return nil, err
	}
	c := new(Cluster)
	if c.lock, err = lockFolder(o.Dir); err != nil {
		return nil, err
	}
	if err := c.describe(o); err != nil {
		return nil, errors.Join(err, c.lock.Close())
	}
	for _, p := range c.processes() {
		if err := p.Start(ctx); err != nil {
			c.Stop()
			return nil, err
		}
	}
	return c, nil
}

// processes lists them in the order in which they start.
func (c *Cluster) processes() []*Process {
	return slices.Concat([]*Process{c.Temporal, c.Bucket}, c.Hosts, []*Process{c.Server})
}

// Stop ends every process.
func (c *Cluster) Stop() {
	for _, p := range slices.Backward(c.processes()) {
		p.Stop()
	}
	_ = c.lock.Close() // nothing was written to it
}

// lockFolder keeps a second cluster from overwriting the logs and the stores of one that runs.
func lockFolder(dir string) (io.Closer, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := vfs.Default.Lock(filepath.Join(dir, "cluster.lock"))
	if err != nil {
		return nil, fmt.Errorf("could not lock %s, where another cluster may be running: %w", dir, err)
	}
	return lock, nil
}

func (c *Cluster) describe(o Options) error {
	const seaweedPorts = 8
	ports, err := freePorts(1 + seaweedPorts)
	config, bucketDir := filepath.Join(o.Dir, "cluster.apt"), filepath.Join(o.Dir, "bucket")
	if err := errors.Join(err, os.MkdirAll(bucketDir, 0o700), os.WriteFile(config, aptFile(o), 0o600)); err != nil {
		return err
	}
	c.Env = []string{
		"AWS_ACCESS_KEY_ID=tutti", "AWS_SECRET_ACCESS_KEY=" + rand.Text(), "AWS_SESSION_TOKEN=",
		"AWS_EC2_METADATA_DISABLED=true",
		"TEMPORAL_NAMESPACE=default", "TEMPORAL_TLS=false", "TEMPORAL_VERSION_CHECK_DISABLED=1",
	}
	process := func(name string, ready func([]byte) bool, args ...string) *Process {
		return &Process{
			Name: name, Log: filepath.Join(o.Dir, name+".log"), args: args, env: slices.Clip(c.Env), ready: ready,
		}
	}
	c.TemporalAddress = net.JoinHostPort(loopback, ports[0])
	c.Temporal = process("temporal", prints("Server:"), "temporal", "server", "start-dev", "--headless",
		"--ip", loopback, "--port", ports[0],
		"--db-filename", filepath.Join(o.Dir, "temporal.db"), "--sqlite-pragma", "journal_mode=WAL",
		"--sqlite-pragma", "synchronous=NORMAL")

	ports = ports[1:]
	filer, s3 := net.JoinHostPort(loopback, ports[4]), net.JoinHostPort(loopback, ports[6])
	c.BucketURL = "s3://tutti/?region=local&use_path_style=true&endpoint=http://" + s3
	c.Bucket = process("bucket", func([]byte) bool {
		return accepts(s3) && stores("http://"+filer+"/buckets/tutti/ready")
	},
		"weed", "server", "-dir", bucketDir, "-ip", loopback, "-master.telemetry=false",
		"-master.port", ports[0], "-master.port.grpc", ports[1], "-volume.port", ports[2],
		"-volume.port.grpc", ports[3],
		"-filer", "-filer.port", ports[4], "-filer.port.grpc", ports[5], "-s3", "-s3.port", ports[6],
		"-s3.port.grpc", ports[7],
		"-s3.port.iceberg", "0", "-master.volumeSizeLimitMB", "1024", "-volume.max", "1000",
		"-volume.preStopSeconds", "0")

	shared := []string{
		"--bucket", c.BucketURL, "--temporal", c.TemporalAddress, "--apt-config", config, "--memory",
		strconv.FormatInt(o.Memory, 10),
	}
	for i := range o.Hosts {
		name := hostName(i)
		host := process(name, prints("is ready"),
			append([]string{o.Tutti, "node", "--fastname", name, "--data", filepath.Join(o.Dir, name)}, shared...)...)
		host.env = append(host.env, "GOMAXPROCS="+strconv.Itoa(o.Cores))
		c.Hosts = append(c.Hosts, host)
	}
	c.Server = process("server", prints("is ready"),
		slices.Concat([]string{o.Tutti, "serve", "--data", filepath.Join(o.Dir, "server")}, shared, o.ServerArgs)...)
	return nil
}

func hostName(i int) string { return "host" + strconv.Itoa(i+1) }

func aptFile(o Options) []byte {
	text := []byte("{\n")
	for node := range o.Hosts * o.Cores {
		text = fmt.Appendf(text, "  node \"node%d\" { fastname %q }\n", node+1, hostName(node/o.Cores))
	}
	return append(text, "}\n"...)
}

func freePorts(n int) (ports []string, err error) {
	for range n {
		listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }() // each is held until all are chosen
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}
