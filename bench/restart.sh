#!/bin/sh
# Starts a server with the given command line, first stopping the one that this script started last:
#   ./restart.sh tutti serve --data DIR
# Without a command line it only stops that server.
pidfile=${PIDFILE:-${TMPDIR:-/tmp}/tutti-bench.pid}
if [ -f "$pidfile" ]; then
	pid=$(cat "$pidfile")
	rm "$pidfile"
	kill "$pid" 2>/dev/null && while kill -0 "$pid" 2>/dev/null; do sleep 0.05; done
fi
[ $# -eq 0 ] && exit
"$@" </dev/null >"$pidfile.log" 2>&1 &
echo $! >"$pidfile"
