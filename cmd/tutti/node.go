package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/cluster"
	"github.com/tutti-sql/tutti/configs"
)

func newNodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "node --temporal ADDRESS --bucket URL",
		Short: "Run this host's share of a server's jobs",
		Long: `Be this host's section leader until SIGINT or SIGTERM. It takes parts of jobs
from Temporal, and reads and writes their rows in the bucket. It keeps nothing
that cannot be lost, and listens on no port.`,
		Args: cobra.NoArgs,
		RunE: configured(lead),
	}
	configs.NodeFlags(cmd.Flags())
	return cmd
}

func lead(ctx context.Context, settings configs.Settings, out io.Writer) (err error) {
	if settings.Temporal == "" {
		return errors.New("a section leader needs --temporal and --bucket")
	}
	host := cluster.Host{
		Name: settings.FastName, Data: settings.Data, Memory: settings.Memory,
		ScratchLimit: settings.ScratchLimit, ChunkCacheBytes: settings.ChunkCache,
	}
	if host.Name == "" {
		if host.Name, err = os.Hostname(); err != nil {
			return err
		}
	}
	host.Nodes = slices.DeleteFunc(settings.Nodes, func(n configs.Node) bool { return n.FastName != host.Name })
	if len(host.Nodes) == 0 {
		slog.Warn(
			"no configured node has this fastname; unless the server's .apt file has it, "+
				"this host gets only the parts of lost ones", "fastname", host.Name)
	}
	objects, err := openBucket(settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, objects.Close()) }()
	files, err := openFileBuckets(settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, files.Close()) }()
	host.Bucket, host.FileBuckets = objects, files
	return cluster.Lead(ctx, temporalOf(settings), host, func() {
		fmt.Fprintf(out, "Section leader %s is ready.\n", host.Name)
	})
}
