package stage

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/exec/flow"
)

// cutoff moves a flow.Cutoff, and drops rows by it before they are copied.
type cutoff struct {
	*flow.Cutoff
	last, scratch column.Vector
	rows          []int32
}

func (c *cutoff) moveTo(v *column.Vector, row int) {
	c.last.View(v, row, row+1)
	c.Key = column.Key(&c.last, &c.scratch).Value(0)
	c.Set = !c.Key.Null
}

func (c *cutoff) survivors(b *column.Batch, by column.SortKey) []int32 {
	key, n := column.Key(b.Columns[by.Column], &c.scratch), 0
	c.rows = flow.Resize(c.rows, b.Rows)
	flip := -simd.Bit(by.Descending) // inverting the bits reverses the order
	for i, w := range key.Words {
		c.rows[n] = int32(i)
		switch {
		case key.IsNull(i):
			n += int(simd.Bit(by.NullsFirst))
		case !key.Spans:
			n += int(simd.Bit(w^flip <= c.Key.Word^flip))
		case by.Descending:
			n += int(simd.Bit(key.Text(i) >= c.Key.Bytes))
		default:
			n += int(simd.Bit(key.Text(i) <= c.Key.Bytes))
		}
	}
	return c.rows[:n]
}
