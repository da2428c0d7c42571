package optimizer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
)

// layouts are the ways in which the random queries' tables are stored.
var layouts = []string{
	"",
	"WITH (sort_by = 'k')",
	"WITH (sort_by = 'k, j')",
	"WITH (sort_by = 'j')",
	"WITH (sort_by = 'k desc')",
	"WITH (partition_by = 'hash(k)', sort_by = 'k')",
	"WITH (partition_by = 'hash(k, j)')",
	"WITH (partition_by = 'modulus(k)', sort_by = 'k')",
}

const randomTables, testNodes = 10, 5

// randomSchema makes tables of every layout, with nulls, a heavy key and, in some,
// segments that overlap. The last two have a primary key.
func randomSchema(rows int) string {
	var sql strings.Builder
	for i := range randomTables {
		layout := " "
		k := fmt.Sprintf("CASE WHEN g %% 13 = 0 THEN NULL WHEN g %% 5 = 0 AND g < 60 THEN 7 ELSE g * %d %% %d END",
			7+4*i, rows*2/3)
		kind := []string{"int", "bigint"}[i%2]
		if i < len(layouts) {
			layout += layouts[i]
		} else {
			kind, k = kind+" PRIMARY KEY", "g"
		}
		fmt.Fprintf(&sql, "CREATE TABLE t%d (k %s, j int, v int, s text)%s;\n", i, kind, layout)
		n, writes := rows*(1+i%3)/2, 1+i%3/2
		for w := range writes {
			fmt.Fprintf(&sql,
				"INSERT INTO t%d SELECT %s, nullif(g * 31 %% %d, 3), nullif(g %% 10, 4), 's' || (g %% 4)::text "+
					"FROM generate_series(%d, %d, %d) g;\n",
				i, k, rows/2+i, 1+w, n, writes)
		}
	}
	return sql.String()
}

// queryMaker makes queries that all give the columns k, j, v and s.
type queryMaker struct{ *rand.Rand }

func (m queryMaker) oneOf(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m queryMaker) filter(alias string) string {
	return strings.ReplaceAll(m.oneOf("$.v < 3", "$.v = 7", "$.k < 20", "$.k = 7", "$.s <> 's1'", "$.j % 3 = 0",
		"$.k = $.j", "($.v IS NULL OR $.k > 9)"), "$", alias)
}

func (m queryMaker) on(a, b string) string {
	condition := m.oneOf("$.k = #.k", "$.k = #.k", "$.k = #.k", "$.k = #.j", "$.j = #.k", "$.j = #.j",
		"$.k = #.k AND $.j = #.j",
		"$.k = #.k AND $.v <> #.v", "$.k = #.k AND $.s = #.s", "$.k + 1 = #.k", "$.k = #.k AND $.v = #.v + 1",
		"$.k = #.k AND "+m.filter("#"))
	return strings.NewReplacer("$", a, "#", b).Replace(condition)
}

func (m queryMaker) from(depth int, alias string) string {
	if depth <= 0 || m.IntN(3) == 0 {
		return fmt.Sprintf("t%d %s", m.IntN(randomTables), alias)
	}
	return "(" + m.query(depth-1) + ") " + alias
}

