# Settings for `tutti serve --config configs/tutti.yaml`.
# Each key is also a flag (--log-level) and a variable (TUTTI_LOG_LEVEL).
# A flag overrides a variable, and a variable overrides this file.

# The folder that holds the database. It is made on the first start.
data: tutti-data

# Where PostgreSQL clients connect.
listen: 127.0.0.1:5433

# Where the job monitor, /metrics and /healthz are served, or "off". Unless it is set, a free port stands in for a busy 5480.
# http: 127.0.0.1:5480

# Host names by which the monitor is reached, besides localhost and those in the certificate.
# http-names: tutti.internal

# The server's certificate, with its chain, and its private key. An address beyond loopback needs them.
# tls-cert: /etc/tutti/server.crt
# tls-key: /etc/tutti/server.key

# Whether clients, the bucket and Temporal may do without TLS beyond loopback.
allow-unencrypted: false

# The only folder whose files COPY may read and write. Without it, COPY uses no files.
# files: /srv/tutti/files

# The only bucket prefixes whose objects COPY may read and write, parted by spaces.
# file-buckets: s3://landing/sales/ s3://reports/?region=eu-west-1

# How many ways a job may run. The default is one node for each core.
# nodes: 4

# In place of `nodes`: a DataStage configuration file, which also names the disks.
# apt-config: configs/4node.apt

# Where tables' data lies, in place of the disks, and how much of it this host's disk caches.
# bucket: s3://warehouse/tutti/?region=eu-west-1
# chunk-cache: 10GiB

# The Temporal service through which jobs reach the hosts of the .apt file.
# temporal: temporal.internal:7233

# The default is 60% of what the machine or the cgroup allows.
# memory: 4GiB

# The most that jobs may have spilled at any time. The default is what the disks hold.
# scratch-limit: 100GiB

# debug, info, warn or error.
log-level: info
