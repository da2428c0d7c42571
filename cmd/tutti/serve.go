package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/wire"
)

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve PostgreSQL clients",
		Long: `Serve PostgreSQL clients until SIGINT or SIGTERM.

The first start makes the superuser and the database, both named tutti. The
password is the one in TUTTI_PASSWORD, or else a generated one. Every start
prints a psql command that connects.`,
		Args: cobra.NoArgs,
		RunE: configured(serve),
	}
	configs.ServeFlags(cmd.Flags())
	return cmd
}

func serve(ctx context.Context, settings configs.Settings, out io.Writer) (err error) {
	if settings.Data == "" {
		return errors.New("data: a server needs a data folder")
	}
	if err := checkFilesFolder(settings); err != nil {
		return err
	}
	server := new(wire.Server)
	listener, err := listen(settings, server)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // Serve closes it too

	engine, err := openEngine(settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	if err := engine.Warm(); err != nil {
		return err
	}
	environment, err := preparePassword(engine.Engine, settings.Data)
	if err != nil {
		return err
	}
	if settings.Pprof != "" {
		profiles, err := serveProfiles(settings.Pprof)
		if err != nil {
			return fmt.Errorf("pprof: %w", err)
		}
		defer func() { _ = profiles.Close() }()
	}
	page, stopMonitor, err := startMonitor(settings, engine.Engine, server.Certificate)
	if err != nil {
		return err
	}
	defer stopMonitor()

	slog.Info("listening", "address", listener.Addr().String(), "data", settings.Data,
		"nodes", len(settings.Nodes.Working()), "memory_mib", settings.Memory>>20)
	ready := fmt.Sprintf("Tutti is ready. Connect with:\n\n  %s%s\n\n", environment,
		psqlCommand(listener.Addr().(*net.TCPAddr)))
	if page != "" {
		ready += fmt.Sprintf("Watch its jobs at %s\n\n", page)
	}
	if _, err := io.WriteString(out, ready); err != nil {
		return err
	}
	server.Engine = engine.Engine
	err = server.Serve(ctx, listener)
	slog.Info("stopping")
	return err
}

func psqlCommand(address *net.TCPAddr) string {
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	return fmt.Sprintf("psql -h %s -p %d -U %s %s", host, address.Port, session.Superuser, session.Database)
}