func (m queryMaker) query(depth int) string {
	a, b := m.from(depth, "a"), m.from(depth, "b")
	side := func() string { return m.oneOf("a", "b") }
	mixed := fmt.Sprintf("SELECT %s.k, %s.j, %s.v, %s.s", side(), side(), side(), side())
	kind := func() string { return m.oneOf("JOIN", "JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN") }
	key := m.oneOf("k", "k", "j")
	switch m.IntN(15) {
	case 0:
		return fmt.Sprintf("SELECT * FROM %s WHERE %s", a, m.filter("a"))
	case 1, 2:
		return fmt.Sprintf("%s FROM %s %s %s ON %s", mixed, a, kind(), b, m.on("a", "b"))
	case 3, 4:
		return fmt.Sprintf("%s FROM %s %s %s ON %s %s %s ON %s WHERE %s", mixed, a, kind(), b, m.on("a", "b"),
			kind(), m.from(depth, "c"), m.on(side(), "c"), m.oneOf("true", m.filter("a"), m.filter("c")))
	case 5:
		return fmt.Sprintf("SELECT * FROM %s WHERE %s %s EXISTS (SELECT FROM %s WHERE %s)", a,
			m.oneOf("", "", m.filter("a")+" OR"), m.oneOf("", "NOT"), b, m.on("a", "b"))
	case 6:
		return fmt.Sprintf("SELECT * FROM %s WHERE a.%s %s IN (SELECT b.k FROM %s WHERE %s)", a, key,
			m.oneOf("", "NOT"), b, m.oneOf(m.filter("b"), "a.v = b.v"))
	case 7:
		return fmt.Sprintf("SELECT %s AS k, count(%s)::int AS j, sum(v)::int AS v, max(s) AS s FROM %s GROUP BY %s",
			key, m.oneOf("*", "j", "DISTINCT v"), a, m.oneOf(key, "k, j", key+", s"))
	case 8:
		return fmt.Sprintf(
			"SELECT a.%s AS k, count(b.j)::int AS j, avg(b.v)::int AS v, a.s FROM %s %s %s ON %s GROUP BY 1, a.s",
			key, a, kind(), b, m.on("a", "b"))
	case 9:
		return fmt.Sprintf("SELECT * FROM %s UNION ALL SELECT * FROM %s", a, b)
	case 10:
		return fmt.Sprintf("SELECT DISTINCT %s FROM %s ORDER BY k%s, j, v, s", m.oneOf("*", "ON (k) *"),
			a, m.oneOf("", " DESC"))
	case 11:
		return fmt.Sprintf("SELECT * FROM %s ORDER BY %s, k, j, v, s LIMIT 25 OFFSET %d", a,
			m.oneOf("k", "k DESC", "j", "v"), m.IntN(3))
	case 12:
		return fmt.Sprintf("WITH w AS (SELECT * FROM %s) %s FROM w a %s w b ON %s WHERE %s", a, mixed,
			kind(), m.on("a", "b"), m.filter("a"))
	case 13:
		return fmt.Sprintf("SELECT k, j, (SELECT %s::int FROM %s WHERE %s) AS v, s FROM %s",
			m.oneOf("count(*)", "max(b.v)"), b, m.on("a", "b"), a)
	}
	return fmt.Sprintf("%s FROM %s JOIN (SELECT * FROM %s WHERE k < 9 AND v = 1) b ON %s", mixed, a, b,
		m.oneOf("a.k BETWEEN b.k AND b.v + 5", "a.k < b.k", "a.k IS NOT DISTINCT FROM b.j"))
}

// statement returns a query, and whether its rows have a definite order.
func (m queryMaker) statement(depth int) (sql string, ordered bool) {
	sql = m.query(depth)
	switch m.IntN(4) {
	case 0:
		return "SELECT k FROM (" + sql + ") q ORDER BY k", true
	case 1:
		return "SELECT * FROM (" + sql + ") q ORDER BY " + m.oneOf("k", "j") + ", k, j, v, s", true
	}
	return sql, false
}

// settings returns a random choice of the switches, none of which may change an answer.
func (m queryMaker) settings() string {
	return fmt.Sprintf(
		"SET apt_nodes = %s; SET apt_force_parallel = %s; SET apt_force_join = '%s'; "+
			"SET apt_force_aggregator = '%s'; SET apt_disable_combination = %s; "+
			"SET apt_force_spill = %s; SET apt_batch_rows = %s",
		m.oneOf("1", "2", "3", "5"), m.oneOf("on", "on", "on", "off"),
		m.oneOf("any", "any", "lookup", "sparse", "join", "merge"),
		m.oneOf("any", "any", "hash", "sort"), m.oneOf("off", "off", "off", "on"), m.oneOf("off", "off", "on"),
		m.oneOf("8", "2048"))
}

