package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// restart runs the command that restarts the server, and waits until it takes connections.
func restart(ctx context.Context, srv *server, o options) error {
	srv.close(ctx)
	command := exec.CommandContext(ctx, "sh", "-c", o.restart)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("restarting the server: %w", err)
	}
	for deadline := time.Now().Add(o.timeout); ; time.Sleep(20 * time.Millisecond) {
		if err := srv.connect(ctx); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// firstRun times a query on DuckDB in a new process, which is this program with -first.
func (q query) firstRun(ctx context.Context, data *dataset, o options) (time.Duration, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	if err := data.duck.Close(); err != nil { // which unlocks its file
		return 0, err
	}
	command := exec.CommandContext(ctx, self,
		slices.Concat(os.Args[1:], []string{"-first", "-only", "^" + regexp.QuoteMeta(q.name) + "$"})...)
	command.Stderr = os.Stderr
	took, err := command.Output()
	if err := errors.Join(err, data.openPeer(ctx, o)); err != nil {
		return 0, err
	}
	return time.ParseDuration(strings.TrimSpace(string(took)))
}

func printFirstRun(ctx context.Context, data *dataset, o options) error {
	w, err := data.workload(ctx, o)
	if err != nil {
		return err
	}
	_, took, err := w.queries[0].run(ctx, data.peer, wallClock)
	fmt.Println(took)
	return err
}
