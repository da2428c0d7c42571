package pushdown

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Write returns what carries out a change to a foreign table, and the columns that it is to be sent.
func Write(c *plan.Change, table *remote.Table, names *plan.Columns) (w remote.Write, sent []plan.ColumnID, err error) {
	s := statement{
		DelegatedChange: c.Delegated, Scope: NewScope(table, nil, nil), local: c.Table, command: c.Command,
		names: names,
	}
	s.qualify(remote.Alias, s.Stored)
	s.qualify("excluded", s.Proposed)
	w.Relation = table.Relation
	if c.New == nil {
		w.Statement, err = s.whole()
		return w, nil, err
	}
	for position, id := range c.New {
		if c.Table.Columns[position].Generated == nil { // else the database computes it too
			w.Columns, sent = append(w.Columns, table.Columns[position]), append(sent, id)
		}
	}
	w.Copy = table.TakesCopy && !s.OnConflict && len(sent) > 0 &&
		!slices.ContainsFunc(w.Columns, func(c remote.Column) bool { return !c.Same })
	if s.OnConflict {
		w.OnConflict, err = s.onConflict()
	}
	return w, sent, err
}

// statement is a change that is being spelled.
type statement struct {
	*plan.DelegatedChange
	Scope
	local   *catalog.Table
	command string
	names   *plan.Columns
}

func (s statement) qualify(name string, ids []plan.ColumnID) {
	for position, id := range ids {
		c := s.table.Columns[position]
		c.Quoted = name + "." + c.Quoted
		s.columns[id] = c
	}
}

func (s statement) whole() (string, error) {
	target := s.table.Quoted + " AS " + remote.Alias
	clauses, err := s.clauses()
	if s.Set == nil {
		return "DELETE FROM " + target + clauses, err
	}
	return "UPDATE " + target + clauses, err
}

func (s statement) onConflict() (string, error) {
	sql := " ON CONFLICT"
	if len(s.Key) > 0 {
		sql += " (" + format.Join(s.Key, ", ", func(position int) string {
			return s.table.Columns[position].Quoted
		}) + ")"
	}
	if s.Set == nil {
		return sql + " DO NOTHING", nil
	}
	clauses, err := s.clauses()
	return sql + " DO UPDATE" + clauses, err
}

// clauses spells SET and WHERE.
func (s statement) clauses() (sql string, err error) {
	var assignments, conditions []string
	for position, e := range s.Set {
		if e == nil {
			continue
		}
		value, ok := s.assigned(position, e)
		if !ok {
			return "", s.refuse(e)
		}
		assignments = append(assignments, s.table.Columns[position].Quoted+" = "+value)
	}
	for _, e := range s.Where {
		condition, ok := s.expr(e)
		if !ok {
			return "", s.refuse(e)
		}
		conditions = append(conditions, condition)
	}
	if assignments != nil {
		sql = " SET " + strings.Join(assignments, ", ")
	}
	return sql + remote.WhereClause(conditions), nil
}

// assigned spells the value that a column gets.
func (s statement) assigned(position int, e *plan.Expr) (string, bool) {
	switch {
	case s.local.Columns[position].Generated != nil:
		return "DEFAULT", true
	case e.Op == plan.Const && e.Value.Null:
		return "NULL", true
	case e.Op == plan.Const: // it is converted by way of its text, which for an instant depends on the zone
		return format.Literal(format.ValueText(e.Type, e.Value)), s.table.Columns[position].Same ||
			e.Type.Element().Kind != column.TimestampTZ
	case e.Op == plan.Ref && (e.Column == s.Stored[position] || s.OnConflict && e.Column == s.Proposed[position]):
		return s.columns[e.Column].Quoted, true
	case isLengthCheck(e): // which the database makes too
		e = e.Args[0]
	}
	sql, ok := s.expr(e)
	return sql, ok && s.table.Columns[position].Same
}

// isLengthCheck tells a string's assignment, which fails if it is too long, from a cast that would cut it.
func isLengthCheck(e *plan.Expr) bool {
	if e.Op != plan.Call || !e.Func.IsCast() || !e.Type.Kind.IsString() || !texts.has(e.Args[0].Type) {
		return false
	}
	assignment, _ := function.FindCast(e.Args[0].Type, e.Type, function.Assignment)
	return e.Func == assignment
}

func (s statement) refuse(e *plan.Expr) error {
	return sqlerr.Unsupported(`%s of foreign table "%s" with an expression that cannot be sent to its server`,
		s.action(), s.table.Local).
		WithDetail("The expression is %s.", e.Format(s.names)).
		WithHint(
			"Compute the new rows in a query, and write them with INSERT ... " +
				"ON CONFLICT DO UPDATE SET column = excluded.column.")
}

func (s statement) action() string {
	if s.OnConflict {
		return "ON CONFLICT DO UPDATE"
	}
	return s.command
}
