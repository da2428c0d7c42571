package sqlerr

import (
	"log/slog"
	"runtime/debug"
)

// Recover is deferred to turn a panic into an internal error in *err, so that
// a bug fails one statement and not the server. Every goroutine that works for
// a statement defers it.
func Recover(err *error) {
	if p := recover(); p != nil {
		slog.Error("statement panicked", "panic", p, "stack", string(debug.Stack()))
		*err = New(InternalError, "internal error: %v", p)
	}
}
