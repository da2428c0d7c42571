// Tutti is a PostgreSQL server that runs each statement as a parallel job.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/cmd/tutti/internal/console"
	"github.com/tutti-sql/tutti/configs"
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
	root.AddCommand(newServeCommand(), newRunCommand(), newBackupCommand(), newRestoreCommand(), newNodeCommand(), newClusterCommand())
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
