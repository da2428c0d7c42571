package postgres_test

import (
	"cmp"
	"testing"

	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
)

// BenchmarkForeign runs each statement on Tutti and on postgres_fdw, which is tuned for bulk.
func BenchmarkForeign(b *testing.B) {
	w := newWorld(b, pgtest.Start(b), "far")
	w.link(
		`CREATE TABLE t AS SELECT k, 'customer ' || k AS name, (k % 10000 / 100.0)::numeric(12,2) AS amount,
			date '2020-01-01' + k % 2000 AS day
			FROM generate_series(1, 5000000) k;
		ALTER TABLE t ADD PRIMARY KEY (k); CREATE VIEW v AS TABLE t; CREATE TABLE sink (LIKE t);
		CREATE TABLE keyed (LIKE t INCLUDING ALL)`)
	w.far.run("VACUUM ANALYZE t")
	fdw := w.newDatabase("fdw")
	fdw.run(w.expand(linkScript) +
		"; ALTER SERVER far OPTIONS (fetch_size '10000', batch_size '1000', use_remote_estimate 'true')")
	for _, c := range []client{w.near, fdw} {
		c.run(`CREATE TABLE p AS SELECT g * 49999 AS k FROM generate_series(1, 100) g;
			CREATE TABLE fresh AS SELECT (g::bigint * 7919 % 500000)::int AS k, 'customer ' || g AS name,
				1.25::numeric(12,2) AS amount, date '2020-01-01' AS day
			FROM generate_series(1, 500000) g; ANALYZE p, fresh`)
	}

	// OFFSET keeps postgres_fdw from sending the aggregates to the server.
	const summary, join = "SELECT max(k), max(name), sum(amount), max(day) FROM ", "p JOIN t USING (k)"
	for _, c := range []struct {
		name, sql, forFDW string
		rows              float64
	}{
		{name: "sparse", sql: summary + join, rows: 100},
		{
			name: "whole", sql: "SET LOCAL apt_force_join = lookup; " + summary + join,
			forFDW: "SET LOCAL enable_nestloop = off; SET LOCAL enable_mergejoin = off; " + summary + join, rows: 5e6,
		},
		{name: "read", sql: summary + "(TABLE t OFFSET 0) s", rows: 5e6},
		{name: "view", sql: summary + "(TABLE v OFFSET 0) s", rows: 5e6},
		{name: "insert", sql: "TRUNCATE sink; INSERT INTO sink TABLE fresh", rows: 5e5},
		{
			name: "upsert", sql: "TRUNCATE keyed; INSERT INTO keyed TABLE fresh ON CONFLICT (k) DO NOTHING",
			forFDW: "TRUNCATE keyed; INSERT INTO keyed TABLE fresh ON CONFLICT DO NOTHING", rows: 5e5,
		},
	} {
		measure := func(engine string, on client, sql string) {
			b.Run(c.name+"/"+engine, func(b *testing.B) {
				for b.Loop() {
					client{on.PgConn, b}.run(sql)
				}
				b.ReportMetric(c.rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
			})
		}
		measure("tutti", w.near, c.sql)
		measure("postgres_fdw", fdw, cmp.Or(c.forFDW, c.sql))
	}
}
