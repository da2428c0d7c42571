package dynamic

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
)

var bigint = column.Int8.Type()

func vector(words ...int64) *column.Vector {
	v := new(column.Vector)
	v.Reset(bigint, len(words))
	copy(v.Words, words)
	return v
}

func TestRowFilterKeepsEveryKey(t *testing.T) {
	for name, keys := range map[string][]int64{"bitmap": {3, 5, 70}, "Bloom": {math.MinInt64, 5, 70, math.MaxInt64}} {
		for _, withNull := range []bool{false, true} {
			set := new(KeySet)
			set.Fill(vector(keys...), 1)
			_, exact := set.Bits()
			require.Equal(t, name == "bitmap", exact)
			filters := &Filters{Keys: []KeyFilter{{Column: 1, Keys: func() (*KeySet, error) { return set, nil }}}}
			require.NoError(t, filters.Refresh())

			words := append([]int64{5}, keys...)
			for w := range int64(100) {
				words = append(words, 1000+w)
			}
			rows, want := vector(words...), words[:1+len(keys)]
			if withNull {
				rows.SetNull(0)
				want = keys
			}
			kept := NewRowFilter(filters, []plan.ColumnID{1}, []column.Type{bigint}).
				Apply(&column.Batch{Rows: len(words), Columns: []*column.Vector{rows}})
			assert.Equal(t, want, kept.Columns[0].Words[:len(want)], name)
			assert.Less(t, kept.Rows, len(want)+10, name)
		}
	}
}

func TestCutoffSparesNullsThatSortFirst(t *testing.T) {
	cutoff := &Cutoff{
		Set: true, Key: column.WordValue(50), Direction: column.Direction{Descending: true, NullsFirst: true},
	}
	filters := &Filters{Cutoff: cutoff, CutoffColumn: 1}
	for r, want := range map[Range]bool{{1, 49, true}: true, {1, 50, true}: false, {1, 49, false}: false} {
		assert.Equal(t, want, filters.Excludes(func(plan.ColumnID) (Range, bool) { return r, true }), r)
	}

	rows := vector(1, 2, 3, 4, 5, 6, 7, 8, 49, 50)
	rows.SetNull(0)
	kept := NewRowFilter(filters, []plan.ColumnID{1}, []column.Type{bigint}).
		Apply(&column.Batch{Rows: rows.Len(), Columns: []*column.Vector{rows}})
	require.Equal(t, 2, kept.Rows)
	assert.True(t, kept.Columns[0].IsNull(0))
	assert.EqualValues(t, 50, kept.Columns[0].Words[1])
}
