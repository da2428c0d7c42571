package bind

import (
	"math"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

func (b *typer) literal(n *pg.A_Const) (*plan.Expr, error) {
	switch v := n.Val.(type) {
	case nil:
		return nullOf(untyped), nil
	case *pg.A_Const_Sval:
		return plan.Constant(untyped, column.TextValue(v.Sval.GetSval())), nil
	case *pg.A_Const_Boolval:
		return plan.Boolean(v.Boolval.GetBoolval()), nil
	case *pg.A_Const_Ival:
		return integerConstant(int(v.Ival.GetIval())), nil
	case *pg.A_Const_Fval:
		return b.number(v.Fval.GetFval(), n.Location)
	}
	return nil, b.unsupported(n.Location, "a bit string")
}

// number gives a numeric literal the first of integer, bigint and numeric that holds it.
func (b *typer) number(text string, at int32) (*plan.Expr, error) {
	if !strings.Contains(text, ".") {
		if v, err := format.ParseValue(bigintType, text); err == nil {
			if math.MinInt32 <= v.Word && v.Word <= math.MaxInt32 {
				return plan.Constant(integerType, v), nil
			}
			return plan.Constant(bigintType, v), nil
		}
	}
	return b.parseLiteral(text, column.Numeric.Type(), at)
}

func (b *typer) parseLiteral(text string, t column.Type, at int32) (*plan.Expr, error) {
	v, err := format.ParseValueIn(t, b.ctx.Style, b.storedLiteral(text, t))
	if err != nil {
		return nil, b.locate(at, err)
	}
	e, err := b.completeReference(plan.Constant(t, v), at)
	if err == nil {
		b.noteConstant(at, text, t, e.Value)
	}
	return e, err
}

// parameter binds $n. Its type may still be unknown if the statement is only described.
func (s *scope) parameter(n *pg.ParamRef) (term, error) {
	if s.function != nil {
		return s.function.parameter(n)
	}
	ctx, number := s.ctx, int(n.Number)
	known := len(ctx.ParamValues)
	if ctx.Describe {
		known = maxParameters
	}
	if number < 1 || number > known || s.resolution != nil || s.block.clause == inDefault {
		return term{}, s.errorAt(n.Location, sqlerr.UndefinedParameter, "there is no parameter $%d", number)
	}
	if missing := number - len(ctx.ParamTypes); missing > 0 {
		ctx.ParamTypes = append(ctx.ParamTypes, make([]column.Type, missing)...)
	}
	t := term{Expr: plan.Parameter(s.paramType(n.Number), plan.Input(number)), at: n.Location}
	if t.Type == untyped {
		t.Expr = s.peek(t.Expr)
		if ctx.Describe {
			t.param = n.Number
		}
	}
	var err error
	t.Expr, err = s.completeReference(t.Expr, t.at)
	return t, err
}

func (b *typer) paramType(number int32) column.Type { return b.ctx.ParamTypes[number-1] }
