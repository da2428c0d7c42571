package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// restart runs the command that restarts the server, waits until it takes connections,
// and opens DuckDB anew. The operating system's cache of their files stays warm.
func restart(ctx context.Context, data *dataset, srv *server, o options) error {
	srv.close(ctx)
	command := exec.CommandContext(ctx, "sh", "-c", o.restart)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("restarting the server: %w", err)
	}
	for deadline := time.Now().Add(o.timeout); ; time.Sleep(20 * time.Millisecond) {
		if err := srv.connect(ctx); err == nil {
			break
		} else if time.Now().After(deadline) {
			return err
		}
	}
	if err := data.duck.Close(); err != nil {
		return err
	}
	return data.openPeer(ctx, o)
}
