package main

import (
	"context"
	"errors"
	"fmt"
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
	options := console.Options{Variables: console.Variables{}}
	cmd := &cobra.Command{
		Use:   "run [-c SQL | FILE...]",
		Short: "Run SQL without a server",
		Long: `Run SQL from -c, from files or from standard input, and print the results.

Each statement commits by itself unless it is between BEGIN and COMMIT. The first
error stops the run. Without --data the database is temporary.

The exit status is 0 for success, 1 if the run could not start or write its output,
2 for a wrong command line, 3 if a statement failed and 130 after a signal.`,
		Example: `  tutti run --data warehouse -v day=2025-01-31 load.sql
  tutti run --format csv -c "SELECT * FROM read_parquet('orders.parquet')"
  tutti run --data warehouse --dialect mysql --quiet dump.sql`,
		Args: func(_ *cobra.Command, files []string) error {
			if len(commands) > 0 && len(files) > 0 {
				return errors.New("give either -c or files, not both")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(commands) == 0 && len(files) == 0 {
				files = []string{"-"}
			}
			return withConsole(cmd, func(c *console.Console) error {
				if err := c.Configure(cmd.Context(), options); err != nil {
					return err
				}
				if err := runAll(cmd, c, commands, files); err != nil {
					return err
				}
				return c.Finish(cmd.Context())
			})
		},
	}
	cmd.Flags().StringArrayVarP(&commands, "command", "c", nil, "`SQL` to run; may be given more than once")
	cmd.Flags().VarP(variablesFlag(options.Variables), "set", "v",
		`variable for :NAME, :'NAME' and :"NAME"; may be given more than once`)
	cmd.Flags().BoolVarP(&options.Quiet, "quiet", "q", false, "print no command tags")
	addChoice(cmd, &options.Format, "format", "`format` of results", console.Table, console.CSV, console.JSON)
	addChoice(cmd, &options.Dialect, "dialect", "`language` of the statements", console.PostgreSQL, console.MySQL)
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
		return console.ErrUncommitted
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
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder, not a script", name)
	}
	return c.Run(ctx, name, file, nil)
}
