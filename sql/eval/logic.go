package eval

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

var negation = function.Scalar{Kernel: func(args []*column.Vector, out *column.Vector) error {
	words := out.Words[:args[0].Len()]
	for i, w := range args[0].Words {
		words[i] = w ^ 1
	}
	return nil
}}

// connective is AND or OR. A row is decided once an argument is false under AND or
// true under OR. A row that stays undecided is null if any argument was.
type connective struct {
	// neutral is the word that decides nothing.
	neutral int64
	// eager arguments are computed for all rows, guarded ones for those still undecided.
	eager   []int
	guarded []branch

	rows      []int32
	flat, out column.Vector
}

func (s *scope) newConnective(t *term) *connective {
	c := &connective{neutral: simd.Bit(t.op == plan.And)}
	for i, arg := range t.args {
		if i == 0 || s.harmless(arg) {
			c.eager = append(c.eager, s.compile(arg))
		} else {
			c.guarded = append(c.guarded, newBranch(s.terms, s, arg))
		}
	}
	return c
}

func (c *connective) run(values []*column.Vector, n int) (*column.Vector, error) {
	c.out.Reset(column.Bool.Type(), n)
	decided, neutral := c.out.Words, c.neutral
	clear(decided)
	for _, slot := range c.eager {
		c.addAll(values[slot].Flat(&c.flat))
	}
	for _, arg := range c.guarded {
		rows := c.undecided()
		if len(rows) == 0 {
			break
		}
		v, err := arg.some(values, n, rows)
		if err != nil {
			return nil, err
		}
		c.addSome(v.Flat(&c.flat), rows)
	}
	nulls := c.out.Nulls
	for i, null := range nulls {
		nulls[i] = simd.Bit(null)&^decided[i] != 0
	}
	if neutral != 0 {
		for i := range decided {
			decided[i] ^= neutral
		}
	}
	return &c.out, nil
}

func (c *connective) addAll(v *column.Vector) {
	simd.OrFlipped(c.out.Words, v.Words, v.Nulls, c.neutral)
	if v.Nulls != nil {
		unknown := c.out.EnsureNulls()
		simd.OrFlags(unknown, unknown, v.Nulls)
	}
}

func (c *connective) addSome(v *column.Vector, rows []int32) {
	decided := c.out.Words
	for i, w := range v.Words {
		decided[rows[i]] = w ^ c.neutral
	}
	for i, null := range v.Nulls {
		if null {
			c.out.SetNull(int(rows[i])) // which also makes it undecided again
		}
	}
}

func (c *connective) undecided() []int32 {
	c.rows = column.Resize(c.rows, c.out.Len())
	rows, n := c.rows, 0
	for i, decided := range c.out.Words {
		rows[n] = int32(i)
		n += int(decided ^ 1)
	}
	return rows[:n]
}

type isNull struct {
	arg int
	out column.Vector
}

func (t *isNull) run(values []*column.Vector, n int) (*column.Vector, error) {
	t.out.Reset(column.Bool.Type(), n)
	words := t.out.Words
	clear(words)
	for i, null := range values[t.arg].Nulls {
		words[i] = simd.Bit(null)
	}
	return &t.out, nil
}

// notDistinct is "=" for which null is a value like any other.
type notDistinct struct {
	left, right, equal int
	truth              truth
	out                column.Vector
}

func (s *scope) newNotDistinct(t *term) step {
	equal, err := s.terms.equality(t.args[0], t.args[1])
	if err != nil {
		return failure{err}
	}
	return &notDistinct{left: s.compile(t.args[0]), right: s.compile(t.args[1]), equal: s.compile(equal)}
}

func (d *notDistinct) run(values []*column.Vector, n int) (*column.Vector, error) {
	d.out.Reset(column.Bool.Type(), n)
	words := d.out.Words
	copy(words, d.truth.of(values[d.equal]))
	if left, right := values[d.left].Nulls, values[d.right].Nulls; left != nil && right != nil {
		for i := range words {
			words[i] |= simd.Bit(left[i]) & simd.Bit(right[i])
		}
	}
	return &d.out, nil
}
