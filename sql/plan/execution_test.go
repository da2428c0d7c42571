package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

type parameters []int64

func (p parameters) Value(in Input) column.Value { return column.WordValue(p[in-1]) }

func TestAssumptions(t *testing.T) {
	table := func(nulls int64, sorted bool) *catalog.Table {
		table := &catalog.Table{Columns: make([]catalog.Column, 1)}
		table.Contents.Stats, table.Contents.Sorted = make([]catalog.Stats, 1), sorted
		table.Contents.Stats[0].Nulls = nulls
		return table
	}
	var a Assumptions
	a.Trust(table(0, true), []int{0})
	assert.Equal(t, column.WordValue(8), a.Peek(Parameter(column.Int8.Type(), 2), parameters{7, 8}).Value)

	holds := func(x parameters, table *catalog.Table) bool {
		return a.Hold(x, func(catalog.ID) *catalog.Table { return table })
	}
	assert.True(t, holds(parameters{9, 8}, table(0, true)), "only the second parameter was looked at")
	assert.False(t, holds(parameters{7, 9}, table(0, true)))
	assert.False(t, holds(parameters{7, 8}, table(1, true)))
	assert.False(t, holds(parameters{7, 8}, table(0, false)))
	assert.False(t, holds(parameters{7, 8}, nil))
}
