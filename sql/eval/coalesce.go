package eval

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/sql/plan"
)

// coalesce computes each argument for the rows that are still null.
type coalesce struct {
	typ      column.Type
	args     []branch
	left     []int32
	assembly assembly
	// fallback is set if the second argument is a constant word.
	fallback *column.Value
	filled   column.Vector
}

func (s *scope) newCoalesce(t *term) *coalesce {
	c := &coalesce{typ: t.typ, args: s.branches(t.args)}
	if len(t.args) > 1 && t.args[1].op == plan.Const && !t.args[1].value.Null && !t.args[1].value.Spans {
		c.fallback = &t.args[1].value
	}
	return c
}

// fill puts the fallback in place of v's nulls, if they have the same form.
func (c *coalesce) fill(v *column.Vector) bool {
	if v.Spans || v.Dict != nil || v.Scale != c.fallback.Scale {
		return false
	}
	c.filled.Reset(c.typ, v.Len())
	c.filled.SetScale(v.Scale)
	words, nulls, fallback := c.filled.Words, v.Nulls[:v.Len()], c.fallback.Word
	for i, w := range v.Words[:len(words)] {
		words[i] = w ^ (w^fallback)&-simd.Bit(nulls[i])
	}
	return true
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
		if len(c.left) == n && c.fallback != nil && c.fill(v) {
			return &c.filled, nil
		}
		c.assembly.add(v, c.left)
		left, count := c.left, 0
		for i, null := range v.Nulls {
			left[count] = left[i]
			count += int(simd.Bit(null))
		}
		c.left = left[:count]
		if count == 0 {
			break
		}
	}
	return c.assembly.finish(), nil
}
