// Tutti is a PostgreSQL server that runs each statement as a parallel job.
package main

import (
	"context"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/configs"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(exitStatus(ctx, newCommand()))
}

func newCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "tutti",
		Short:         "A PostgreSQL server that runs each statement as a parallel job",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(newServeCommand(), newRunCommand(), newBackupCommand(), newRestoreCommand(), newSalvageCommand(),
		newNodeCommand(), newClusterCommand(), newVersionCommand())
	return root
}

// configured is the RunE of a command that takes settings and no arguments.
func configured(run func(context.Context, configs.Settings, io.Writer) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		settings, err := configure(cmd)
		if err != nil {
			return err
		}
		return run(cmd.Context(), settings, cmd.OutOrStdout())
	}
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
