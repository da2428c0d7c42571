package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/cluster/local"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
)

func newClusterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cluster",
		Short: "Move a database into a bucket, or try a cluster on this machine",
		// Cobra checks the arguments only of a command that can run.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newMoveCommand(), newUpCommand())
	return cmd
}

func newMoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "move --data DIR --bucket URL",
		Short: "Move the tables of a stopped server into a bucket",
		Long: `Move the tables' data of a stopped server into a bucket, for all its databases.
The catalog stays in the data folder, which from then on opens only with the same
--bucket. If the move is interrupted, run it again.`,
		Args: cobra.NoArgs,
		RunE: configured(moveTables),
	}
	configs.MoveFlags(cmd.Flags())
	return cmd
}

func moveTables(_ context.Context, settings configs.Settings, out io.Writer) error {
	if settings.Bucket == "" {
		return errors.New("bucket: name the one to move into")
	}
	if _, err := os.Stat(filepath.Join(settings.Data, "FORMAT")); err != nil {
		return fmt.Errorf("data: %s holds no database", settings.Data)
	}
	e, err := openEngine(settings, func(options *session.Options) { options.MoveToBucket = true })
	if err != nil {
		return err
	}
	if err := e.Close(); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "The tables of %s are in the bucket.\n", settings.Data)
	return err
}

func newUpCommand() *cobra.Command {
	var options local.Options
	cmd := &cobra.Command{
		Use:   "up [flags] [-- flags of serve]",
		Short: "Run a whole cluster on this machine's loopback",
		Long: `Run Temporal, a bucket, some section leaders and a server on loopback, until
SIGINT or SIGTERM. It needs the programs temporal and weed on PATH; conda-forge has
them as temporalio-cli and seaweedfs. Those two services admit every user of this
machine, so it is for trials and tests.`,
		RunE: func(cmd *cobra.Command, serverArgs []string) (err error) {
			if options.Hosts < 1 || options.Cores < 1 || options.Hosts > configs.MaxNodes/options.Cores {
				return fmt.Errorf("hosts times cores must be from 1 to %d", configs.MaxNodes)
			}
			if options.Tutti, err = os.Executable(); err != nil {
				return err
			}
			options.Memory, options.ServerArgs = configs.DefaultMemory()/int64(options.Hosts+1), serverArgs
			c, err := local.Start(cmd.Context(), options)
			if err != nil {
				return err
			}
			defer c.Stop()
			_, greeting, _ := strings.Cut(string(c.Server.Output()), "Tutti is ready.")
			fmt.Fprintf(cmd.OutOrStdout(), "A cluster of %d hosts is ready, with its logs in %s.%s",
				options.Hosts, options.Dir, greeting)
			<-cmd.Context().Done()
			return nil
		},
	}
	cmd.Flags().StringVar(&options.Dir, "dir", "tutti-cluster", "`folder` for the cluster's data and logs")
	cmd.Flags().IntVar(&options.Hosts, "hosts", 3, "`number` of section leaders")
	cmd.Flags().IntVar(&options.Cores, "cores", 1, "`number` of cores, and so of nodes, for each")
	return cmd
}