const plainSettings = "SET apt_nodes = 1; SET apt_force_parallel = off; SET apt_force_join = 'lookup'; " +
	"SET apt_force_aggregator = 'hash'; SET apt_disable_combination = off; " +
	"SET apt_force_spill = off; RESET apt_batch_rows"

// database runs SQL and keeps the rows that it gives, as text.
type database struct {
	session.Client
	session *session.Session
	rows    []string
}

func openDatabase(t testing.TB, chunkRows int) *database {
	engine, err := session.Open(session.Options{
		Data: t.TempDir(), Nodes: configs.LocalNodes(testNodes), ChunkRows: chunkRows,
	})
	require.NoError(t, err)
	s, err := engine.NewSession(session.Superuser, session.Database, nil)
	require.NoError(t, err)
	t.Cleanup(func() {
		s.Close()
		assert.NoError(t, engine.Close())
	})
	return &database{session: s}
}

func (d *database) Columns([]session.Column)               {}
func (d *database) Complete(string)                        {}
func (d *database) Notice(session.Severity, *sqlerr.Error) {}

func (d *database) Rows(batch *column.Batch) error {
	for row := range batch.Rows {
		var text []string
		for _, v := range batch.Columns {
			if value := v.Value(row); value.Null {
				text = append(text, "null")
			} else {
				text = append(text, format.ValueText(v.Type, value))
			}
		}
		d.rows = append(d.rows, strings.Join(text, " "))
	}
	return nil
}

func (d *database) run(t testing.TB, sql string, ordered bool) []string {
	d.rows = nil
	assert.NoError(t, d.session.Run(t.Context(), sql, d), sql)
	if !ordered {
		slices.Sort(d.rows)
	}
	return d.rows
}

func TestNoSwitchChangesAnAnswer(t *testing.T) {
	db := openDatabase(t, 16)
	db.run(t, randomSchema(60), false)
	for seed := range uint64(150) {
		m := queryMaker{rand.New(rand.NewPCG(seed, 0))}
		sql, ordered := m.statement(1)
		want := db.run(t, plainSettings+"; "+sql, ordered)
		for range 4 {
			script := m.settings() + "; " + sql
			require.Equal(t, want, db.run(t, script, ordered), script)
		}
	}
}

// A filter on b alone would leave most of a without a match, and their count 0.
func TestKeyFiltersRaiseNoErrors(t *testing.T) {
	db := openDatabase(t, 16)
	db.run(t,
		`CREATE TABLE b AS SELECT g % 100 AS k FROM generate_series(1, 1000) g; SET apt_force_parallel = on; `+
			`SET apt_force_join = 'lookup'`, false)
	assert.Equal(t, []string{"10"}, db.run(t, `
		SELECT sum(share) FROM (
			SELECT k, 100 / (SELECT count(*) FROM b WHERE b.k = a.k) AS share FROM generate_series(0, 99) a(k)
		) shares JOIN (VALUES (7), (700)) wanted(k) ON shares.k = wanted.k AND share > wanted.k`, false))
}

func TestLayoutSurvivesToTheNextJob(t *testing.T) {
	for _, first := range []string{"SELECT k, sum(v) AS v FROM t0 GROUP BY k", "SELECT k, v FROM t0 ORDER BY k"} {
		db := openDatabase(t, 16)
		db.run(t, randomSchema(60)+"SET apt_force_parallel = on; CREATE TABLE a AS "+first+"; CREATE TABLE b AS "+first,
			false)
		score := strings.Join(db.run(t,
			"SET apt_force_join = 'join'; EXPLAIN SELECT k, sum(a.v + b.v) FROM a JOIN b USING (k) GROUP BY k", true),
			"\n")
		assert.Contains(t, score, "No repartition", first)
		assert.NotContains(t, score, "#>", first)
		assert.NotContains(t, score, "Sort", first)
	}
}
