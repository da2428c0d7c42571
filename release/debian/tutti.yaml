# Settings of tutti.service. After a change: systemctl restart tutti
# /usr/share/doc/tutti/configs/tutti.yaml shows every key.
#
# The service can write only under /var/lib/tutti. For a folder elsewhere, run
# `systemctl edit tutti` and add it to ReadWritePaths.

data: /var/lib/tutti/data

# The only folder whose files COPY and the read functions may use.
files: /var/lib/tutti/files

# An address beyond loopback needs tls-cert and tls-key.
listen: 127.0.0.1:5433

# The job monitor, /metrics and /healthz.
http: 127.0.0.1:5480

# The default is 60% of what the machine or the unit's MemoryMax allows.
# memory: 4GiB
