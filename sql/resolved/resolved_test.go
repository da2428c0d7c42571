package resolved_test

import (
	"os"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// The file has pairs of lines: a query, and the tree that was stored for it. Between them they use every
// kind of node that the binder takes. Data folders hold such trees, so never change a pair.
func TestStoredTreesMeanWhatTheyDid(t *testing.T) {
	file, err := os.ReadFile("testdata/version1.txt")
	require.NoError(t, err)
	for pair := range strings.SplitSeq(strings.TrimSpace(string(file)), "\n\n") {
		sql, stored, _ := strings.Cut(pair, "\n")
		statement, err := parse.One(sql)
		require.NoError(t, err)
		want := proto.CloneOf(statement.Tree)
		parse.ClearLocations(want)
		got, err := resolved.Tree(&catalog.Expr{Tree: stored}, true)
		require.NoError(t, err, sql)
		assert.True(t, proto.Equal(want, got), sql)
	}
}

func TestRangesKeepTheirEncoding(t *testing.T) {
	const stored = `1:{"range_var":{"relname":"\u000016384","alias":{"aliasname":"\u0000r2 my t","colnames":[
		{"string":{"sval":"\u00001 "}},{"string":{"sval":"\u00003 a b"}},{"a_star":{}}]}}}`
	want := resolved.Range{
		Relation: 16384, Number: 2, Alias: "my t", Columns: []resolved.Column{{ID: 1}, {ID: 3, Name: "a b"}},
	}
	tree, err := resolved.Tree(&catalog.Expr{Tree: stored}, false)
	require.NoError(t, err)
	got, ok := resolved.RangeOf(tree.GetRangeVar())
	require.True(t, ok)
	assert.Equal(t, want, got)
	var written pg.RangeVar
	want.Write(&written)
	assert.True(t, proto.Equal(tree.GetRangeVar(), &written))
}

func TestDamageIsAnError(t *testing.T) {
	for _, stored := range []string{`2:{}`, `1:{"a_const":`, `1:{"no_such_node":{}}`} {
		_, err := resolved.Tree(&catalog.Expr{Tree: stored}, false)
		require.Error(t, err, stored)
		assert.Equal(t, sqlerr.DataCorrupted, sqlerr.From(err).Code, stored)
	}
}

func TestMapElements(t *testing.T) {
	texts := column.ArrayOf(column.Text.Type())
	for text, want := range map[string]string{
		`{}`:                    `{}`,
		`{a,NULL,"NULL","\"b"}`: `{"A",NULL,"NULL","\"B"}`,
		`[0:1]={a,[}`:           `[0:1]={"A","["}`,
		`{{a},{"b c"}}`:         `{{"A"},{"B C"}}`,
	} {
		assert.Equal(t, want, resolved.MapElements(texts, text, strings.ToUpper), text)
	}
}
