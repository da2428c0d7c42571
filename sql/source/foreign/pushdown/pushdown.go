// Package pushdown spells expressions as SQL for another PostgreSQL database, if they
// mean there just what they mean here (R14).
//
// It goes by a list of what is known to be the same. Nothing on the list depends on a time
// zone, a locale or the server's settings, and strings are compared by their bytes.
package pushdown

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Scope is the columns of one remote table, as expressions read them.
type Scope struct {
	table   *remote.Table
	columns map[plan.ColumnID]remote.Column
}

// NewScope returns a scope in which ids[i] is the table's column at positions[i].
func NewScope(table *remote.Table, ids []plan.ColumnID, positions []int) Scope {
	s := Scope{table, map[plan.ColumnID]remote.Column{}}
	for i, id := range ids {
		s.columns[id] = table.Columns[positions[i]]
	}
	return s
}

// Condition spells a condition of a scan. One that can fail stays here, since the
// database might try it on rows that an earlier one is meant to keep from it.
func (s Scope) Condition(e *plan.Expr) (sql string, ok bool) {
	if e.CanFail() {
		return "", false
	}
	return s.expr(e)
}

// Sought spells the conditions that a column is among the values of a parameter, which is an
// array of the given type, and that it has some one such value.
func (s Scope) Sought(id plan.ColumnID, t column.Type) (among, probe string, ok bool) {
	key := &plan.Expr{Op: plan.Ref, Column: id, Type: s.columns[id].Type}
	sides, ok := s.compared([]*plan.Expr{key, plan.Constant(t, column.Null)}, false)
	if !ok {
		return "", "", false
	}
	return sides[0] + " = ANY ($1::" + remote.TypeName(t.Bare()) + "[])", sides[0] + " = (SELECT " +
		sides[1] + ")", true
}

// expr gives SQL that binds as tightly as a name does.
func (s Scope) expr(e *plan.Expr) (string, bool) {
	t := e.Type
	if !column.OrdersByBytes(t.Collation) || t.Element().Kind > column.JSONB || !s.table.UTF8 && holdsText(t) {
		return "", false
	}
	switch e.Op {
	case plan.Const:
		return constant(e), true
	case plan.Ref:
		c := s.columns[e.Column]
		return c.Quoted, c.Same
	case plan.Call:
		return s.call(e)
	case plan.In:
		args, ok := s.compared(e.Args, false)
		if !ok {
			return "", false
		}
		return "(" + args[0] + " IN (" + strings.Join(args[1:], ", ") + "))", true
	case plan.NotDistinct:
		args, ok := s.compared(e.Args, false)
		return infix("IS NOT DISTINCT FROM", args), ok
	}
	args, ok := s.each(e.Args)
	switch {
	case !ok:
	case e.Op == plan.And:
		return infix("AND", args), true
	case e.Op == plan.Or:
		return infix("OR", args), true
	case e.Op == plan.Not:
		return "(NOT " + args[0] + ")", true
	case e.Op == plan.IsNull:
		return "(" + args[0] + " IS NULL)", true
	case e.Op == plan.Coalesce:
		return "coalesce(" + strings.Join(args, ", ") + ")", true
	case e.Op == plan.Case:
		return cases(args), true
	}
	return "", false
}

func (s Scope) each(exprs []*plan.Expr) (all []string, ok bool) {
	for _, e := range exprs {
		sql, ok := s.expr(e)
		if !ok {
			return nil, false
		}
		all = append(all, sql)
	}
	return all, true
}

func infix(operator string, args []string) string {
	return "(" + strings.Join(args, " "+operator+" ") + ")"
}

func cases(args []string) string {
	var sql strings.Builder
	for ; len(args) > 1; args = args[2:] {
		sql.WriteString(" WHEN " + args[0] + " THEN " + args[1])
	}
	return "CASE" + sql.String() + " ELSE " + args[0] + " END"
}

