package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
)

func newSalvageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "salvage --data DIR",
		Short: "Accept a data folder that is refused, and lose what it lacks",
		Long: `Accept a data folder that has lost commits, or is a copy of another, as it is now.

This loses data. A database whose folder is gone becomes empty. The folder takes
over its resource disks and its part of the bucket, and whatever its catalog does
not list is deleted from them. Prefer a backup, and copy everything first.
Give the same --bucket and --apt-config as to the server.`,
		Args: cobra.NoArgs,
		RunE: configured(salvage),
	}
	configs.MoveFlags(cmd.Flags())
	return cmd
}

func salvage(_ context.Context, settings configs.Settings, out io.Writer) error {
	if _, err := os.Stat(settings.Data); err != nil {
		return fmt.Errorf("data: %w", err)
	}
	e, err := openEngine(settings, func(options *session.Options) { options.Salvage = true })
	if err != nil {
		return err
	}
	if err := e.Close(); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s now opens. Check its tables: recent commits may be missing.\n", settings.Data)
	return err
}
