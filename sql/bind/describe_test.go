package bind_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/bind/bindtest"
)

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

func newCatalog(t *testing.T) *bindtest.Catalog {
	t.Helper()
	return bindtest.New(t, readFile(t, "schema.sql"))
}

// readCases returns the cases of a file: a line of SQL, then what is expected, then a blank line.
func readCases(t *testing.T, name string) (cases [][2]string) {
	t.Helper()
	for text := range strings.SplitSeq(strings.TrimSpace(readFile(t, name)), "\n\n") {
		sql, want, _ := strings.Cut(text, "\n")
		cases = append(cases, [2]string{sql, want})
	}
	return cases
}

// describe gives a statement's parameter types and result columns, or its error.
func describe(t *testing.T, c *bindtest.Catalog, sql string) string {
	ctx := c.Context()
	ctx.Describe = true
	bound, err := bindtest.BindIn(ctx, sql)
	if _, defines := bound.(*bind.Definition); defines && err == nil {
		err = newCatalog(t).Define(sql)
	}
	if err != nil {
		e := sqlerr.From(err)
		return fmt.Sprintf("%s at %d: %s", e.Code, e.Position, e.Message)
	}
	var parts []string
	for i, t := range ctx.ParamTypes {
		parts = append(parts, fmt.Sprintf("$%d %s", i+1, t))
	}
	if selected, ok := bound.(*bind.Select); ok {
		for i, t := range selected.Query.Types() {
			parts = append(parts, fmt.Sprintf("%s %s", selected.Query.Names[i], t))
		}
	}
	return "(" + strings.Join(parts, "; ") + ")"
}

// The expected results are PostgreSQL 18's.
func TestDescribeMatchesPostgreSQL(t *testing.T) {
	c := newCatalog(t)
	for _, test := range readCases(t, "describe.txt") {
		assert.Equal(t, test[1], describe(t, c, test[0]), test[0])
	}
}
