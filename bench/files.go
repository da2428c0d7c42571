package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"
)

// fileTask is a statement on files. What it writes, to output, is checked by DuckDB's reading it back.
type fileTask struct {
	query
	want float64
	// fresh is a file that is made to look new before each run, so that nothing remembered of it helps.
	fresh, output string
}

// contender is an engine and the clock that it is timed by.
type contender struct {
	engine
	clock clock
}

// raceFiles times reading and writing files in a folder that the server may use.
func raceFiles(ctx context.Context, o options) (err error) {
	if o.files, err = filepath.Abs(o.files); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(o.files, "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	duck, err := openDuck(ctx, filepath.Join(scratch, "peer.duckdb"))
	if err != nil {
		return err
	}
	defer duck.Close()
	srv := &server{schema: "bench_files", timeout: o.timeout}
	defer srv.close(ctx)
	if err := srv.exec(ctx, "DROP SCHEMA IF EXISTS bench_files CASCADE; CREATE SCHEMA bench_files"); err != nil {
		return err
	}
	ours, theirs := contender{srv.rows, wallClock}, contender{duckEngine(duck), wallClock}
	if o.pid != 0 {
		ours.clock, theirs.clock = processorClock(o.pid), processorClock(os.Getpid())
	}
	var failed error
	fmt.Printf("%-28s %10s %10s %9s %7s\n", "task", "server ms", "DuckDB ms", "speed-up", "target")
	for _, s := range shapes {
		tasks, err := s.tasks(ctx, duck, scratch, o)
		if err != nil {
			return err
		}
		for _, t := range tasks {
			t.name = s.name + " " + t.name
			if o.only.MatchString(t.name) {
				failed = errors.Join(failed, t.report(ctx, ours, theirs, o.runs))
			}
		}
	}
	return errors.Join(failed, srv.exec(ctx, "DROP SCHEMA bench_files CASCADE"))
}

// report alternates between the engines and prints each one's best time. A slow task is run fewer times.
func (t fileTask) report(ctx context.Context, ours, theirs contender, runs int) error {
	const enough = 6 * time.Second
	best, spent := [2]time.Duration{math.MaxInt64, math.MaxInt64}, time.Duration(0)
	for round := 0; round < runs && spent < enough; round++ {
		var answers [2][][]string
		for i, c := range [2]contender{ours, theirs} {
			took, err := t.runOn(ctx, c, theirs.engine, &answers[i])
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			best[i], spent = min(best[i], took), spent+took
		}
		if err := compare(answers[0], answers[1]); err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
	}
	factor := best[1].Seconds() / best[0].Seconds()
	fmt.Printf("%-28s %10.0f %10.0f %8.2fx %6.1fx\n", t.name, best[0].Seconds()*1e3, best[1].Seconds()*1e3,
		factor, t.want)
	if factor < t.want {
		return fmt.Errorf("%s falls short", t.name)
	}
	return nil
}

func (t fileTask) runOn(
	ctx context.Context, c contender, reader engine, answer *[][]string,
) (took time.Duration, err error) {
	if t.fresh != "" {
		if err := os.Chtimes(t.fresh, time.Time{}, time.Now()); err != nil {
			return 0, err
		}
	}
	if *answer, took, err = t.run(ctx, c.engine, c.clock); err != nil || t.output == "" {
		return took, err
	}
	*answer, err = reader(ctx, "SELECT count(*), 'hash ' || sum(hash(t)) FROM '"+t.output+"' t")
	return took, errors.Join(err, os.Remove(t.output))
}
