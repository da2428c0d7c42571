// Command bench compares a PostgreSQL-wire server with DuckDB on one workload. It checks that the
// answers agree, and prints how many times faster the server is.
//
// The server is found through the usual PG* environment variables.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

type options struct {
	dataset string
	scale   float64
	queries string
	only    *regexp.Regexp
	cache   string
	load    bool
	runs    int
	timeout time.Duration
	want    float64
	memory  string
	restart string
	first   bool
	clients int
	files   string
	pid     int
}

func main() {
	var o options
	flag.StringVar(&o.dataset, "data", "tpch", "data set: tpch or tpcds")
	flag.Float64Var(&o.scale, "sf", 1, "scale factor")
	flag.StringVar(&o.queries, "queries", "", "file of queries to run instead of the data set's own")
	only := flag.String("only", "", "run only the queries whose name matches this regular expression")
	flag.StringVar(&o.cache, "cache", filepath.Join(os.TempDir(), "referee"), "folder for generated data")
	flag.BoolVar(&o.load, "load", true, "create and load the server's tables first")
	flag.IntVar(&o.runs, "runs", 3, "timed runs of each query, after one checked run; the best counts")
	flag.DurationVar(&o.timeout, "timeout", time.Minute, "limit for one query on the server")
	flag.Float64Var(&o.want, "want", 0, "fail if the geometric mean speed-up is below this")
	flag.StringVar(&o.memory, "memory", "",
		"DuckDB's memory limit, such as 512MiB; give the server the same with its --memory")
	flag.StringVar(&o.files, "files", "",
		"the server's --files folder: time reading and writing files there, in place of a data set's queries")
	flag.IntVar(&o.pid, "pid", 0, "with -files, the server's process: count processor time and not elapsed time")
	flag.StringVar(&o.restart, "restart", "",
		"shell command that restarts the server; each query's first run after it is timed")
	flag.BoolVar(&o.first, "first", false,
		"only print the time of DuckDB's first run of the first query, as -restart needs")
	flag.IntVar(&o.clients, "clients", 0, "compare the server's throughput for that many clients with that for one")
	flag.Parse()

	var err error
	if o.only, err = regexp.Compile(*only); err == nil {
		err = run(context.Background(), o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	if o.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	if o.files != "" {
		return raceFiles(ctx, o)
	}
	data, err := openDataset(ctx, o)
	if err != nil {
		return err
	}
	defer func() { _ = data.duck.Close() }() // timing a first run replaces it
	if o.first {
		return printFirstRun(ctx, data, o)
	}
	srv := &server{schema: data.name, timeout: o.timeout}
	defer srv.close(ctx)

	if o.load {
		if err := data.load(ctx, srv); err != nil {
			return err
		}
	}
	w, err := data.workload(ctx, o)
	if err != nil {
		return err
	}
	if err := onBoth(ctx, data, srv, w.setup); err != nil {
		return err
	}
	measure := race
	if o.clients > 0 {
		measure = crowd
	}
	return errors.Join(measure(ctx, data, srv, w.queries, o), onBoth(ctx, data, srv, w.teardown))
}

func onBoth(ctx context.Context, data *dataset, srv *server, statements []string) error {
	for _, stmt := range statements {
		if _, err := data.peer(ctx, stmt); err != nil {
			return fmt.Errorf("DuckDB: %w", err)
		}
		if err := srv.exec(ctx, stmt); err != nil {
			return err
		}
	}
	return nil
}
