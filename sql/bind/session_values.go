package bind

import (
	"runtime"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

func textConstant(s string) *plan.Expr { return plan.Constant(textType, column.TextValue(s)) }

// valueFunctionName returns the keyword, such as current_date, in lower case.
func valueFunctionName(n *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.Op.String(), "SVFOP_"), "_N"))
}

// valueFunction binds one of SQL's keywords that stand for a value of the session.
func (s *scope) valueFunction(n *pg.SQLValueFunction) (*plan.Expr, error) {
	name := valueFunctionName(n)
	if kind, ok := clockKeywords[name]; ok {
		return s.transactionTime(column.Type{Kind: kind, Length: min(n.Typmod, maxSecondDigits) + 1})
	}
	switch name {
	case "current_catalog":
		return textConstant(s.ctx.Database), nil
	case "current_role", "user":
		return textConstant(s.ctx.User), nil
	default:
		return s.sessionFunction(name, nil, n.Location)
	}
}

// sessionFunction computes a function that is constant for the statement. It returns
// nil if the call is not of one.
func (s *scope) sessionFunction(name string, args []term, at int32) (*plan.Expr, error) {
	if e, err := s.clockFunction(name, args, at); e != nil || err != nil {
		return e, err
	}
	switch {
	case name == "pg_typeof" && len(args) == 1:
		return textConstant(args[0].Type.Bare().String()), nil
	case name == "pg_input_is_valid" && len(args) == 2:
		return s.inputIsValid(args[0], args[1])
	case name == "current_setting" && (len(args) == 1 || len(args) == 2):
		return s.currentSetting(args)
	case len(args) > 0:
		return nil, nil
	}
	switch name {
	case "current_user":
		return textConstant(s.ctx.User), nil
	case "session_user":
		return textConstant(s.ctx.Access.RoleName(s.ctx.SessionRole)), nil
	case "current_database":
		return textConstant(s.ctx.Database), nil
	case "current_schema":
		if path := s.schemas(); len(path) > 0 {
			return textConstant(path[0]), nil
		}
		return plan.Constant(textType, column.Null), nil
	case "version":
		version, _ := s.setting("server_version")
		return textConstant("PostgreSQL " + version + " on " + runtime.GOARCH + "-" + runtime.GOOS + ", served by Tutti"), nil
	}
	return nil, nil
}

func (b *binder) setting(name string) (string, bool) {
	if b.ctx.Setting == nil {
		return "", false
	}
	return b.ctx.Setting(strings.ToLower(name))
}

// currentSetting computes current_setting(name [, missing_ok]).
func (s *scope) currentSetting(args []term) (*plan.Expr, error) {
	var values [2]column.Value
	for i, parameter := range []column.Type{textType, boolType}[:len(args)] {
		if !canCoerce(args[i].Type, parameter, function.Implicit) {
			return nil, nil
		}
		if !isConstant(args[i].Expr) {
			return nil, s.unsupported(args[i].at, "current_setting of a value that is not constant")
		}
		e, err := s.pass(args[i], parameter)
		if err == nil {
			e, err = fold(e)
		}
		if err != nil {
			return nil, err
		}
		values[i] = e.Value
	}
	name, missingOK := values[0], values[1]
	switch value, ok := s.setting(name.Bytes); {
	case name.Null || missingOK.Null || !ok && missingOK.Word != 0:
		return plan.Constant(textType, column.Null), nil
	case !ok:
		return nil, sqlerr.New(sqlerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name.Bytes)
	default:
		return textConstant(value), nil
	}
}
