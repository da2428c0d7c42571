package plan

import (
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/function"
)

// Format writes e as SQL, for people to read.
func (e *Expr) Format(columns *Columns) string { return exprPrinter{columns.Name}.expr(e) }

type exprPrinter struct{ name func(ColumnID) string }

var operatorWords = map[string]string{"~~": "LIKE", "!~~": "NOT LIKE", "~~*": "ILIKE", "!~~*": "NOT ILIKE"}

func (p exprPrinter) expr(e *Expr) string {
	switch e.Op {
	case Const:
		return literal(e.Type, e.Value)
	case Ref:
		return p.name(e.Column)
	case Param:
		return e.Input.String()
	case Call:
		return p.call(e)
	case And:
		return format.Join(e.Args, " AND ", p.condition)
	case Or:
		return format.Join(e.Args, " OR ", p.condition)
	case Not:
		if e.Args[0].Op == IsNull {
			return p.operand(e.Args[0].Args[0]) + " IS NOT NULL"
		}
		return "NOT " + p.operand(e.Args[0])
	case IsNull:
		return p.operand(e.Args[0]) + " IS NULL"
	case NotDistinct:
		return format.Join(e.Args, " IS NOT DISTINCT FROM ", p.operand)
	case In:
		return p.operand(e.Args[0]) + " IN (" + format.Join(e.Args[1:], ", ", p.expr) + ")"
	case Case:
		return p.cases(e.Args)
	case Try:
		return "try(" + p.expr(e.Args[0]) + ")"
	case Coalesce:
		return "coalesce(" + format.Join(e.Args, ", ", p.expr) + ")"
	}
	return [...]string{"(subquery)", "EXISTS (subquery)", "ANY (subquery)"}[e.Subquery.Kind]
}

func (p exprPrinter) call(e *Expr) string {
	name := e.Func.Name
	switch {
	case e.Func.IsCast():
		return p.operand(e.Args[0]) + "::" + e.Type.String()
	case !function.IsOperator(name):
		return name + "(" + format.Join(e.Args, ", ", p.expr) + ")"
	case len(e.Args) == 1:
		return name + p.operand(e.Args[0])
	case operatorWords[name] != "":
		name = operatorWords[name]
	}
	return format.Join(e.Args, " "+name+" ", p.operand)
}

func (p exprPrinter) cases(args []*Expr) string {
	var b strings.Builder
	b.WriteString("CASE")
	for ; len(args) > 1; args = args[2:] {
		b.WriteString(" WHEN " + p.expr(args[0]) + " THEN " + p.expr(args[1]))
	}
	return b.String() + " ELSE " + p.expr(args[0]) + " END"
}

// condition writes an argument of AND or OR.
func (p exprPrinter) condition(e *Expr) string {
	if e.Op == And || e.Op == Or {
		return "(" + p.expr(e) + ")"
	}
	return p.expr(e)
}

// operand writes an argument of an operator.
func (p exprPrinter) operand(e *Expr) string {
	if len(e.Args) == 0 || e.Op == Case || e.Op == Coalesce || e.Op == Try ||
		e.Op == Call && !function.IsOperator(e.Func.Name) {
		return p.expr(e)
	}
	return "(" + p.expr(e) + ")"
}

func literal(t column.Type, v column.Value) string {
	switch {
	case v.Null:
		return "NULL"
	case t == column.Bool.Type() && v.Word != 0:
		return "true"
	case t == column.Bool.Type():
		return "false"
	}
	text := format.ValueText(t, v)
	if !t.IsArray() && (t.Kind.IsInteger() || t.Kind.IsFloat() || t.Kind == column.Numeric) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
