package bind

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// inputIsValid binds pg_input_is_valid(text, type name).
func (s *scope) inputIsValid(text, name term) (*plan.Expr, error) {
	if name.Op != plan.Const || name.Value.Null && name.param == 0 && !s.ctx.Describe {
		return nil, s.unsupported(name.at, "pg_input_is_valid with a type that is null or not constant")
	}
	args, err := s.passAll([]term{text, name}, []column.Type{textType})
	if err != nil || name.Value.Null {
		return plan.Constant(boolType, column.Null), err
	}
	spelled, err := parseTypeName(name.Value.Bytes)
	if err != nil {
		return nil, s.locate(name.at, err)
	}
	spelled.Location = name.at
	t, _, err := s.typeName(spelled)
	return s.call(function.InputIsValid, boolType, args[0], plan.Constant(t, column.Null)), err
}
