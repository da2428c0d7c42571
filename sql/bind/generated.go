package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// computeGenerated gives a change's new row the values of its generated columns.
func (b *writer) computeGenerated(c *rowChange) error {
	for i, column := range c.table.Columns {
		if column.Generated == nil {
			continue
		}
		e, err := b.storedRowExpr(column.Generated, c.table, c.new, column)
		if err != nil {
			return err
		}
		c.new[i] = b.define(c, column.Name, e)
	}
	return nil
}

// errNotAssignable returns nil if a statement may give a column a value other than DEFAULT.
func errNotAssignable(c catalog.Column, message string) *sqlerr.Error {
	switch {
	case c.Generated != nil:
		return sqlerr.New(sqlerr.GeneratedAlways, message, c.Name).
			WithDetail(`Column "%s" is a generated column.`, c.Name)
	case c.Identity == catalog.Always:
		return sqlerr.New(sqlerr.GeneratedAlways, message, c.Name).
			WithDetail(`Column "%s" is an identity column defined as GENERATED ALWAYS.`, c.Name)
	}
	return nil
}

// checkUpdatable checks an item of SET.
func checkUpdatable(c catalog.Column, value *pg.Node) error {
	if part := value.GetMultiAssignRef(); part != nil && len(part.Source.GetRowExpr().GetArgs()) >= int(part.Colno) {
		value = part.Source.GetRowExpr().Args[part.Colno-1]
	}
	err := errNotAssignable(c, `column "%s" can only be updated to DEFAULT`)
	if err != nil && value.GetSetToDefault() == nil {
		return err
	}
	return nil
}

// ignored stands for the column of a value that INSERT is to leave out.
const ignored = -1

// override applies OVERRIDING to the first width columns of an INSERT, and returns
// their positions. Rows are those of its VALUES, if it has any.
func (in *insertion) override(kind pg.OverridingKind, width int, rows ...[]*pg.Node) ([]int, error) {
	given := slices.Clone(in.positions[:width])
	for i, position := range given {
		c := in.table.Columns[position]
		refusal := errNotAssignable(c, `cannot insert a non-DEFAULT value into column "%s"`)
		hasValue := func(row []*pg.Node) bool { return i >= len(row) || row[i].GetSetToDefault() == nil }
		switch {
		case c.Identity != 0 && kind == pg.OverridingKind_OVERRIDING_USER_VALUE:
			given[i] = ignored
		case refusal == nil, c.Identity != 0 && kind == pg.OverridingKind_OVERRIDING_SYSTEM_VALUE:
		case len(rows) > 0 && !slices.ContainsFunc(rows, hasValue):
		case c.Identity != 0:
			return nil, refusal.WithHint("Use OVERRIDING SYSTEM VALUE to override.")
		default:
			return nil, refusal
		}
	}
	return given, nil
}

// withoutGenerated returns the columns that COPY takes when it lists none, and checks those that it lists.
func withoutGenerated(table *catalog.Table, copied []int, listed bool) ([]int, error) {
	isGenerated := func(position int) bool { return table.Columns[position].Generated != nil }
	if i := slices.IndexFunc(copied, isGenerated); i >= 0 && listed {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, `column "%s" is a generated column`,
			table.Columns[copied[i]].Name).
			WithDetail("Generated columns cannot be used in COPY.")
	}
	return slices.DeleteFunc(copied, isGenerated), nil
}
