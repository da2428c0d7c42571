package dynamic

import (
	"math"

	"github.com/tutti-sql/tutti/column"
)

// Cutoff is the first key of the last row that a top-N sort holds. Rows that sort
// after it can be dropped, by the sort or by a scan in the same player.
type Cutoff struct {
	Set bool
	Key column.Value
	column.Direction
}

// Range returns the words that do not sort after the key.
func (c *Cutoff) Range() (low, high int64) {
	if c.Descending {
		return c.Key.Word, math.MaxInt64
	}
	return math.MinInt64, c.Key.Word
}
