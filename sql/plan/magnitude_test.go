package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

func TestDeclaredPrecisionRulesOutOverflow(t *testing.T) {
	apply := func(operator string, a, b *plan.Expr) *plan.Expr {
		f, err := function.ResolveScalar(operator, []column.Type{a.Type, b.Type})
		require.NoError(t, err)
		return plan.Apply(f, a, b)
	}
	declared := &plan.Expr{Op: plan.Ref, Column: 1, Type: column.Type{Kind: column.Numeric, Length: 15, Scale: 2}}
	undeclared := &plan.Expr{Op: plan.Ref, Column: 2, Type: column.Numeric.Type()}
	one := plan.Constant(column.Numeric.Type(), column.WordValue(1))

	assert.False(t, apply("*", declared, apply("-", one, declared)).CanFail())
	assert.True(t, apply("+", one, undeclared).CanFail())
	assert.True(t, apply("/", one, declared).CanFail())
}
