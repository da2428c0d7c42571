// Hosts times long jobs on one and on two hosts of a cluster, beside what a model predicts from
// runs on an eighth of the data, and projects them to a terabyte.
//
// The server is found through PGHOST, PGPORT, PGUSER, PGPASSWORD and PGDATABASE. Its first two
// nodes must be on hosts of their own.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"text/tabwriter"

	"github.com/jackc/pgx/v5/pgconn"
)

const tables = `
CREATE TABLE visits (id bigint PRIMARY KEY, visitor bigint, url text, seconds numeric(9,2));
INSERT INTO visits SELECT i, i * 2654435761 %% (%[1]d / 4),
	'https://shop.example/' || i * 7919 %% 1000 || '/item?id=' || i * 104729 %% 10000019,
	i * 31 %% 99991 / 100.0 + 1 FROM generate_series(1::bigint, %[1]d) i;
CREATE TABLE baskets (id bigint PRIMARY KEY, amount numeric(12,2));
INSERT INTO baskets SELECT i, i * 7907 %% 999983 / 100.0 FROM generate_series(1::bigint, %[1]d) i`

var jobs = []struct{ name, sql string }{
	{
		"parse and group",
		`SELECT split_part(url, '/', 4), count(*), max(md5(url)), sum(length(regexp_replace(url, ` +
			`'[0-9]+', '#', 'g'))) FROM visits GROUP BY 1`,
	},
	{
		"merge",
		`SELECT visitor % 100, sum(amount / seconds), max(md5(url || amount)) FROM visits ` +
			`JOIN baskets USING (id) GROUP BY 1`,
	},
	{
		"repartition",
		`SELECT sum(n), max(longest) FROM (SELECT url, count(*) AS n, max(md5(visitor::text)) AS longest ` +
			`FROM visits GROUP BY 1) urls`,
	},
	{
		"create table",
		`CREATE TABLE cleaned AS SELECT id, upper(split_part(url, '?', 1)) AS page, left(md5(url), ` +
			`8) AS tag, round(100 / seconds, 3) AS pace FROM visits`,
	},
}

// These calibrate the model: the first does next to nothing, and the others move short and long rows.
const (
	idleJob  = `SELECT count(*) FROM generate_series(1, 10)`
	shortJob = `SELECT count(*) FROM (SELECT DISTINCT url, visitor FROM visits) pairs`
	longJob  = `SELECT count(*) FROM (SELECT DISTINCT sha512(url::bytea) FROM visits) hashes`
)

// scale is how many times as large the large tables are.
const scale = 8

func main() {
	rows := flag.Int("rows", 32_000_000, "rows in each large table")
	load := flag.Bool("load", true, "make the tables first")
	runs := flag.Int("runs", 2, "timed runs of each job, after one that fills the caches; the best counts")
	flag.Parse()
	conn, err := pgconn.Connect(context.Background(), "apt_distribute=on")
	if err != nil {
		log.Fatal(err)
	}
	b := bench{conn, *runs}
	if *load {
		for schema, n := range map[string]int{"hosts_small": *rows / scale, "hosts_large": *rows} {
			b.do(fmt.Sprintf("DROP SCHEMA IF EXISTS %[1]s CASCADE; CREATE SCHEMA %[1]s; SET search_path = %[1]s;",
				schema) + fmt.Sprintf(tables, n))
		}
	}
	b.report([2]model{b.calibrate(1), b.calibrate(2)})
}

type bench struct {
	conn *pgconn.PgConn
	runs int
}

// do returns the first value that a script gives, if any.
func (b bench) do(sql string) []byte {
	results, err := b.conn.Exec(context.Background(), sql).ReadAll()
	if err != nil {
		log.Fatalf("%s: %v", sql, err)
	}
	for _, result := range results {
		if len(result.Rows) > 0 {
			return result.Rows[0][0]
		}
	}
	return nil
}

func (b bench) measure(schema string, hosts int, sql string) profile {
	b.do(fmt.Sprintf("SET search_path = %s; SET apt_nodes = %d", schema, hosts))
	best := profile{elapsed: math.Inf(1)}
	for run := range 1 + b.runs {
		p, err := parseProfile(b.do("BEGIN; EXPLAIN (ANALYZE, FORMAT JSON) " + sql + "; ROLLBACK"))
		if err != nil {
			log.Fatal(err)
		}
		if run > 0 && p.elapsed < best.elapsed {
			best = p
		}
	}
	return best
}

// calibrate measures on so many hosts, since the bucket's server gets the cores that they leave.
func (b bench) calibrate(hosts int) (m model) {
	idle := b.measure("hosts_small", hosts, idleJob)
	short := b.measure("hosts_small", hosts, shortJob)
	long := b.measure("hosts_small", hosts, longJob)
	m.perSection = idle.elapsed / float64(idle.sections)
	on := machines{hosts: float64(hosts), cores: 1}
	unexplainedPerRow := func(p profile) float64 { return on.hosts * (p.elapsed - m.predict(p, 1, on)) / p.movedRows }
	shortCost, longCost := unexplainedPerRow(short), unexplainedPerRow(long)
	shortBytes, longBytes := short.moved/short.movedRows, long.moved/long.movedRows
	m.perByte = max(longCost-shortCost, 0) / (longBytes - shortBytes)
	m.perRow = max(shortCost-m.perByte*shortBytes, 0)
	fmt.Printf("Hosts: %d. An idle job takes %.0f ms, a moved row %.0f ns and each of its bytes %.1f ns.\n",
		hosts, idle.elapsed*1e3, m.perRow*1e9, m.perByte*1e9)
	return m
}

func (b bench) report(models [2]model) {
	const tenGigabits = 1.25e9
	var textBytes float64
	if _, err := fmt.Sscan(
		string(b.do(`SELECT (SELECT sum(length(concat_ws(',', id, visitor, url, seconds)) + 1) FROM hosts_small.visits)
		+ (SELECT sum(length(id || ',' || amount) + 1) FROM hosts_small.baskets)`)), &textBytes); err != nil {
		log.Fatal(err)
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(out, "job\t1 host s\tmodel\t2 hosts s\tmodel\tspeed-up\tMB moved\t1 TB on 16\ton 64\t")
	for _, job := range jobs {
		fmt.Fprint(out, job.name, "\t")
		var small, large [2]profile
		for i := range small {
			small[i], large[i] = b.measure("hosts_small", i+1, job.sql), b.measure("hosts_large", i+1, job.sql)
			predicted := models[i].predict(small[i], scale, machines{hosts: float64(i + 1), cores: 1})
			fmt.Fprintf(out, "%.1f\t%+.0f%%\t", large[i].elapsed, 100*(predicted/large[i].elapsed-1))
		}
		fmt.Fprintf(out, "%.2f\t%.0f\t", large[0].elapsed/large[1].elapsed, large[1].moved/1e6)
		for _, hosts := range []float64{16, 64} {
			fmt.Fprintf(out, "%.0f\t",
				models[1].predict(large[1], 1e12/(scale*textBytes), machines{hosts, 4, tenGigabits}))
		}
		fmt.Fprintln(out)
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("\nThe large tables are %.1f GB as CSV.\n", scale*textBytes/1e9)
}
