package rewrite

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind/bindtest"
	"github.com/tutti-sql/tutti/sql/plan"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const maxSteps = 5000

const schema = `
	create table t (a int primary key, b int);
	create table u (c int primary key, d int);
	create table v (f int, g int);
	create table e (k int primary key, day date, price numeric)`

var tables = map[string][][]column.Value{
	"t": rowsOf("1 1", "2 0", "3 null", "4 2", "0 1"),
	"u": rowsOf("1 2", "2 null", "3 1", "5 1"),
	"v": rowsOf("1 0", "2 2", "2 2", "null 1", "3 null"),
	"e": rowsOf("1 2019-01-01 1.0", "2 2019-01-02 1.00", "3 2020-01-31 2", "4 2020-12-31 null", "5 2024-01-01 1.0",
		"6 null 1"),
}

// rowsOf parses rows whose columns are an integer and another, or an integer, a date and a numeric.
func rowsOf(lines ...string) (rows [][]column.Value) {
	for _, line := range lines {
		fields, kinds := strings.Fields(line), []column.Kind{column.Int4, column.Int4}
		if len(fields) == 3 {
			kinds = []column.Kind{column.Int4, column.Date, column.Numeric}
		}
		values := slices.Repeat([]column.Value{column.Null}, len(fields))
		for i, field := range fields {
			if field != "null" {
				values[i] = must(format.ParseValue(kinds[i].Type(), field))
			}
		}
		rows = append(rows, values)
	}
	return rows
}

var testCatalog *bindtest.Catalog

func bound(t testing.TB, sql string) *plan.Query {
	t.Helper()
	if testCatalog == nil {
		testCatalog = bindtest.New(t, schema)
		for name := range tables {
			// The catalog's tables are empty, and so are known to have no nulls.
			testCatalog.Table(name).Contents.Stats = nil
		}
	}
	return testCatalog.Query(t, sql)
}

// requireSameAnswer checks that a query's normal form is valid and gives the rows
// that the bound plan gives, and returns it.
func requireSameAnswer(t *testing.T, sql string) *plan.Query {
	t.Helper()
	want, wantErr := answer(bound(t, sql), maxSteps)
	q := bound(t, sql)
	require.NoError(t, Normalize(q), sql)
	require.NoError(t, validate(q), "%s\n%s", sql, q)
	if wantErr != nil {
		require.ErrorIs(t, wantErr, errTooSlow, sql)
		return q
	}
	if got, err := answer(q, 2*maxSteps); !errors.Is(err, errTooSlow) {
		require.NoError(t, err, "%s\n%s", sql, q)
		require.Equal(t, want, got, "%s\n%s", sql, q)
	}
	return q
}

// Each golden file shows the work of one pass: queries, each followed by its normal form.
func TestGoldenPlans(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			require.NoError(t, err)
			var cases []string
			for block := range strings.SplitSeq(strings.TrimSpace(string(want)), "\n\n") {
				sql, _, _ := strings.Cut(block, "\n----\n")
				cases = append(cases, sql+"\n----\n"+requireSameAnswer(t, sql).String())
			}
			if got := strings.Join(cases, "\n"); *update {
				require.NoError(t, os.WriteFile(file, []byte(got), 0o644))
			} else {
				assert.Equal(t, string(want), got)
			}
		})
	}
}

func TestErrors(t *testing.T) {
	for sql, want := range map[string]sqlerr.Code{
		"select case when a > 9 then 1 / 0 end from t":                                  sqlerr.DivisionByZero,
		"select 1 / 0 from t where false":                                               sqlerr.DivisionByZero,
		"select (select c from u where d = b) from t":                                   sqlerr.CardinalityViolation,
		"select (select c from u where d > b) from t":                                   sqlerr.CardinalityViolation,
		"select from (table t limit 1) s full join u on a = c and (select b = d)":       "",
		"select case when b = 2 then (select c from u where d = b) end from t":          "",
		"select coalesce(a, (select c from u)) from t":                                  "",
		"select case when b <> 0 then 6 / b in (select c from u) end from t":            "",
		"select case when a > 9 then (select max(6 / g) from v) end from t":             "",
		"select (select count(*) from v where f = a and 6 / g > 0) from t where a <> 1": "",
		"select a from t where exists (select 1 / 0 from u where c = a)":                "",
		"select a from (select a, (select c from u), 1 / 0 from t) q":                   "",
		"select a from t where b <> 0 and (select 6 / b) > 1":                           "",
	} {
		q := bound(t, sql)
		err := Normalize(q)
		if err == nil {
			_, err = answer(q, maxSteps)
		}
		if want == "" {
			assert.NoError(t, err, sql)
		} else if assert.Error(t, err, sql) {
			assert.Equal(t, want, sqlerr.From(err).Code, sql)
		}
	}
}

func TestVolatileValuesAreComputedOnce(t *testing.T) {
	q := bound(t, "select r + r from (select random() r from t, u where random() < 0.5) q, v where r > 0.1")
	require.NoError(t, Normalize(q))
	assert.Equal(t, 2, strings.Count(q.String(), "random()"), q.String())
}

func TestStackedProjectsStaySmall(t *testing.T) {
	sql := "select a from t"
	for range 40 {
		sql = "select a + a as a from (" + sql + ") q"
	}
	q := bound(t, "select a from ("+sql+") q where a > 0")
	require.NoError(t, Normalize(q))
	require.NoError(t, validate(q))
	assert.Less(t, len(q.String()), 100_000)
}
