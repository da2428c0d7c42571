package bind

import (
	"time"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// execution reads a statement's inputs from the context that it is bound in.
type execution struct {
	ctx *Context
	// began is the value of statement_timestamp, once it has been asked for.
	began time.Time
	// schemas returns those of the search path that exist.
	schemas func() []string
}

// Value implements plan.Execution. A statement that is only described has nulls for parameters.
func (x *execution) Value(in plan.Input) column.Value {
	switch in {
	case plan.TransactionStart:
		return column.WordValue(x.ctx.Style.Instant())
	case plan.StatementStart:
		if x.began.IsZero() {
			x.began = time.Now()
		}
		return column.WordValue(datetime.FromTime(x.began))
	case plan.CurrentUser:
		return column.TextValue(x.ctx.User)
	case plan.SessionUser:
		return column.TextValue(x.ctx.Access.RoleName(x.ctx.SessionRole))
	case plan.CurrentSchema:
		if path := x.schemas(); len(path) > 0 {
			return column.TextValue(path[0])
		}
		return column.Null
	}
	if x.ctx.Describe {
		return column.Null
	}
	return x.ctx.ParamValues[in-1]
}

// peek returns e with the present values of its inputs, where the plan's shape depends on
// them. The plan then holds only for executions that have those values.
func (b *typer) peek(e *plan.Expr) *plan.Expr {
	return e.Rewrite(func(part *plan.Expr) *plan.Expr {
		if part.Op == plan.Param {
			return b.assumptions.Peek(part, b.execution)
		}
		return part
	})
}

// evaluate computes an expression that reads no row.
func (b *typer) evaluate(e *plan.Expr) (column.Value, error) { return eval.Constant(b.peek(e)) }

// fold is evaluate for a caller that wants an expression.
func (b *typer) fold(e *plan.Expr) (*plan.Expr, error) {
	if e.Op == plan.Const {
		return e, nil
	}
	v, err := b.evaluate(e)
	return plan.Constant(e.Type, v), err
}

// isFixed reports whether e is a constant or an input.
func isFixed(e *plan.Expr) bool { return e.Op == plan.Const || e.Op == plan.Param }