// compared spells operands that are compared with the first. Strings get the collation of
// bytes, unless their own gives the same answer, for it keeps the column's index from being used.
func (s Scope) compared(operands []*plan.Expr, ordered bool) ([]string, bool) {
	first := operands[0]
	args, ok := s.each(operands)
	if !ok || familyOf(first.Type) == 0 ||
		slices.ContainsFunc(operands, func(e *plan.Expr) bool { return familyOf(e.Type) != familyOf(first.Type) }) {
		return nil, false
	}
	varies := func(e *plan.Expr) bool { return e.Op != plan.Const }
	if first.Type.Kind.IsString() && (ordered || first.Op != plan.Ref || s.columns[first.Column].Loose ||
		slices.ContainsFunc(operands[1:], varies)) {
		args[0] = "(" + args[0] + ` COLLATE "C")`
	}
	return args, true
}

// familyOf returns one kind for all that compare with each other alike in both places, or 0.
func familyOf(t column.Type) column.Kind {
	switch k := t.Kind; {
	case t.IsArray(), k == column.JSON, k == column.JSONB:
		return 0
	case k.IsInteger():
		return column.Int8
	case k.IsFloat():
		return column.Float8
	case k == column.Varchar:
		return column.Text
	}
	return t.Kind
}

func holdsText(t column.Type) bool {
	k := t.Element().Kind
	return k.IsString() || k == column.Unknown || k == column.JSON || k == column.JSONB
}

// families is a set of the results of familyOf.
type families []column.Kind

func (f families) has(t column.Type) bool { return slices.Contains(f, familyOf(t)) }

var (
	numbers = families{column.Int8, column.Numeric, column.Float8}
	exact   = families{column.Int8, column.Numeric}
	texts   = families{column.Text}
	// zoneless are those whose arithmetic does not look at the time zone.
	zoneless = append(families{column.Date, column.Timestamp, column.Interval}, numbers...)
	moments  = append(families{column.TimestampTZ}, zoneless...)
)

// operators and functions say of what types each is the same.
var (
	operators = map[string]families{"+": zoneless, "-": zoneless, "*": numbers, "/": numbers, "%": exact, "||": texts}
	functions = map[string]families{
		"abs": numbers, "length": texts, "char_length": texts, "greatest": moments, "least": moments,
	}
)

func (s Scope) call(e *plan.Expr) (string, bool) {
	f := e.Func
	switch {
	case f.Collation != "":
		return "", false
	case f.IsCast():
		arg, ok := s.expr(e.Args[0])
		return arg + "::" + remote.TypeName(e.Type), ok && castsAlike(e.Args[0].Type, e.Type)
	case f.Comparison != 0:
		args, ok := s.compared(e.Args, f.Comparison != function.Equal && f.Comparison != function.NotEqual)
		return infix(f.Comparison.String(), args), ok
	case f.Name == "~~" || f.Name == "!~~":
		args, ok := s.compared(e.Args, false)
		return infix(f.Name, args), ok && texts.has(e.Args[0].Type)
	case operators[f.Name] != nil:
		args, ok := s.arguments(e, operators[f.Name])
		if len(args) == 1 {
			return "(" + f.Name + " " + args[0] + ")", ok
		}
		return infix(f.Name, args), ok
	case functions[f.Name] != nil:
		args, ok := s.arguments(e, functions[f.Name])
		return f.Name + "(" + strings.Join(args, ", ") + ")", ok
	}
	return "", false
}

// arguments widens numbers to their parameters' types, so that the same overload is chosen.
func (s Scope) arguments(call *plan.Expr, allowed families) ([]string, bool) {
	args, ok := s.each(call.Args)
	for i := 0; ok && i < len(args); i++ {
		given, wanted := call.Args[i].Type, call.Func.Parameter(i)
		ok = allowed.has(given)
		if numbers.has(wanted) && given.Kind != wanted.Kind {
			args[i] += "::" + remote.TypeName(wanted)
		}
	}
	return args, ok
}

func castsAlike(from, to column.Type) bool {
	days := families{column.Date, column.Timestamp}
	if texts.has(to) {
		return to.Length == 0 && families{column.Text, column.Char, column.Int8}.has(from)
	}
	return numbers.has(from) && numbers.has(to) || days.has(from) && days.has(to) ||
		from.Bare() == to.Bare() && moments.has(to)
}

func constant(e *plan.Expr) string {
	switch t := e.Type.Bare(); {
	case e.Value.Null:
		return "NULL::" + remote.TypeName(t)
	case t == column.Int4.Type() && e.Value.Word >= 0:
		return format.ValueText(t, e.Value)
	default:
		return format.Literal(format.ValueText(t, e.Value)) + "::" + remote.TypeName(t)
	}
}
