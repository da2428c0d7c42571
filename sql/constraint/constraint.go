// Package constraint enforces the constraints that span rows, with plans that run as ordinary jobs.
//
// A statement that changes rows writes the keys that it adds or removes to transient tables, which
// its plan.Obligations name. Afterwards Actions carries the change on to the rows that refer to
// removed keys, and Verify searches for a row that breaks a constraint. DDL makes the same searches
// over whole tables. Each search is shown in a comment as the SQL that it amounts to.
package constraint

import (
	"fmt"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Runner runs the jobs that a statement needs besides its own.
type Runner interface {
	TableByID(catalog.ID) *catalog.Table
	// Children lists the tables that have a foreign key to a table.
	Children(catalog.ID) []*catalog.Table
	// FirstRow returns nil if the query has no rows.
	FirstRow(*plan.Query) ([]column.Value, error)
	// Reconsider returns the error to report for a violation by a table's rows, once it has
	// waited for any transaction that is deleting them. check repeats the test without such rows.
	Reconsider(id catalog.ID, violation error, check func(*catalog.Table) error) error
}

// Checker looks for rows that break a constraint.
type Checker struct {
	Context *bind.Context
	Runner  Runner
}

// patiently makes a check that a table's stored rows can fail. If they do, it waits for any
// transaction that is deleting those rows, and repeats the check without them.
func (c Checker) patiently(table *catalog.Table, check func(*catalog.Table) error) error {
	err := check(table)
	if err == nil || sqlerr.From(err).Constraint == "" {
		return err
	}
	return c.Runner.Reconsider(table.ID, err, check)
}

// HasNulls reports whether any row is null in a column.
//
//	SELECT FROM t WHERE c IS NULL
func (c Checker) HasNulls(table *catalog.Table, position int) (bool, error) {
	s := c.newSearch()
	rows := s.scan(table)
	row, err := s.firstRow(filter(rows.node, isNull(s.ref(rows.ids[position]))), nil)
	return row != nil, err
}

// Check fails if a row breaks a CHECK constraint.
//
//	SELECT FROM t WHERE NOT condition
func (c Checker) Check(table *catalog.Table, check *catalog.Check) error {
	s := c.newSearch()
	rows := s.scan(table)
	holds, err := s.RowValue(check.Expression, table, rows.ids, catalog.Column{Type: column.Bool.Type()})
	if err != nil {
		return err
	}
	if row, err := s.firstRow(filter(rows.node, not(holds)), nil); row == nil {
		return err
	}
	return violation(table, check.Name, sqlerr.New(sqlerr.CheckViolation,
		`check constraint "%s" of relation "%s" is violated by some row`, check.Name, table.Name.Name))
}

func violation(table *catalog.Table, constraint string, err *sqlerr.Error) error {
	err.Schema, err.Table, err.Constraint = table.Schema, table.Name.Name, constraint
	return err
}

func keyText(names, values []string) string {
	return fmt.Sprintf("Key (%s)=(%s)", strings.Join(names, ", "), strings.Join(values, ", "))
}
