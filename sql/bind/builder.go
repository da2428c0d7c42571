package bind

import (
	"slices"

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
func (p Builder) RowValue(
	e *catalog.Expr, table *catalog.Table, row []plan.ColumnID, to catalog.Column,
) (*plan.Expr, error) {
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

// IndexValues returns an index's keys for a row, and its condition if it is partial.
func (p Builder) IndexValues(
	table *catalog.Table, index catalog.Index, row []plan.ColumnID,
) (keys []*plan.Expr, where *plan.Expr, err error) {
	return p.b.indexValues(table, index, row)
}

// Equal compares two values as SQL's = does.
func (p Builder) Equal(x, y *plan.Expr) (*plan.Expr, error) {
	return p.b.operator("=", noLocation, term{Expr: x, at: noLocation}, term{Expr: y, at: noLocation})
}

// Target is a scan of a table whose rows are to be changed.
type Target struct {
	// Rows gives the rows to change. The caller narrows it, and may join it to other rows.
	Rows plan.Node
	// ID identifies each row, and Row has its columns.
	ID    plan.ColumnID
	Row   []plan.ColumnID
	table *catalog.Table
}

// Target reads all rows of a table in order to change some.
func (p Builder) Target(table *catalog.Table) Target {
	stored := p.b.writer.storedRows(table)
	return Target{Rows: stored.node, ID: stored.id, Row: stored.ids, table: table}
}

func (t Target) change(command string) *rowChange {
	return &rowChange{command: command, table: t.table, node: t.Rows, id: t.ID, old: t.Row, free: t.Row, counted: true}
}

// Delete returns the query that deletes the rows.
func (p Builder) Delete(t Target) (*plan.Query, error) {
	returned, err := p.b.writer.changeRows(t.change(deleteCommand))
	return p.b.queryOf(returned), err
}

// Update returns the query that sets the columns at some positions. A nil value stands for DEFAULT.
func (p Builder) Update(t Target, positions []int, values []*plan.Expr) (_ *plan.Query, err error) {
	row := make([]*plan.Expr, len(t.Row))
	for position, c := range t.table.Columns {
		switch i := slices.Index(positions, position); {
		case i < 0:
			row[position] = p.b.columns.Ref(t.Row[position])
		case values[i] == nil:
			row[position], err = p.b.storedDefault(c)
		default:
			row[position], err = p.b.assign(term{Expr: values[i], at: noLocation}, c, "expression")
		}
		if err != nil {
			return nil, err
		}
	}
	c := t.change(updateCommand)
	if err := p.b.writer.defineRow(c, row); err != nil {
		return nil, err
	}
	returned, err := p.b.writer.changeRows(c)
	return p.b.queryOf(returned), err
}
