package optimizer_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/optimizer"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/bind/bindtest"
)

var update = flag.Bool("update", false, "rewrite the golden scores")

const shopSchema = `
CREATE TABLE country (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE buyer (id int PRIMARY KEY, country int NOT NULL, name text NOT NULL, address text);
CREATE TABLE product (id int PRIMARY KEY, brand int NOT NULL, price numeric(9,2));
CREATE TABLE sale (id bigint PRIMARY KEY, buyer int NOT NULL, day date NOT NULL, status int);
CREATE TABLE line (sale bigint, number int, product int NOT NULL, amount numeric(9,2), PRIMARY KEY (sale, number));
CREATE TABLE parcel (sale bigint PRIMARY KEY, weight int);
CREATE TABLE visit (token text, buyer int, seconds int);
CREATE TABLE click (token text, sale bigint, page int);
CREATE TABLE stock (product int, depot int, units int) WITH (partition_by = 'hash(product)');
CREATE TABLE band (low int, high int, label text);
CREATE TABLE archive (id bigint, buyer int);
`

// shopSizes has each table's rows, and then the distinct values of each column.
var shopSizes = map[string][]float64{
	"country": {25, 25, 25},
	"buyer":   {200e3, 200e3, 25, 200e3, 200e3},
	"product": {100e3, 100e3, 500, 20e3},
	"sale":    {2e6, 2e6, 200e3, 2000, 4},
	"line":    {8e6, 2e6, 7, 100e3, 50e3},
	"parcel":  {1e6, 1e6, 100},
	"visit":   {3e6, 3e6, 200e3, 600},
	"click":   {9e6, 3e6, 2e6, 50},
	"stock":   {5e6, 100e3, 50, 1000},
	"band":    {200, 200, 200, 200},
	"archive": {0, 0, 0},
}

// shop returns tables that are said to have rows, whose words count up from 1.
func shop(t testing.TB) *bindtest.Catalog {
	c := bindtest.New(t, shopSchema)
	for name, sizes := range shopSizes {
		table := c.Table(name)
		table.Contents = catalog.Contents{
			Rows: int64(sizes[0]), Segments: 1, Layout: table.Declared, Sorted: len(table.Declared.Order) > 0,
		}
		for i, distinct := range sizes[1:] {
			stats := catalog.Stats{Min: 1, Max: int64(distinct), Distinct: distinct, Width: 16}
			if !table.Columns[i].NotNull {
				stats.Nulls = min(table.Contents.Rows, 1)
			}
			table.Contents.Stats = append(table.Contents.Stats, stats)
		}
	}
	return c
}

// clickSample is a sample of click in which half of the rows have one token.
func clickSample() *column.Batch {
	var tokens, sales, pages []column.Value
	for i := range 1000 {
		tokens = append(tokens, column.TextValue(strconv.Itoa(i*(i%2))))
		sales, pages = append(sales, column.WordValue(int64(i))), append(pages, column.WordValue(int64(i%50)))
	}
	return &column.Batch{Rows: 1000, Columns: []*column.Vector{
		column.VectorOf(column.Text.Type(), tokens...), column.VectorOf(column.Int8.Type(), sales...),
		column.VectorOf(column.Int4.Type(), pages...),
	}}
}

var fourNodes = optimizer.Options{Nodes: []string{"a", "b", "c", "d"}, Memory: 100 << 20}

// TestGoldenScores plans each case of testdata. A case is a line of comment, which
// may end with [options], then a query, "----", and the score in outline.
func TestGoldenScores(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	c := shop(t)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			require.NoError(t, err)
			var cases []string
			for text := range strings.SplitSeq(strings.TrimSpace(string(want)), "\n\n") {
				head, _, _ := strings.Cut(text, "\n----")
				cases = append(cases, head+"\n----\n"+outline(planCase(t, c, head)))
			}
			got := strings.Join(cases, "\n")
			if *update {
				require.NoError(t, os.WriteFile(file, []byte(got), 0o644))
				return
			}
			assert.Equal(t, string(want), got)
		})
	}
}

