package main

import (
	"errors"
	"os"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/storage/backup"
)

func newRestoreCommand() *cobra.Command {
	var data string
	cmd := &cobra.Command{
		Use:   "restore --data DIR FILE",
		Short: "Make a new data folder from a backup",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if data == "" {
				return errors.New("data: name the folder to restore into")
			}
			f, err := os.Open(args[0])
			if err != nil {
				return err
			}
			return errors.Join(backup.Restore(cmd.Context(), vfs.Default, f, data), f.Close())
		},
	}
	cmd.Flags().StringVar(&data, "data", "", "the data folder to make; it must be new or empty")
	return cmd
}
