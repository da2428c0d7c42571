package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/cmd/tutti/internal/console"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
)

func newRunCommand() *cobra.Command {
	var commands []string
	cmd := &cobra.Command{
		Use:   "run [-c SQL | FILE...]",
		Short: "Run SQL without a server",
		Long: `Run SQL from -c, from files or from standard input, and print the results.

Each statement commits by itself unless it is between BEGIN and COMMIT. The first
error stops the run. Without --data the database is temporary.`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(commands) > 0 && len(files) > 0 {
				return errors.New("give either -c or files, not both")
			}
			if len(commands) == 0 && len(files) == 0 {
				files = []string{"-"}
			}
			return withConsole(cmd, func(c *console.Console) error { return runAll(cmd, c, commands, files) })
		},
	}
	cmd.Flags().StringArrayVarP(&commands, "command", "c", nil, "`SQL` to run; may be given more than once")
	configs.RunFlags(cmd.Flags())
	return cmd
}

func withConsole(cmd *cobra.Command, use func(*console.Console) error) (err error) {
	settings, err := configure(cmd)
	if err != nil {
		return err
	}
	if settings.Data == "" {
		if settings.Data, err = os.MkdirTemp("", "tutti-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(settings.Data)) }()
		// A closed pipe must be an error, not a signal that leaves the folder behind.
		signal.Ignore(syscall.SIGPIPE)
	}
	engine, err := openEngine(settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	s, err := engine.NewSession(session.Superuser, session.Database, map[string]string{"application_name": "tutti run"})
	if err != nil {
		return err
	}
	defer s.Close()
	out, notices, stopProgress := showProgress(engine.Engine, s, cmd.OutOrStdout(), cmd.ErrOrStderr())
	defer stopProgress()
	if err := use(console.New(s, out, notices)); err != nil {
		return err
	}
	if s.Status() != session.Idle {
		return errors.New("the script ended before COMMIT, so its last transaction was rolled back")
	}
	return nil
}

func runAll(cmd *cobra.Command, c *console.Console, commands, files []string) error {
	stdin := console.Interruptible(cmd.Context(), cmd.InOrStdin())
	for _, sql := range commands {
		if err := c.Run(cmd.Context(), "<command>", strings.NewReader(sql), stdin); err != nil {
			return err
		}
	}
	for _, name := range files {
		var err error
		if name == "-" {
			err = c.Run(cmd.Context(), "<stdin>", stdin, nil)
		} else {
			err = runFile(cmd.Context(), c, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func runFile(ctx context.Context, c *console.Console, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	return c.Run(ctx, name, file, nil)
}
