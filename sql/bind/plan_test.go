package bind_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/bind/bindtest"
	"github.com/tutti-sql/tutti/sql/plan"
)

var update = flag.Bool("update", false, "rewrite testdata/plans.txt")

func queryOf(s bind.Statement) *plan.Query {
	switch s := s.(type) {
	case *bind.Change:
		return s.Query
	case *bind.CopyFrom:
		return s.Query
	}
	return s.(*bind.Select).Query
}

func TestPlans(t *testing.T) {
	c := newCatalog(t)
	var cases []string
	for _, test := range readCases(t, "plans.txt") {
		bound, err := c.Bind(test[0])
		require.NoError(t, err, test[0])
		got := strings.TrimSpace(queryOf(bound).String())
		cases = append(cases, test[0]+"\n"+got+"\n")
		if !*update {
			assert.Equal(t, test[1], got, test[0])
		}
	}
	if *update {
		require.NoError(t, os.WriteFile("testdata/plans.txt", []byte(strings.Join(cases, "\n")), 0o644))
	}
}

func TestParametersStayUnlessTheyShapeThePlan(t *testing.T) {
	c := newCatalog(t)
	ctx := c.Context()
	ctx.ParamTypes = []column.Type{column.Int4.Type(), column.Int8.Type()}
	ctx.ParamValues = []column.Value{column.WordValue(7), column.WordValue(3)}
	bound, err := bindtest.BindIn(ctx, "select b from t where a = $1 limit $2")
	require.NoError(t, err)
	assert.Contains(t, queryOf(bound).String(), "limit 3 offset 0\n    filter a = $1\n")
	assert.Equal(t, []plan.AssumedInput{{Input: 2, Value: column.WordValue(3)}}, queryOf(bound).Assumptions.Inputs)
	_, err = bindtest.BindIn(ctx, "select $3")
	assert.EqualError(t, err, "there is no parameter $3")
}

func TestUnsupportedFeaturesAreNamed(t *testing.T) {
	c := newCatalog(t)
	for sql, feature := range map[string]string{
		"copy t from program 'true'": "COPY with PROGRAM",
	} {
		_, err := c.Bind(sql)
		require.EqualError(t, err, feature+" is not supported", sql)
		assert.Equal(t, sqlerr.FeatureNotSupported, sqlerr.From(err).Code, sql)
	}
}

func TestExponentialGrowthIsRefused(t *testing.T) {
	c := newCatalog(t)
	const levels = 40
	views := "create view v0 as select 1 as a;"
	for i := range levels {
		views += fmt.Sprintf("create view v%d as select a from v%[2]d union all select a from v%[2]d;", i+1, i)
	}
	errs := []error{c.Define(views)}
	for _, parts := range [][3]string{
		{"(", "h", " between true and true)"},
		{"(", "(select h)", " between true and true)"},
		{"nullif(", "a", ", 1)"},
		{"case ", "a", " when 1 then 2 when 2 then 1 end"},
	} {
		_, err := c.Bind("select " + strings.Repeat(parts[0], levels) + parts[1] + strings.Repeat(parts[2],
			levels) + " from t")
		errs = append(errs, err)
	}
	for i, err := range errs {
		require.Error(t, err, i)
		assert.Equal(t, sqlerr.StatementTooComplex, sqlerr.From(err).Code, i)
	}
}

func longStatements(n int) map[string]string {
	return map[string]string{
		"insert": "insert into t (a, c, d) values (1, 'a', 1.5)" + strings.Repeat(", (1, 'a', 1.5)", n),
		"values": "values (1, 'a')" + strings.Repeat(", (2.5, null)", n),
		"in":     "select a from t where d in (1" + strings.Repeat(", 2", n) + ")",
		"rows":   "select a from t where (a, b) in ((1, 2)" + strings.Repeat(", (1, 2)", n) + ")",
		"or":     "select a from t where a = 1" + strings.Repeat(" or a = 1 and b = 2", n),
		"union":  "select 1" + strings.Repeat(" union all select 1", min(n, 1900)),
	}
}

func TestLongFlatStatementsBind(t *testing.T) {
	c := newCatalog(t)
	for name, sql := range longStatements(5000) {
		_, err := c.Bind(sql)
		assert.NoError(t, err, name)
	}
}

func BenchmarkLongStatements(b *testing.B) {
	c := bindtest.New(b, "create table t (a int, b bigint, c text, d numeric(10,2))")
	for _, n := range []int{10_000, 100_000} {
		for name, sql := range longStatements(n) {
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				for b.Loop() {
					_, err := c.Bind(sql)
					require.NoError(b, err)
				}
			})
		}
	}
}

func TestAPlanListsWhatItDependsOn(t *testing.T) {
	c := bindtest.New(t, `create table read (a int); create table unread (a int);
		create function f(x int) returns int return x + 1; create view v as select f(a) from read`)
	objects := c.Context().Objects
	want := catalog.RefsTo([]catalog.ID{
		objects.RelationID(catalog.Name{Schema: "public", Name: "v"}), c.Table("read").ID,
		objects.FunctionsIn("public")[0].ID,
	})
	assert.ElementsMatch(t, want, c.Query(t, "select * from v, v as again").Dependencies)
}

func TestARenameChangesOneRecord(t *testing.T) {
	c := bindtest.New(t, `create schema s; create function s.f(x int) returns int return x + 1;
		create table t (a int default s.f(1)); create view v as select s.f(a) from t;
		create function g() returns int return (select a from t)`)
	for _, sql := range []string{
		"alter table t rename a to b", "alter table t rename to u", "alter function s.f rename to h",
		"alter schema s rename to z",
	} {
		before := c.Context().Objects.Definitions()
		require.NoError(t, c.Define(sql))
		assert.Len(t, c.Context().Objects.Definitions().Changes(before), 1, sql)
		c.Query(t, "select *, g() from v")
	}
}
