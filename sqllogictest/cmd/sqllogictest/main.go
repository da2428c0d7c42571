// Sqllogictest runs test files against the server that the PG* variables name.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/sqllogictest"
)

type options struct {
	runner   sqllogictest.Runner
	settings map[string]string
	list     bool
}

func main() {
	var o options
	cmd := &cobra.Command{
		Use:          "sqllogictest [flags] FILE|FOLDER...",
		Short:        "Run sqllogictest files against the server that the PG* variables name",
		Args:         cobra.MinimumNArgs(1),
		SilenceUsage: true,
		RunE:         func(cmd *cobra.Command, paths []string) error { return o.run(cmd.Context(), paths) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.list, "list", false, "print only FILE:LINE for each failure, to compare two servers")
	flags.BoolVar(&o.runner.ThroughViews, "through-views", false,
		"read each query through a view that was printed and defined again")
	flags.BoolVar(&o.runner.Rewrite, "rewrite", false, "write the server's results into the files as the expected ones")
	flags.DurationVar(&o.runner.Timeout, "timeout", time.Minute, "limit for one record")
	flags.StringToStringVar(&o.settings, "set", nil, "a setting for every file, as `name=value`")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := cmd.ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func (o *options) run(ctx context.Context, paths []string) (err error) {
	if o.runner.Server, err = pgconn.ParseConfig(""); err != nil {
		return err
	}
	maps.Copy(o.runner.Server.RuntimeParams, o.settings)
	var files []*sqllogictest.File
	for _, path := range paths {
		found, err := sqllogictest.Load(path)
		if err != nil {
			return err
		}
		files = append(files, found...)
	}
	if len(files) == 0 {
		return fmt.Errorf("no .test files in %s", strings.Join(paths, ", "))
	}

	var passed, failed, skipped int
	var errs []error
	for _, file := range files {
		report, err := o.runFile(ctx, file)
		passed, failed, skipped = passed+report.Passed, failed+len(report.Failures), skipped+report.Skipped
		errs = append(errs, err)
		if ctx.Err() != nil {
			break
		}
	}
	fmt.Fprintf(os.Stderr, "total: %d passed, %d failed, %d skipped\n", passed, failed, skipped)
	if failed > 0 {
		errs = append(errs, errors.New("some records failed"))
	}
	return errors.Join(errs...)
}

func (o *options) runFile(ctx context.Context, file *sqllogictest.File) (sqllogictest.Report, error) {
	report, err := o.runner.Run(ctx, file)
	for _, failure := range report.Failures {
		if o.list {
			fmt.Printf("%s:%d\n", failure.File, failure.Line)
		} else {
			fmt.Println(failure)
		}
	}
	fmt.Fprintf(os.Stderr, "%s: %d passed, %d failed, %d skipped\n", file.Name, report.Passed, len(report.Failures),
		report.Skipped)
	if err == nil && o.runner.Rewrite {
		err = os.WriteFile(file.Name, []byte(report.Text), 0o644)
	}
	return report, err
}
