package bind

import (
	"runtime"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// valueFunctionName returns the keyword, such as current_date, in lower case.
func valueFunctionName(n *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.Op.String(), "SVFOP_"), "_N"))
}

// valueFunction binds one of SQL's keywords that stand for a value of the session.
func (s *scope) valueFunction(n *pg.SQLValueFunction) (*plan.Expr, error) {
	name := valueFunctionName(n)
	if kind, ok := clockKeywords[name]; ok {
		return s.transactionTime(column.Type{Kind: kind, Length: min(n.Typmod, column.MaxSecondDigits) + 1})
	}
	switch name {
	case "current_catalog":
		return nameConstant(s.ctx.Database), nil
	case "current_role", "user":
		return plan.Parameter(column.Name.Type(), plan.CurrentUser), nil
	default:
		return s.sessionFunction(name, nil, n.Location)
	}
}

// sessionFunction binds a function that is constant for one execution. It returns
// nil if the call is not of one.
func (s *scope) sessionFunction(name string, args []term, at int32) (*plan.Expr, error) {
	if e, err := s.clockFunction(name, args, at); e != nil || err != nil {
		return e, err
	}
	switch {
	case name == "pg_typeof" && len(args) == 1:
		return s.typeOf(args[0])
	case name == "pg_input_is_valid" && len(args) == 2:
		return s.inputIsValid(args[0], args[1])
	case len(args) > 0:
		return nil, nil
	}
	switch name {
	case "current_user":
		return plan.Parameter(column.Name.Type(), plan.CurrentUser), nil
	case "session_user":
		return plan.Parameter(column.Name.Type(), plan.SessionUser), nil
	case "current_database":
		return nameConstant(s.ctx.Database), nil
	case "current_schema":
		return plan.Parameter(column.Name.Type(), plan.CurrentSchema), nil
	case "version":
		return textConstant("PostgreSQL " + s.setting("server_version") + " on " + runtime.GOARCH + "-" + runtime.GOOS +
			", served by Tutti"), nil
	}
	return nil, nil
}

// setting is empty outside a session.
func (rs *Resolver) setting(name string) (value string) {
	if rs.ctx.Setting != nil {
		value, _ = rs.ctx.Setting(name)
	}
	return value
}

func (b *typer) typeOf(t term) (*plan.Expr, error) {
	typeOf := plan.Constant(column.RegType.Type(),
		column.Reference{OID: t.Type.OID(), Name: t.Type.Bare().String()}.Value())
	if t.Type.Element().Kind != column.Enum {
		return typeOf, nil
	}
	return b.completeReference(typeOf, t.at) // its name may need a schema
}

// inputIsValid binds pg_input_is_valid(text, type name).
func (s *scope) inputIsValid(text, name term) (*plan.Expr, error) {
	name.Expr = s.peek(name.Expr)
	if name.Op != plan.Const || name.Value.Null && name.param == 0 && !s.ctx.Describe {
		return nil, s.unsupported(name.at, "pg_input_is_valid with a type that is null or not constant")
	}
	args, err := s.passAll([]term{text, name}, []column.Type{textType})
	if err != nil || name.Value.Null {
		return nullOf(boolType), err
	}
	spelled, err := parseTypeName(name.Value.Bytes)
	if err != nil {
		return nil, s.locate(name.at, err)
	}
	spelled.Location = name.at
	t, err := s.TypeName(spelled)
	return s.call(function.InputIsValid, boolType, args[0], nullOf(t)), err
}
