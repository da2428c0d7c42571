// Tutti is a PostgreSQL server that runs each statement as a parallel job.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	_ "gocloud.dev/blob/s3blob" // the driver for s3:// URLs

	"github.com/tutti-sql/tutti/cmd/tutti/internal/console"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/connector/bucket"
	"github.com/tutti-sql/tutti/session"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := newCommand().ExecuteContext(ctx); err != nil {
		if errors.As(err, new(*console.Error)) {
			fmt.Fprintln(os.Stderr, err)
		} else {
			fmt.Fprintln(os.Stderr, "tutti:", err)
		}
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "tutti",
		Short:         "A PostgreSQL server that runs each statement as a parallel job",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.CompletionOptions.HiddenDefaultCmd = true
	root.AddCommand(newServeCommand(), newRunCommand(), newBackupCommand(), newRestoreCommand())
	return root
}

// configure reads a command's settings and applies those that govern the whole process.
func configure(cmd *cobra.Command) (configs.Settings, error) {
	settings, err := configs.Load(cmd.Flags())
	if err != nil {
		return settings, err
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: settings.LogLevel})))
	tuneCollector(settings.Memory)
	return settings, nil
}

func openEngine(settings configs.Settings) (*session.Engine, error) {
	buckets, err := bucket.Open(context.Background(), strings.Fields(settings.FileBuckets))
	if err != nil {
		return nil, fmt.Errorf("file-buckets: %w", err)
	}
	return session.Open(session.Options{
		FileBuckets: buckets,
		Data:        settings.Data, Files: settings.Files, Nodes: settings.Nodes, Memory: settings.Memory, ScratchLimit: settings.ScratchLimit,
	})
}
