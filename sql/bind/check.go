package bind

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// applyChecks makes a change fail at the first new row that breaks a CHECK constraint, or that is
// null in one of the given NOT NULL columns. Storage finds the other nulls.
func (b *writer) applyChecks(c *rowChange, notNull []int) error {
	checks := checksByName(c.table)
	if len(checks) > 0 {
		// A row that breaks both kinds is reported for its null.
		notNull = notNullColumns(c.table)
	}
	if len(notNull)+len(checks) == 0 {
		return nil
	}
	var broken []*plan.Expr
	for _, position := range notNull {
		broken = append(broken, isNull(b.columns.Ref(c.new[position])))
	}
	for _, check := range checks {
		holds, err := b.storedRowExpr(check.Expression, c.table, c.new, catalog.Column{Type: boolType})
		if err != nil {
			return err
		}
		broken = append(broken, not(holds))
	}
	// firstBroken gives a value for the first constraint that a row breaks.
	firstBroken := func(value func(int) *plan.Expr, otherwise *plan.Expr) *plan.Expr {
		cases := &plan.Expr{Op: plan.Case, Type: otherwise.Type}
		for i, e := range broken {
			cases.Args = append(cases.Args, e, value(i))
		}
		cases.Args = append(cases.Args, otherwise)
		return cases
	}
	fails := firstBroken(func(int) *plan.Expr { return plan.Boolean(true) }, plan.Boolean(false))
	reject := b.rejection(c, firstBroken(integerConstant, integerConstant(len(broken)-1)), notNull, checks)
	test := ifElse(fails, reject, plan.Boolean(true))
	if c.adds != 0 {
		test = ifElse(b.columns.Ref(c.adds), test, plan.Boolean(true))
	}
	c.node = b.filter(c.node, []*plan.Expr{test})
	return nil
}

func notNullColumns(table *catalog.Table) []int {
	return slices.DeleteFunc(xslices.Positions(len(table.Columns)), func(i int) bool {
		return !table.Columns[i].NotNull
	})
}

func checksByName(table *catalog.Table) []catalog.Check {
	return slices.SortedFunc(slices.Values(table.Checks), func(x, y catalog.Check) int {
		return strings.Compare(x.Name, y.Name)
	})
}

func checkViolation(table *catalog.Table, constraint string) *sqlerr.Error {
	return sqlerr.New(sqlerr.CheckViolation, `new row for relation "%s" violates check constraint "%s"`,
		table.Name.Name, constraint)
}

// rejection returns a call that fails, showing the new row. which counts through notNull and then
// checks. The call is volatile so that it stays where it is, and sees no row that is not written.
func (b *writer) rejection(c *rowChange, which *plan.Expr, notNull []int, checks []catalog.Check) *plan.Expr {
	table, args := c.table, []*plan.Expr{which}
	for _, id := range c.new {
		args = append(args, b.columns.Ref(id))
	}
	f := &function.Scalar{
		Name: "reject", Args: append([]column.Type{integerType}, b.columns.Types(c.new)...), Result: boolType,
		SeesNulls: true, Volatile: true, AlwaysFails: true,
	}
	f.Kernel = func(args []*column.Vector, _ *column.Vector) error {
		i := int(args[0].Value(0).Word)
		if i < len(notNull) {
			return table.NullViolation(notNull[i], args[1:], 0)
		}
		return table.CheckViolation(checks[i-len(notNull)].Name, args[1:], 0)
	}
	return plan.Apply(f, args...)
}
