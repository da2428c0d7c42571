package bind

import (
	"math"
	"math/rand/v2"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// sampleBlockBits gives each method the size of the runs of rows that it takes or leaves.
var sampleBlockBits = map[string]int64{"bernoulli": 0, "system": 7}

// tableSample binds TABLESAMPLE as a condition on the IDs of a table's rows.
func (s fromScope) tableSample(n *pg.RangeTableSample) (source, error) {
	table := n.Relation.GetRangeVar()
	from, err := s.namedRelation(table)
	if err != nil {
		return from, err
	}
	scan, ok := from.node.(*plan.Scan)
	if found, _, _ := s.Search(table); !ok || scan.Table() == nil || found.Table == nil || s.findCTE(table) != nil {
		return from, s.errorAt(table.Location, sqlerr.FeatureNotSupported,
			"TABLESAMPLE clause can only be applied to tables and materialized views")
	}
	method, err := s.builtinName(n.Method, n.Location)
	bits, known := sampleBlockBits[method]
	switch {
	case err != nil:
		return from, err
	case !known:
		return from, s.errorAt(n.Location, sqlerr.UndefinedObject, "tablesample method %s does not exist", method)
	case len(n.Args) != 1:
		return from, s.errorAt(n.Location, sqlerr.InvalidTablesampleArgument,
			"tablesample method %s requires 1 argument, not %d", method, len(n.Args))
	}
	percent, seed, err := s.sampleSettings(n)
	from.node = &plan.Filter{Input: scan,
		Conditions: []*plan.Expr{plan.Apply(function.Sampled, s.columns.Ref(s.rowID(scan)),
			bigintConstant(seed), bigintConstant(bits),
			plan.Constant(column.Float8.Type(), column.WordValue(int64(math.Float64bits(percent/100)))))}}
	return from, err
}

func (s fromScope) sampleSettings(n *pg.RangeTableSample) (percent float64, seed int64, err error) {
	share, err := s.sampleArgument(n.Args[0], column.Float4.Type(), "TABLESAMPLE")
	repeat := column.WordValue(rand.Int64())
	if err == nil && n.Repeatable != nil {
		repeat, err = s.sampleArgument(n.Repeatable, column.Float8.Type(), "REPEATABLE")
	}
	percent = math.Float64frombits(uint64(share.Word))
	switch {
	case err != nil, s.ctx.Describe:
	case share.Null:
		err = sqlerr.New(sqlerr.InvalidTablesampleArgument, "TABLESAMPLE parameter cannot be null")
	case repeat.Null:
		err = sqlerr.New(sqlerr.InvalidTablesampleRepeat, "TABLESAMPLE REPEATABLE parameter cannot be null")
	case percent < 0 || percent > 100 || math.IsNaN(percent):
		err = sqlerr.New(sqlerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100")
	}
	return percent, repeat.Word, err
}

func (s fromScope) sampleArgument(node *pg.Node, to column.Type, construct string) (column.Value, error) {
	s.block.clause = inFunction
	t, err := s.expr(node)
	if err != nil {
		return column.Null, err
	}
	e, err := s.argument(t, to, construct)
	if err != nil {
		return column.Null, err
	}
	if readsRows(e) {
		return column.Null, s.unsupported(t.at, "a subquery or a column in %s", construct)
	}
	return s.evaluate(e)
}
