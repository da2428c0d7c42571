package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Builder builds a plan that no SQL spells: one that rewrites a table, or checks a constraint.
// It binds the stored expressions that such a plan needs. The caller makes the nodes.
type Builder struct{ b *binder }

// NewBuilder returns a builder for one plan. The source is the statement that asks for it.
func NewBuilder(ctx *Context, source parse.Statement) Builder { return Builder{newBinder(ctx, source)} }

// Columns has the columns of the plan.
func (p Builder) Columns() *plan.Columns { return p.b.columns }

// Scan reads all columns of a table.
func (p Builder) Scan(table *catalog.Table) (plan.Node, []plan.ColumnID) {
	ids := p.b.newColumns(table.Columns).ids
	return scanOf(table, ids), ids
}

// Project computes values for each row of input, and returns their columns.
func (p Builder) Project(input plan.Node, names []string, values []*plan.Expr) (plan.Node, []plan.ColumnID) {
	projection, ids := p.b.projectOver(input), make([]plan.ColumnID, len(values))
	for i, e := range values {
		ids[i] = projection.column(names[i], e)
	}
	return projection.node(), ids
}

// Query returns the query whose result is some columns of a node.
func (p Builder) Query(node plan.Node, ids []plan.ColumnID, names []string) *plan.Query {
	return p.b.queryOf(relation{node: node, ids: ids, names: names})
}

// Default binds a column's default. One that has the same value for every row becomes a constant.
func (p Builder) Default(c catalog.Column) (*plan.Expr, error) {
	e, err := p.b.storedDefault(c)
	if err != nil || !isConstant(e) {
		return e, err
	}
	return p.b.fold(e)
}

// RowValue binds a stored expression over a row of a table, as a value for a column.
func (p Builder) RowValue(e string, table *catalog.Table, row []plan.ColumnID, to catalog.Column) (*plan.Expr, error) {
	return p.b.storedRowExpr(e, table, row, to)
}

// Convert binds the new value of ALTER COLUMN TYPE: that of USING or, without it, the old value at
// a position. It returns nil if no assignment cast leads to the type.
func (p Builder) Convert(
	using *pg.Node, table *catalog.Table, row []plan.ColumnID, position int, to column.Type,
) (_ *plan.Expr, err error) {
	value := p.b.refTerm(row[position])
	if using != nil {
		if value, err = p.b.rowExpr(using, table, row, inTransform); err != nil {
			return nil, err
		}
	}
	if !CanCoerce(value.Type, to, function.Assignment) {
		return nil, nil
	}
	return p.b.coerce(value, to, function.Assignment)
}
