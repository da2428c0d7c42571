package eval

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// coalesce computes each argument for the rows that are still null.
type coalesce struct {
	typ      column.Type
	args     []branch
	left     []int32
	assembly assembly
}

func (c *coalesce) run(values []*column.Vector, n int) (*column.Vector, error) {
	c.assembly.begin(c.typ, n)
	c.left = everyRow(c.left, n)
	for _, arg := range c.args {
		v, err := arg.some(values, n, c.left)
		if err != nil {
			return nil, err
		}
		if len(c.left) == n && v.Nulls == nil {
			return c.assembly.whole(v), nil
		}
		c.assembly.add(v, c.left)
		left, count := c.left, 0
		for i, null := range v.Nulls {
			left[count] = left[i]
			count += int(simd.Bit(null))
		}
		if c.left = left[:count]; count == 0 {
			break
		}
	}
	return c.assembly.finish(), nil
}
