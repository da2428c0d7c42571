package bind

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// RecordChecks are the constraints of a table that can be tested on a record of COPY as it is read,
// so that one which breaks them is rejected with its line and text.
type RecordChecks struct {
	// Fields are the columns of a record.
	Fields []plan.ColumnID
	Checks []RecordCheck
}

// RecordCheck is true of the records that are to be rejected with an error.
type RecordCheck struct {
	Broken *plan.Expr
	Err    *sqlerr.Error
}

// recordChecks leaves out a constraint that reads a volatile default, which may be computed only once.
func (b *writer) recordChecks(table *catalog.Table, copied []int) (*RecordChecks, error) {
	row := b.newColumns(table.Columns).ids
	values, err := b.uncopiedValues(table, copied, row)
	if err != nil {
		return nil, err
	}
	r := &RecordChecks{Fields: xslices.Pick(row, copied)}
	add := func(broken *plan.Expr, err *sqlerr.Error) {
		if broken = broken.Substitute(values); !broken.Volatile() {
			r.Checks = append(r.Checks, RecordCheck{b.peek(broken), err})
		}
	}
	for i, c := range table.Columns {
		if c.NotNull && c.Generated != nil {
			add(isNull(b.columns.Ref(row[i])),
				sqlerr.New(sqlerr.NotNullViolation,
					`null value in column "%s" of relation "%s" violates not-null constraint`, c.Name, table.Name.Name))
		}
	}
	for _, check := range checksByName(table) {
		holds, err := b.storedRowExpr(check.Expression, table, row, catalog.Column{Type: boolType})
		if err != nil {
			return nil, err
		}
		add(not(holds), checkViolation(table, check.Name))
	}
	return r, nil
}

// uncopiedValues returns the defaults and generated values of a row's other columns, in terms of those that are copied.
func (b *writer) uncopiedValues(
	table *catalog.Table, copied []int, row []plan.ColumnID,
) (values map[plan.ColumnID]*plan.Expr, err error) {
	values = map[plan.ColumnID]*plan.Expr{}
	for i, c := range table.Columns {
		if c.Generated == nil && !slices.Contains(copied, i) {
			if values[row[i]], err = b.storedDefault(c); err != nil {
				return nil, err
			}
		}
	}
	for i, c := range table.Columns {
		if c.Generated != nil {
			e, err := b.storedRowExpr(c.Generated, table, row, c)
			if err != nil {
				return nil, err
			}
			values[row[i]] = e.Substitute(values)
		}
	}
	return values, nil
}
