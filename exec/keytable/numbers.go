package keytable

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// numbersInRange is above smallDict, so that only the entries that occur are translated.
const numbersInRange = 8 * smallDict

// numberRange gives a dictionary to scaled numerics that lie close together, as the fields of dates do.
type numberRange struct {
	dict *column.Vector
	rows column.Vector
}

// coded returns a flat vector of words in coded form, or else as it is.
func (r *numberRange) coded(v *column.Vector) *column.Vector {
	low, high := simd.MinMax(v.Words)
	if low < math.MinInt64/2 || high > math.MaxInt64/2 || high-low >= numbersInRange {
		return v
	}
	if d := r.dict; d == nil || d.Scale != v.Scale || low < d.Words[0] || high >= d.Words[0]+numbersInRange {
		r.dict = new(column.Vector)
		r.dict.Reset(v.Type, numbersInRange)
		r.dict.SetScale(v.Scale)
		for i := range r.dict.Words {
			r.dict.Words[i] = low - (numbersInRange-1-(high-low))/2 + int64(i)
		}
	}
	r.rows.Reset(v.Type, v.Len())
	clear(r.rows.Words)
	simd.OrField(r.rows.Words, v.Words, r.dict.Words[0], 0)
	r.rows.Dict = r.dict
	return &r.rows
}
