package console

import (
	"context"
	"io"
)

// Interruptible returns a reader of r that gives up when ctx ends, even if r is a
// terminal or a pipe that has nothing to say.
func Interruptible(ctx context.Context, r io.Reader) io.Reader {
	return &interruptible{ctx: ctx, source: r}
}

type interruptible struct {
	ctx    context.Context
	source io.Reader
	// buffer is what an abandoned read may still write to.
	buffer []byte
}

func (r *interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	if len(r.buffer) < len(p) {
		r.buffer = make([]byte, len(p))
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = r.source.Read(r.buffer[:len(p)])
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, r.buffer[:n]), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
