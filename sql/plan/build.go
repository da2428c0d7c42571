package plan

import (
	"fmt"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
)

// Compare returns a op b, with the casts that the operator needs. The caller must
// know that the types can be compared.
func Compare(op function.Comparison, a, b *Expr) *Expr {
	f, err := function.ResolveScalar(op.String(), []column.Type{a.Type, b.Type})
	if err != nil {
		panic(fmt.Sprintf("comparing %s with %s: %v", a.Type, b.Type, err))
	}
	return Apply(f, Pass(a, f.Args[0]), Pass(b, f.Args[1]))
}

// Pass returns e in a form that a parameter of the given type takes.
func Pass(e *Expr, parameter column.Type) *Expr {
	if function.Passes(e.Type, parameter) {
		return e
	}
	return Cast(e, parameter)
}

// Cast returns e converted to a type. The caller must know that the cast exists.
func Cast(e *Expr, to column.Type) *Expr {
	if e.Type == to {
		return e
	}
	f, ok := function.FindCast(e.Type, to, function.Explicit)
	if !ok {
		panic(fmt.Sprintf("no cast from %s to %s", e.Type, to))
	}
	return &Expr{Op: Call, Type: to, Func: f, Args: []*Expr{e}}
}

// AndOf returns the conjunction of any number of conditions, and keeps the slice.
func AndOf(conditions ...*Expr) *Expr { return connect(And, conditions) }

// OrOf returns the disjunction of any number of conditions, and keeps the slice.
func OrOf(conditions ...*Expr) *Expr { return connect(Or, conditions) }

func connect(op Op, conditions []*Expr) *Expr {
	switch len(conditions) {
	case 0:
		return Boolean(op == And)
	case 1:
		return conditions[0]
	}
	return Predicate(op, conditions...)
}

// Constant returns a constant expression.
func Constant(t column.Type, v column.Value) *Expr { return &Expr{Op: Const, Type: t, Value: v} }

// Boolean returns the constant true or false.
func Boolean(b bool) *Expr { return Constant(column.Bool.Type(), column.BoolValue(b)) }

// Predicate returns a boolean expression of a form other than Call.
func Predicate(op Op, args ...*Expr) *Expr {
	return &Expr{Op: op, Type: column.Bool.Type(), Args: args}
}

// Apply returns a call of f that has f's result type.
func Apply(f *function.Scalar, args ...*Expr) *Expr {
	return &Expr{Op: Call, Type: f.Result, Func: f, Args: args}
}
