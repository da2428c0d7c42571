package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/session"
)

func newBackupCommand() *cobra.Command {
	var server string
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Save all the databases of a running server in one file",
		Long: `Save all the databases of a running server in one file, while clients go on
reading and writing. The superuser's password is taken from TUTTI_PASSWORD, or
else from PGPASSWORD or the password file, as psql would.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return saveBackup(cmd.Context(), server, args[0]) },
	}
	cmd.Flags().StringVar(&server, "server", "127.0.0.1:5433", "the address that the server listens on")
	return cmd
}

func saveBackup(ctx context.Context, server, path string) (err error) {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s already exists", path)
	}
	conn, err := connectAsSuperuser(ctx, server)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }() // the backup is whole or has failed by then
	// The file gets its name only once it is whole.
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return err
	}
	_, err = conn.CopyTo(ctx, f, session.BackupStatement)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func connectAsSuperuser(ctx context.Context, server string) (*pgconn.PgConn, error) {
	if _, _, err := net.SplitHostPort(server); err != nil {
		return nil, fmt.Errorf("server: %w", err)
	}
	config, err := pgconn.ParseConfig("postgres://" + session.Superuser + "@" + server + "/" + session.Database)
	if err != nil {
		return nil, err
	}
	if password := os.Getenv(passwordVariable); password != "" {
		config.Password = password
	}
	return pgconn.ConnectConfig(ctx, config)
}
