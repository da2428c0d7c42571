package join

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/exec/flow"
)

// bands is the index of a range lookup: the right rows in the order of their lower bounds.
type bands struct {
	lows []int64
	// reach[i] is the greatest upper bound up to row i, so no earlier row holds a greater value.
	reach []int64
}

// buildBands makes x list the rows whose bounds are not null. A bound that is nil is open.
func (x *index) buildBands(low, high *column.Vector) *bands {
	bounds := new(column.Batch)
	for _, v := range []*column.Vector{low, high} {
		if v != nil {
			bounds.Rows, bounds.Columns = v.Len(), append(bounds.Columns, v)
		}
	}
	b, reach := new(bands), int64(math.MinInt64)
	x.rows = make([]int32, 0, bounds.Rows)
	for _, row := range new(order.Sorter).Sort(bounds, []column.SortKey{{Column: 0}}) {
		from, hasFrom := bound(low, row, math.MinInt64)
		to, hasTo := bound(high, row, math.MaxInt64)
		if hasFrom && hasTo {
			reach = max(reach, to)
			x.rows, b.lows, b.reach = append(x.rows, row), append(b.lows, from), append(b.reach, reach)
		}
	}
	return b
}

func bound(v *column.Vector, row int32, open int64) (int64, bool) {
	if v == nil {
		return open, true
	}
	return v.Words[row], !v.IsNull(int(row))
}

// around returns the places outside which no band holds the value.
func (b *bands) around(value int64) (from, to int32) {
	if value > math.MinInt64 {
		from = int32(flow.CountUpTo(b.reach, value-1))
	}
	return from, int32(flow.CountUpTo(b.lows, value))
}
