package main

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// shape is a kind of file: a query that gives its rows at a scale, its columns, and a grouping of %s.
type shape struct{ name, rows, columns, grouping string }

var shapes = []shape{{
	name: "lineitem",
	rows: "CALL dbgen(sf = $sf); COPY lineitem",
	columns: `l_orderkey bigint, l_partkey bigint, l_suppkey bigint, l_linenumber bigint, l_quantity numeric(15,2),
		l_extendedprice numeric(15,2), l_discount numeric(15,2), l_tax numeric(15,2), l_returnflag text,
			l_linestatus text,
		l_shipdate date, l_commitdate date, l_receiptdate date, l_shipinstruct text, l_shipmode text, l_comment text`,
	grouping: `SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), count(*) FROM %s
		WHERE l_shipdate <= date '1998-09-02' GROUP BY 1, 2 ORDER BY 1, 2`,
}, {
	// Long text with commas, quotes, line breaks and accents, floats with all their digits, timestamps and nulls.
	name: "events",
	rows: `CREATE MACRO pick(list, seed) AS list[1 + (hash(seed) % len(list))::int];
		COPY (SELECT i AS id,
			timestamp '2024-01-01' + to_microseconds(i * 7000000 + (hash(i) % 7000000)::bigint) AS seen,
			pick(['view', 'click', 'order', 'refund', 'sign-up'], i + 1) AS kind,
				'user-' || hash(i, 2) % 100000 AS visitor,
			(hash(i, 3) % 180000000)::double / 1e6 - 90 AS latitude, hash(i, 4)::double / 1.8e16 AS score,
			CASE WHEN hash(i, 5) % 5 > 0 THEN (hash(i, 6) % 100000)::double / 100 END AS amount,
				hash(i, 7) % 2 = 0 AS mobile,
			array_to_string([pick(['the', 'parcel', 'arrived', 'late,', 'but', 'support', 'was', 'quick', 'and',
				'friendly.', 'I', 'would', 'order', 'again', 'from', 'this', 'shop,', 'though', 'price', 'seems',
				'high', 'for', 'a', 'small', 'box', 'of', 'coffee', 'beans', 'with', 'no', 'receipt', 'inside.',
				'Delivery', 'took', 'five', 'days', 'to', 'our', 'café', '"fresh"', e'Thanks!\n'], i * 64 + w)
				FOR w IN range(10 + (hash(i, 8) % 50)::int)], ' ') AS review
		FROM range((2e6 * $sf)::bigint) r(i))`,
	columns: "id bigint, seen timestamp, kind text, visitor text, latitude float8, score float8, " +
		"amount float8, mobile boolean, review text",
	grouping: `SELECT kind, count(amount), avg(latitude), max(score), max(seen)::date, count(*) FROM %s
		WHERE seen >= timestamp '2024-01-02' GROUP BY 1 ORDER BY 1`,
}}

// tasks makes the shape's files, unless the folder has them.
func (s shape) tasks(ctx context.Context, duck *sql.DB, scratch string, o options) ([]fileTask, error) {
	base := filepath.Join(o.files, fmt.Sprintf("%s_sf%g", s.name, o.scale))
	csv, parquet, table := base+".csv", base+".parquet", s.name+"_copied"
	create := fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s)", table, s.columns)
	load := fmt.Sprintf("COPY %s FROM '%s' (FORMAT csv, HEADER)", table, csv)
	// Parquet has the rows three times, to be about as large as the CSV.
	thrice := fmt.Sprintf("(SELECT * FROM %s UNION ALL SELECT * FROM %[1]s UNION ALL SELECT * FROM %[1]s)", table)
	if err := generate(ctx, duck, csv,
		strings.ReplaceAll(s.rows, "$sf", fmt.Sprint(o.scale))+" TO '%s' (FORMAT csv, HEADER)"); err != nil {
		return nil, err
	}
	if err := generate(ctx, duck, parquet, create+";"+load+"; COPY "+thrice+" TO '%s' (FORMAT parquet)"); err != nil {
		return nil, err
	}
	if err := errors.Join(warm(csv), warm(parquet)); err != nil {
		return nil, err
	}
	readCSV, readParquet := "read_csv('"+csv+"')", "read_parquet('"+parquet+"')"
	outCSV, outParquet := filepath.Join(scratch, "out.csv"), filepath.Join(scratch, "out.parquet")
	return []fileTask{
		{query: query{name: "query CSV", timed: fmt.Sprintf(s.grouping, readCSV)}, want: 2, fresh: csv},
		{query: query{name: "query CSV again", timed: fmt.Sprintf(s.grouping, readCSV)}, want: 2},
		{query: query{
			name: "load read_csv", reset: []string{"DROP TABLE IF EXISTS found"},
			timed: "CREATE TABLE found AS SELECT * FROM " + readCSV, check: fmt.Sprintf(s.grouping, "found"),
		}, want: 2, fresh: csv},
		{
			query: query{
				name: "load COPY", reset: []string{"DROP TABLE IF EXISTS " + table, create}, timed: load,
				check: fmt.Sprintf(s.grouping, table),
			}, want: 2,
		},
		{
			query: query{name: "write CSV", timed: "COPY " + table + " TO '" + outCSV + "' (FORMAT csv, HEADER)"},
			want:  1.5, output: outCSV,
		},
		{
			query: query{name: "write Parquet", timed: "COPY " + thrice + " TO '" + outParquet + "' (FORMAT parquet)"},
			want:  1, output: outParquet,
		},
		{query: query{name: "query Parquet", timed: fmt.Sprintf(s.grouping, readParquet)}, want: 1},
		{query: query{name: "read all Parquet", timed: s.greatest(readParquet)}, want: 1},
	}, nil
}

var definition = regexp.MustCompile(`(\w+) (\w+)`)

// greatest returns a query that needs every value of every column. Its condition
// is always true, and keeps the file's statistics from answering it.
func (s shape) greatest(from string) string {
	var list []string
	for _, c := range definition.FindAllStringSubmatch(s.columns, -1) {
		list = append(list, fmt.Sprintf(
			cmp.Or(map[string]string{"boolean": "bool_or(%s)", "timestamp": "max(%s)::date"}[c[2]], "max(%s)"), c[1]))
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s %% 1000000007 >= 0", strings.Join(list, ", "), from,
		strings.Fields(s.columns)[0])
}

// generate runs a script that writes to the path that replaces its last %s, unless that file exists.
func generate(ctx context.Context, duck *sql.DB, path, script string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	fmt.Println("generating", path)
	at := strings.LastIndex(script, "%s")
	if _, err := duck.ExecContext(ctx, script[:at]+path+".partial"+script[at+len("%s"):]); err != nil {
		return err
	}
	return os.Rename(path+".partial", path)
}

// warm brings a file into the system's cache, so that the engine which goes first does not pay for that.
func warm(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(io.Discard, file)
	return err
}
