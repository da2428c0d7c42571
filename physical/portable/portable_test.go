package portable

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

func carried[T any](t *testing.T, value T) T {
	data, err := Marshal(&value)
	require.NoError(t, err)
	again, err := Unmarshal[T](data)
	require.NoError(t, err)
	return *again
}

func TestValuesArriveAsTheyAre(t *testing.T) {
	type sample struct {
		None, Empty []int
		Bytes       []byte
		Text        string
		Quote       *string
		Numbers     map[uint64]float64
	}
	sent := sample{
		Empty: []int{}, Bytes: []byte{0}, Text: "\xff\x00", Quote: new(""),
		Numbers: map[uint64]float64{math.MaxUint64: math.Inf(-1)},
	}
	assert.Equal(t, sent, carried(t, sent))
}

func TestSharedExpressionsStayShared(t *testing.T) {
	e := plan.Boolean(true)
	for range 200 {
		e = plan.Predicate(plan.And, e, e)
	}
	e = carried(t, e)
	assert.True(t, e.Args[0] == e.Args[1])
}

func TestBuiltInFunctionsTravelUnlessVolatile(t *testing.T) {
	for _, s := range function.Scalars() {
		filter := &physical.Filter{Conditions: []*plan.Expr{plan.Apply(s)}}
		if assert.Equal(t, !s.Volatile, CanTravel(&physical.Stage{Spec: filter}), s.Signature()) && !s.Volatile {
			assert.Same(t, s, carried(t, s))
		}
	}
	for _, a := range function.Aggregates() {
		assert.Same(t, a, carried(t, a))
	}
}

func TestWhatCannotTravel(t *testing.T) {
	upper, err := function.ResolveScalar("upper", []column.Type{column.Text.Type()})
	require.NoError(t, err)
	changed := *upper.In(nil)
	assert.False(t, CanTravel(&physical.Stage{Spec: &physical.Filter{Conditions: []*plan.Expr{plan.Apply(&changed)}}}),
		"a copy may have another kernel")
	assert.False(t, CanTravel(&physical.Stage{Spec: &physical.Export{}}))
}
