// Package background runs work until it is told to stop.
package background

import (
	"context"
	"sync"
)

// Start runs work on a goroutine, and returns a function that cancels it and waits for it to end.
func Start(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}
