package disk

import (
	"errors"
	"fmt"
	"log/slog"
	"syscall"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Error gives an error from Pebble or the file system its SQLSTATE.
func Error(err error) error {
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		return e
	}
	switch damage := pebble.ExtractDataCorruptionInfo(err); {
	case err == nil:
		return nil
	case damage != nil:
		return sqlerr.New(sqlerr.DataCorrupted, `stored data is damaged in "%s"`, damage.Path).
			WithDetail("%v", damage.Details)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return sqlerr.New(sqlerr.DiskFull, "could not write data: %v", err).WithHint("Check free disk space.")
	case pebble.IsCorruptionError(err), errors.Is(err, pebble.ErrNotFound):
		return sqlerr.New(sqlerr.DataCorrupted, "stored data is damaged: %v", err)
	}
	return sqlerr.New(sqlerr.IOError, "could not access data: %v", err)
}

// pebbleLogger sends Pebble's messages to slog.
type pebbleLogger struct{}

func (pebbleLogger) Infof(format string, args ...any) {
	slog.Debug("pebble", "message", fmt.Sprintf(format, args...))
}

func (pebbleLogger) Errorf(format string, args ...any) {
	slog.Error("pebble", "message", fmt.Sprintf(format, args...))
}

// Fatalf may not return, so it panics with the cause for modify to find.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	for _, arg := range args {
		if cause, ok := arg.(error); ok {
			panic(cause)
		}
	}
	panic(fmt.Errorf(format, args...))
}