func planCase(t *testing.T, c *bindtest.Catalog, text string) *physical.Score {
	options := fourNodes
	var target *catalog.Table
	switch _, option, _ := strings.Cut(text[:strings.Index(text, "\n")], "["); strings.TrimSuffix(option, "]") {
	case "merge":
		options.ForceJoin = optimizer.UseMerge
	case "one node":
		options.Nodes, options.Memory = options.Nodes[:1], 0
	case "little memory":
		options.Memory = 1 << 20
	case "sort":
		options.ForceAggregator = optimizer.SortAggregator
	case "sample":
		options.Sample = func(id catalog.ID, _ []int) (*column.Batch, error) {
			if id != c.Table("click").ID {
				return nil, errors.New("no sample")
			}
			return clickSample(), nil
		}
	case "write":
		target = c.Table("archive")
	}
	score, err := optimizer.Plan(c.Query(t, text), target, options)
	require.NoError(t, err, text)
	return score
}

var methodNames = map[physical.Method]string{
	physical.Hash: "hash ", physical.Modulus: "modulus ", physical.Range: "range ", physical.Sampled: "sampled ",
	physical.RoundRobin: "round robin ", physical.CollectAny: "any ", physical.CollectOrdered: "ordered ",
	physical.CollectSortMerge: "sort merge ",
}

// outline prints a score as a tree, and then its decisions but for the routine ones.
func outline(score *physical.Score) string {
	var text strings.Builder
	var write func(link physical.Link, depth int)
	write = func(link physical.Link, depth int) {
		s := score.Stages[link.From]
		fmt.Fprintf(&text, "%*s%s%s x%d%s\n", 2*depth, "", methodNames[link.Method], s.Name, s.Partitions,
			details(s.Spec))
		for _, input := range s.Inputs {
			write(input, depth+1)
		}
	}
	write(physical.Link{From: physical.StageID(len(score.Stages) - 1)}, 0)
	for _, d := range score.Decisions {
		if d.Rule != 5 && d.Rule != 24 || len(score.Stages) <= 2 {
			fmt.Fprintf(&text, "%s (R%d): %s\n", d.Subject, d.Rule, d.Reason)
		}
	}
	for _, a := range score.Advice {
		fmt.Fprintf(&text, "Advice: %s: %s\n", a.Reason, a.Statement)
	}
	return text.String()
}

func details(spec physical.Spec) (text string) {
	for _, m := range physical.MatchesOf(spec) {
		text += ", " + m.Kind.String()
		if m.NullAware {
			text += " (null-aware)"
		}
	}
	switch s := spec.(type) {
	case *physical.Scan:
		if s.Ranges.Pieces > 0 {
			text = fmt.Sprintf(", %d ranges", s.Ranges.Pieces)
		} else if s.Buckets > 0 {
			text = fmt.Sprintf(", %d buckets", s.Buckets)
		}
	case *physical.Aggregator:
		if s.Partial {
			text = fmt.Sprintf(", partial calls: %d", len(s.Calls))
		}
	}
	return text
}

// manyJoins returns a join of n tables: a chain, a star, or all on one key.
func manyJoins(n int, shape string) string {
	sql := "SELECT count(*) FROM sale t0"
	for i := 1; i < n; i++ {
		other := map[string]string{
			"chain": fmt.Sprintf("t%d.buyer", i-1), "star": fmt.Sprintf("t0.buyer + %d", i), "clique": "t0.id",
		}[shape]
		sql += fmt.Sprintf(" JOIN sale t%d ON t%[1]d.id = %s", i, other)
	}
	return sql
}

func TestManyTablesAreJoinedWithoutCrossProducts(t *testing.T) {
	c := shop(t)
	for _, shape := range []string{"chain", "star", "clique"} {
		for _, n := range []int{10, 64, 70} {
			score, err := optimizer.Plan(c.Query(t, manyJoins(n, shape)), nil, fourNodes)
			require.NoError(t, err)
			for _, s := range score.Stages {
				for _, m := range physical.MatchesOf(s.Spec) {
					assert.NotEmpty(t, m.LeftKeys, "%s of %d", shape, n)
				}
			}
		}
	}
}

func BenchmarkPlan(b *testing.B) {
	c := shop(b)
	for _, shape := range []string{"chain", "star", "clique"} {
		for _, n := range []int{1, 6, 10, 64} {
			b.Run(fmt.Sprintf("%s/%d", shape, n), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					q := c.Query(b, manyJoins(n, shape))
					b.StartTimer()
					_, err := optimizer.Plan(q, nil, fourNodes)
					require.NoError(b, err)
				}
			})
		}
	}
}
