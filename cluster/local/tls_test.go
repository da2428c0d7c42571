//go:build cluster

package local_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"math/big"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// testEncryption conducts a job from a process that reaches both services only through TLS.
func (r *rig) testEncryption(t *testing.T) {
	dir := t.TempDir()
	pemFile, certificate := newCertificate(t, dir)
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate.Leaf)
	base, plainBucket, _ := strings.Cut(r.BucketURL, "http://")
	bucket := terminate(t, plainBucket, &tls.Config{Certificates: []tls.Certificate{certificate}})
	temporal := terminate(t, r.TemporalAddress, &tls.Config{
		Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2"},
		ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusted,
	})
	config := filepath.Join(dir, "hosts.apt")
	require.NoError(t,
		os.WriteFile(config, []byte(`{ node "a" { fastname "host1" } node "b" { fastname "host2" } }`), 0o600))
	run := func(changes ...string) (string, error) {
		cmd := exec.Command(r.tutti, "run", "--data", t.TempDir(), "--bucket", base+"https://"+bucket,
			"--temporal", temporal, "--apt-config", config,
			"-c", "SET apt_distribute = on; EXPLAIN ANALYZE SELECT sum(i) FROM generate_series(1, 100000) i")
		cmd.Env = append(append(os.Environ(), "AWS_CA_BUNDLE="+pemFile, "TEMPORAL_TLS=true",
			"TEMPORAL_TLS_SERVER_CA_CERT_PATH="+pemFile,
			"TEMPORAL_TLS_CLIENT_CERT_PATH="+pemFile, "TEMPORAL_TLS_CLIENT_KEY_PATH="+pemFile), changes...)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}

	output, err := run()
	require.NoError(t, err, output)
	assert.Contains(t, output, "hosts=host1,host2")
	for refusal, changes := range map[string][]string{
		"SignatureDoesNotMatch": {"AWS_SECRET_ACCESS_KEY=wrong"},
		"unknown authority":     {"AWS_CA_BUNDLE="},
		"through Temporal":      {"TEMPORAL_TLS_CLIENT_CERT_PATH=", "TEMPORAL_TLS_CLIENT_KEY_PATH="},
	} {
		output, err := run(changes...)
		assert.Error(t, err)
		assert.Contains(t, output, refusal)
	}
}

// newCertificate makes one that serves as authority, server and client, and a file of it and its key.
func newCertificate(t *testing.T, dir string) (string, tls.Certificate) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	path := filepath.Join(dir, "certificate.pem")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	certificate, err := tls.X509KeyPair(text, text)
	require.NoError(t, err)
	return path, certificate
}

// terminate returns the address of a TLS front for a service.
func terminate(t *testing.T, service string, config *tls.Config) string {
	listener, err := tls.Listen("tcp", "127.0.0.1:0", config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for front, err := listener.Accept(); err == nil; front, err = listener.Accept() {
			if back, err := net.Dial("tcp", service); err == nil {
				go pass(back, front)
				go pass(front, back)
			}
		}
	}()
	return listener.Addr().String()
}
