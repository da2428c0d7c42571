package bind

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// applyChecks makes a change fail at the first new row that breaks a CHECK constraint.
func (b *binder) applyChecks(c *rowChange) error {
	if c.table.Materialized != nil {
		return sqlerr.New(sqlerr.WrongObjectType, `cannot change materialized view "%s"`, c.table.Name.Name)
	}
	if c.new == nil || len(c.table.Checks) == 0 {
		return nil
	}
	cases := &plan.Expr{Op: plan.Case, Type: boolType}
	if c.adds != 0 {
		cases.Args = append(cases.Args, not(b.columns.Ref(c.adds)), plan.Boolean(true))
	}
	for _, check := range checksByName(c.table) {
		holds, err := b.storedRowExpr(check.Expression, c.table, c.new, catalog.Column{Type: boolType})
		if err != nil {
			return err
		}
		cases.Args = append(cases.Args, not(holds), b.rejection(c, check.Name))
	}
	cases.Args = append(cases.Args, plan.Boolean(true))
	c.node = b.filter(c.node, []*plan.Expr{cases})
	return nil
}

func checksByName(table *catalog.Table) []catalog.Check {
	return slices.SortedFunc(slices.Values(table.Checks), func(x, y catalog.Check) int { return strings.Compare(x.Name, y.Name) })
}

func checkViolation(table *catalog.Table, constraint string) *sqlerr.Error {
	return sqlerr.New(sqlerr.CheckViolation, `new row for relation "%s" violates check constraint "%s"`, table.Name.Name, constraint)
}

// rejection returns a call that fails, showing the new row. It is volatile so that it
// stays where it is, and sees no row that is not written.
func (b *binder) rejection(c *rowChange, constraint string) *plan.Expr {
	const shownBytes = 64
	table := c.table
	f := &function.Scalar{Name: "reject", Args: b.columns.Types(c.new), Result: boolType, SeesNulls: true, Volatile: true}
	f.Kernel = func(args []*column.Vector, _ *column.Vector) error {
		row := format.Join(positions(len(args)), ", ", func(i int) string {
			return format.Excerpt(format.DetailText(table.Columns[i].Type, args[i].Value(0)), shownBytes)
		})
		return violation(table, constraint, checkViolation(table, constraint).WithDetail("Failing row contains (%s).", row))
	}
	var args []*plan.Expr
	for _, id := range c.new {
		args = append(args, b.columns.Ref(id))
	}
	return plan.Apply(f, args...)
}
