package configs

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/viper"
)

// Cluster is how a process reaches the bucket and Temporal. Each may be empty.
type Cluster struct {
	// Bucket is a URL, and Temporal an address.
	Bucket, Temporal string
	// ChunkCache bounds the bytes of the bucket's chunks that are kept on this host's disk.
	ChunkCache int64
	// FastName is a section leader's host.
	FastName string
}

const defaultChunkCache = "10GiB"

func loadCluster(v *viper.Viper, s *Settings) (c Cluster, err error) {
	c = Cluster{Bucket: v.GetString("bucket"), Temporal: v.GetString("temporal"), FastName: v.GetString("fastname")}
	var ok bool
	if c.ChunkCache, ok = parseSize(cmp.Or(v.GetString("chunk-cache"), defaultChunkCache)); !ok {
		return c, fmt.Errorf("chunk-cache: %q is not a size such as 100GiB", v.GetString("chunk-cache"))
	}
	if c.Temporal != "" && c.Bucket == "" {
		return c, errors.New("temporal: other hosts need a bucket to read; name it with --bucket")
	}
	for _, text := range strings.Fields(s.FileBuckets) {
		if files, err := url.Parse(text); err == nil && !s.AllowUnencrypted && isExposed(files.Query()) {
			return c, fmt.Errorf("file-buckets: %w", ErrExposed)
		}
	}
	if c.Bucket == "" {
		return c, nil
	}
	if s.Data == "" {
		return c, errors.New("bucket: it needs --data, as a temporary store would leave its objects behind")
	}
	bucket, err := url.Parse(c.Bucket)
	if err != nil {
		return c, errors.New("bucket: it must be a URL such as s3://bucket/prefix/")
	}
	if !s.AllowUnencrypted && isExposed(bucket.Query()) {
		return c, fmt.Errorf("bucket: %w", ErrExposed)
	}
	for _, text := range strings.Fields(s.FileBuckets) {
		if files, err := url.Parse(text); err == nil && overlap(files, bucket) {
			return c, errors.New(
				"file-buckets: a prefix overlaps that of --bucket, whose objects clients must not read or write")
		}
	}
	return c, nil
}

// ErrExposed refuses a bucket that would be reached without TLS across a network.
var ErrExposed = errors.New(
	"its endpoint is beyond loopback, so it needs https, or --allow-unencrypted if you trust the network")

// isExposed reports whether a bucket with these parameters is reached without TLS across a network.
func isExposed(query url.Values) bool {
	endpoint := cmp.Or(query.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
	if query.Has("disable_https") && query.Get("disable_https") != "false" {
		return IsExposed(strings.Replace(strings.ToLower(endpoint), "https:", "http:", 1))
	}
	return endpoint != "" && IsExposed(endpoint)
}

// IsExposed reports whether an endpoint's URL is neither https nor on loopback.
func IsExposed(endpoint string) bool {
	u, err := url.Parse(endpoint)
	return err != nil || u.Scheme != "https" && !IsLoopback(u.Host)
}

func overlap(a, b *url.URL) bool {
	folder := func(u *url.URL) string { return strings.TrimSuffix(u.Host+u.Path, "/") + "/" }
	return strings.HasPrefix(folder(a), folder(b)) || strings.HasPrefix(folder(b), folder(a))
}

// IsLoopback reports whether a host, with or without a port, is this machine by its very name.
func IsLoopback(address string) bool {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	ip, err := netip.ParseAddr(address)
	return address == "localhost" || err == nil && ip.IsLoopback()
}
