package stage

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
)

// cutoff moves a dynamic.Cutoff, and drops rows by it before they are copied.
type cutoff struct {
	*dynamic.Cutoff
	last, scratch column.Vector
	rows, tied    []int32
	// keys has all of the last row's.
	keys []column.Value
}

func (c *cutoff) moveTo(b *column.Batch, keys []column.SortKey, row int) {
	c.keys = c.keys[:0]
	for _, by := range keys {
		c.last.View(b.Columns[by.Column], row, row+1)
		c.keys = append(c.keys, column.Key(&c.last, &c.scratch).Value(0))
	}
	c.Key, c.Set = c.keys[0], !c.keys[0].Null
}

// survivors returns the rows that may come no later than the last one, in their order.
func (c *cutoff) survivors(b *column.Batch, keys []column.SortKey) []int32 {
	const fewSurvive = 16
	rows := c.byFirstKey(b, keys[0])
	if len(keys) == 1 || fewSurvive*len(rows) < b.Rows {
		return rows
	}
	c.tied, rows = append(c.tied[:0], rows...), rows[:0]
	for k := 0; k < len(keys) && len(c.tied) > 0; k++ {
		c.last.Gather(b.Columns[keys[k].Column], c.tied)
		key, tied := column.Key(&c.last, &c.scratch), c.tied[:0]
		for i, row := range c.tied {
			if order := compareWith(key, i, &c.keys[k], keys[k].Direction); order < 0 {
				rows = append(rows, row)
			} else if order == 0 {
				tied = append(tied, row)
			}
		}
		c.tied = tied
	}
	rows = append(rows, c.tied...)
	slices.Sort(rows)
	return rows
}

// compareWith orders a row of keys against one key.
func compareWith(keys *column.Vector, row int, other *column.Value, d column.Direction) int64 {
	if null := keys.IsNull(row); null || other.Null {
		return (simd.Bit(null) - simd.Bit(other.Null)) * (1 - 2*simd.Bit(d.NullsFirst))
	}
	order := simd.Bit(keys.Words[row] > other.Word) - simd.Bit(keys.Words[row] < other.Word)
	if keys.Spans {
		order = int64(strings.Compare(keys.Text(row), other.Bytes))
	}
	return order * (1 - 2*simd.Bit(d.Descending))
}

func (c *cutoff) byFirstKey(b *column.Batch, by column.SortKey) []int32 {
	key, n := column.Key(b.Columns[by.Column], &c.scratch), 0
	c.rows = column.Resize(c.rows, b.Rows)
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
