package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// functionName returns the name that a call uses, and checks the call's form.
func (s *scope) functionName(n *pg.FuncCall) (string, error) {
	if n.FuncVariadic {
		return "", s.unsupported(n.Location, "VARIADIC")
	}
	name, err := s.builtinName(n.Funcname, n.Location)
	if function.WindowNamed(name) != 0 && !n.AggWithinGroup {
		return "", s.errorAt(n.Location, sqlerr.WrongObjectType, "window function %s requires an OVER clause", name)
	}
	if err != nil || function.IsAggregate(name) {
		return name, err
	}
	for _, f := range []feature{
		{n.AggStar, name + "(*)"}, {n.AggDistinct, "DISTINCT"}, {len(n.AggOrder) > 0, "ORDER BY"},
		{n.AggFilter != nil, "FILTER"},
		{n.AggWithinGroup, "WITHIN GROUP"}, {n.Over != nil, "OVER"},
	} {
		if f.used {
			return "", s.misusedFunction(name, f.name, n)
		}
	}
	return name, nil
}

// misusedFunction reports a clause that only an aggregate takes, unless the function is unknown.
func (s *scope) misusedFunction(name, clause string, n *pg.FuncCall) error {
	if !s.isGenerator(name) {
		if _, err := s.scalarCall(name, n); err != nil {
			return err
		}
	}
	return s.errorAt(n.Location, sqlerr.WrongObjectType, "%s specified, but %s is not an aggregate function",
		clause, name)
}

func (s *scope) funcCall(n *pg.FuncCall) (*plan.Expr, error) {
	if n.Over != nil {
		return s.windows().windowFunction(n)
	}
	name, err := s.functionName(n)
	switch {
	case err != nil:
		return nil, err
	case function.IsAggregate(name):
		return s.aggregates().aggregate(name, n)
	case s.isGenerator(name):
		return s.setInExpression(name, n)
	}
	return s.scalarCall(name, n)
}

func (s *scope) scalarCall(name string, n *pg.FuncCall) (*plan.Expr, error) {
	if e, err := s.sequenceCall(name, n); e != nil || err != nil {
		return e, err
	}
	if e, err := s.once(name, n); e != nil || err != nil {
		return e, err
	}
	args, err := s.arguments(name, n)
	if err != nil {
		return nil, err
	}
	if e, err := s.sessionFunction(name, args, n.Location); e != nil || err != nil {
		return e, err
	}
	if e, err := s.systemCall(name, n.Location, args); e != nil || err != nil {
		return e, err
	}
	// A type's name casts its one argument.
	kind, ok := column.KindNamed(name)
	if ok && len(args) == 1 && CanCoerce(args[0].Type, kind.Type(), function.Explicit) {
		return s.coerce(args[0], kind.Type(), function.Explicit)
	}
	return s.operator(name, n.Location, args...)
}

func (b *typer) undefinedCall(name string, args []term, at int32) error {
	types := format.Join(args, ", ", func(arg term) string { return arg.Type.Bare().String() })
	return b.errorAt(at, sqlerr.UndefinedFunction, "function %s(%s) does not exist", name, types).
		WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
}

// feature is something that a call may have.
type feature struct {
	used bool
	name string
}
