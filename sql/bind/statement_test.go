package bind_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/delimited"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/bind/bindtest"
)

func bindAs[T bind.Statement](t *testing.T, c *bindtest.Catalog, sql string) T {
	t.Helper()
	bound, err := c.Bind(sql)
	require.NoError(t, err, sql)
	return bound.(T)
}

func TestCommands(t *testing.T) {
	c := newCatalog(t)
	table := c.Table("t")
	for sql, want := range map[string]bind.Statement{
		`set local search_path = a, "B", 1`: &bind.Set{
			Name: "search_path", Values: []string{"a", "B", "1"}, Local: true,
		},
		"set time zone 'UTC'": &bind.Set{Name: "timezone", Values: []string{"UTC"}},
		"reset all":           &bind.Set{Reset: true},
		`show "DateStyle"`:    &bind.Show{Name: "datestyle"},
		"begin isolation level serializable read only": &bind.Transaction{Isolation: "serializable", ReadOnly: true},
		"abort":                &bind.Transaction{Action: bind.Rollback},
		"discard all":          &bind.Discard{Target: "ALL"},
		"deallocate all":       &bind.Deallocate{},
		"vacuum analyze t (a)": &bind.Analyze{Tables: []*catalog.Table{table}, Vacuum: true},
	} {
		assert.Equal(t, want, bindAs[bind.Statement](t, c, sql), sql)
	}
}

func TestLayouts(t *testing.T) {
	c := newCatalog(t)
	const create = "create table n (k int primary key, d date, s text) with ("
	k, d := column.SortKey{Column: 0}, column.SortKey{Column: 1}
	latest := column.SortKey{Column: 1, Direction: column.Direction{Descending: true}}
	for options, want := range map[string]catalog.Layout{
		"partition_by = roundrobin":        {Order: []column.SortKey{k}},
		"sort_by = 'D desc nulls last, k'": {Order: []column.SortKey{latest, k}},
		"partition_by = 'range(d)'":        {Order: []column.SortKey{d, k}},
		"partition_by = 'hash(s, k)'": {
			Method: catalog.Hash, Keys: []int{2, 0}, Buckets: 32, Order: []column.SortKey{k},
		},
		"partition_by = 'modulus(k)', sort_by = d": {
			Method: catalog.Modulus, Keys: []int{0}, Buckets: 32, Order: []column.SortKey{d},
		},
	} {
		assert.Equal(t, want, bindtest.New(t, create+options+")").Table("n").Declared, options)
	}
	for options, want := range map[string]sqlerr.Code{
		"partition_by = 'modulus(s)'": sqlerr.InvalidParameterValue,
		"partition_by = 'hash()'":     sqlerr.InvalidParameterValue,
		"partition_by = 'hash(z)'":    sqlerr.UndefinedColumn,
		"partition_by = 'db2'":        sqlerr.InvalidParameterValue,
		"sort_by = ''":                sqlerr.InvalidParameterValue,
		"sort_by = 'k + 1'":           sqlerr.InvalidParameterValue,
		"sort_by = 'k limit 1'":       sqlerr.InvalidParameterValue,
		"sort_by = 'k, k'":            sqlerr.DuplicateColumn,
	} {
		err := c.Define(create + options + ")")
		require.Error(t, err, options)
		assert.Equal(t, want, sqlerr.From(err).Code, options)
	}
}

func TestViewsKeepTheirMeaning(t *testing.T) {
	c := newCatalog(t)
	require.NoError(t, c.Define(`create view w as select *, 1 as one from v; create schema s; create table s.v (z int);
		create or replace view v (k) as select a, c, e from t`))
	ctx := c.Context()
	ctx.SearchPath = []string{"s"}
	bound, err := bindtest.BindIn(ctx, "table public.w")
	require.NoError(t, err)
	assert.Equal(t, "[integer character varying(10) integer]", fmt.Sprint(queryOf(bound).Types()))

	err = c.Define("create view p as select 1 as a; create view q as table p; create or replace view p as table q")
	assert.EqualError(t, err, `infinite recursion detected in rules for relation "p"`)
}

func TestCopyFormats(t *testing.T) {
	c := newCatalog(t)
	want := delimited.Format{
		CSV: true, Delimiter: '|', Quote: '\'', Escape: '\'', Null: "-", Header: delimited.WithHeader,
		ForceNotNull: []bool{false, true},
	}
	for _, options := range []string{
		"delimiter '|' null '-' csv header quote '''' force not null a",
		"(format csv, delimiter '|', null '-', header on, quote '''', force_not_null (a))",
	} {
		assert.Equal(t, want, bindAs[*bind.CopyFrom](t, c, "copy t (c, a) from 'f' "+options).Format)
	}
	assert.Equal(t, delimited.TextFormat(), bindAs[*bind.CopyTo](t, c, "copy (select 1) to stdout").Format)
}
