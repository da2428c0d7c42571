package configs

import "github.com/spf13/pflag"

// ServeFlags defines the flags of a server.
func ServeFlags(flags *pflag.FlagSet) {
	flags.String("data", "tutti-data", "`folder` that holds the database")
	flags.String("files", "", "`folder` whose files COPY may read and write (default none)")
	flags.String("listen", "127.0.0.1:5433", "`address` for PostgreSQL clients")
	flags.String("http", "127.0.0.1:5480", "`address` of the job monitor and metrics, or off")
	flags.String("http-names", "", "further host `names`, parted by spaces, to which the job monitor answers")
	flags.String("tls-cert", "", "PEM `file` of the server's certificate and its chain")
	flags.String("tls-key", "", "PEM `file` of the certificate's private key")
	flags.String("pprof", "", "loopback `address` for Go's profiles")
	flags.Lookup("pprof").Hidden = true
	engineFlags(flags, "info")
}

// RunFlags defines the flags of a process that runs scripts without a server.
func RunFlags(flags *pflag.FlagSet) {
	flags.String("data", "", "`folder` that holds the database (default a temporary one)")
	flags.String("files", ".", "`folder` whose files COPY may read and write")
	engineFlags(flags, "warn")
}

// NodeFlags defines the flags of a section leader.
func NodeFlags(flags *pflag.FlagSet) {
	flags.String("data", "tutti-node", "`folder` for cached chunks and spilled rows")
	fastNameFlag(flags)
	processFlags(flags, "info")
	temporalFlag(flags)
}

// MoveFlags defines the flags for moving a data folder's tables into a bucket.
func MoveFlags(flags *pflag.FlagSet) {
	flags.String("data", "tutti-data", "`folder` that holds the database")
	processFlags(flags, "info")
}

func engineFlags(flags *pflag.FlagSet, logLevel string) {
	flags.String("nodes", "", "`number` of nodes that a job may use (default one for each core)")
	temporalFlag(flags)
	processFlags(flags, logLevel)
}

func processFlags(flags *pflag.FlagSet, logLevel string) {
	flags.String("file-buckets", "",
		"`URLs` such as s3://bucket/prefix/, parted by spaces, whose objects COPY may read and write (default none)")
	bucketFlags(flags)
	flags.Bool("allow-unencrypted", false, "do without TLS beyond loopback")
	flags.String("apt-config", "", ".apt `file` that lists nodes and disks (default $APT_CONFIG_FILE)")
	flags.String("memory", "", "memory to use, as a `size` such as 4GiB (default 60% of what is allowed)")
	flags.String("scratch-limit", "",
		"most that jobs may have spilled at once, as a `size` (default what the disks hold)")
	flags.String("log-level", logLevel, "least `level` to log: debug, info, warn or error")
	flags.String("config", "", "YAML `file` of settings, with the flags' names as keys")
}

func fastNameFlag(flags *pflag.FlagSet) {
	flags.String("fastname", "", "this host's `name` in the .apt file (default the host name)")
}

func bucketFlags(flags *pflag.FlagSet) {
	flags.String("bucket", "", "`URL` such as s3://bucket/prefix/ under which tables' data lies (default none)")
	flags.String("chunk-cache", defaultChunkCache, "disk space for chunks from the bucket, as a `size`")
}

func temporalFlag(flags *pflag.FlagSet) {
	flags.String("temporal", "",
		"`address` of the Temporal service through which jobs reach other hosts (default none)")
}
