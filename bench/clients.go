package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"
)

// crowd compares the server's throughput for many clients with that for one. Both do the same
// work: all queries, once for each of the many. Every answer is checked against DuckDB's.
func crowd(ctx context.Context, data *dataset, srv *server, queries []query, o options) error {
	answers := make([][][]string, len(queries))
	for i, q := range queries {
		if q.check != "" || q.reset != nil {
			return fmt.Errorf("%s changes tables, so it cannot run beside itself", q.name)
		}
		var err error
		if answers[i], err = data.peer(ctx, q.timed); err != nil {
			return fmt.Errorf("DuckDB: %s: %w", q.name, err)
		}
	}
	// A pass starts at a query of its own, so that the clients do not move in step.
	pass := func(s *server, number int) error {
		for i := range queries {
			at := (i + number*len(queries)/o.clients) % len(queries)
			got, err := s.rows(ctx, queries[at].timed)
			if err == nil {
				err = compare(got, answers[at])
			}
			if err != nil {
				return fmt.Errorf("%s: %w", queries[at].name, err)
			}
		}
		return nil
	}
	clients := make([]*server, o.clients)
	for i := range clients {
		clients[i] = &server{schema: srv.schema, timeout: srv.timeout}
		defer clients[i].close(ctx)
		if err := clients[i].connect(ctx); err != nil {
			return err
		}
	}
	one, many := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	for range o.runs {
		alone, errAlone := share(clients[:1], len(clients), pass)
		together, errTogether := share(clients, len(clients), pass)
		if err := errors.Join(errAlone, errTogether); err != nil {
			return err
		}
		one, many = min(one, alone), min(many, together)
	}
	count, factor := float64(len(queries)*o.clients), one.Seconds()/many.Seconds()
	summary := fmt.Sprintf("queries a second: %.1f for 1 client, %.1f for %d; %.2fx", count/one.Seconds(),
		count/many.Seconds(), o.clients, factor)
	if factor < o.want {
		return fmt.Errorf("falls short: %s", summary)
	}
	fmt.Println(summary)
	return nil
}

// share deals passes out among clients that work at once, and times them all.
func share(clients []*server, passes int, pass func(*server, int) error) (time.Duration, error) {
	var working sync.WaitGroup
	errs, start := make([]error, len(clients)), time.Now()
	for i, client := range clients {
		working.Go(func() {
			for number := i; number < passes && errs[i] == nil; number += len(clients) {
				errs[i] = pass(client, number)
			}
		})
	}
	working.Wait()
	return time.Since(start), errors.Join(errs...)
}
