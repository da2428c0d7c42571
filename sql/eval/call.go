package eval

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// call runs a kernel, and keeps the caller's side of function.Kernel's contract.
type call struct {
	kernel    function.Kernel
	seesNulls bool
	typ       column.Type
	operands  []operand
	args      []*column.Vector
	// memo is set if all operands but one are constants.
	memo *dictionaryMemo

	// nullsFail remembers that the kernel has failed on the words of null rows.
	nullsFail   bool
	union       nullUnion
	rows        []int32
	words       []int64
	nulls       []bool
	out, result column.Vector
}

type operand struct {
	constant      *term // or else
	slot          int
	flat, compact column.Vector
}

func (s *scope) newCall(f *function.Scalar, t column.Type, args []*term) *call {
	c := &call{
		kernel: f.Kernel, seesNulls: f.SeesNulls, typ: t,
		operands: make([]operand, len(args)), args: make([]*column.Vector, len(args)),
	}
	if f.NewKernel != nil {
		c.kernel = f.NewKernel()
	}
	variables, slot := 0, 0
	for i, arg := range args {
		if arg.op == plan.Const {
			c.operands[i].constant = arg
			continue
		}
		slot = s.compile(arg)
		c.operands[i].slot = slot
		variables++
	}
	if variables == 1 && !f.Volatile {
		c.memo = &dictionaryMemo{slot: slot}
	}
	return c
}

func (c *call) run(values []*column.Vector, n int) (*column.Vector, error) {
	if c.memo != nil {
		if result := c.memo.lookUp(c, values[c.memo.slot]); result != nil {
			return result, nil
		}
	}
	for i := range c.operands {
		if o := &c.operands[i]; o.constant == nil {
			c.args[i] = values[o.slot].Flat(&o.flat)
		}
	}
	return c.compute(n)
}

// compute runs the kernel once the arguments that are not constants have been set.
func (c *call) compute(n int) (*column.Vector, error) {
	var nulls []bool
	spans := false
	for i := range c.operands {
		if o := &c.operands[i]; o.constant != nil {
			c.args[i] = o.constant.view(&o.flat, n)
		}
		if !c.seesNulls {
			nulls, spans = c.union.add(nulls, c.args[i].Nulls), spans || c.args[i].Spans
		}
	}
	if nulls == nil {
		return &c.out, c.invoke(n)
	}
	if !spans && !c.nullsFail {
		if c.invoke(n) == nil {
			c.result.View(&c.out, 0, n)
			c.result.Nulls, c.result.Const = c.union.add(nulls, c.out.Nulls), false
			return &c.result, nil
		}
		c.nullsFail = true
	}
	return c.computeWithout(nulls)
}

func (c *call) invoke(n int) error {
	c.out.Reset(c.typ, n)
	return c.kernel(c.args, &c.out)
}

// computeWithout runs the kernel on the rows that are not null.
func (c *call) computeWithout(nulls []bool) (*column.Vector, error) {
	c.rows = column.Resize(c.rows, len(nulls))
	rows, count := c.rows, 0
	for i, null := range nulls {
		rows[count] = int32(i)
		count += int(simd.Bit(!null))
	}
	rows = rows[:count]
	switch count {
	case len(nulls):
		return &c.out, c.invoke(count)
	case 0:
		c.out.Fill(c.typ, column.Null, len(nulls))
		return &c.out, nil
	}
	for i, arg := range c.args {
		c.args[i] = &c.operands[i].compact
		c.args[i].Gather(arg, rows)
	}
	if err := c.invoke(count); err != nil {
		return nil, err
	}
	return c.spread(rows, nulls), nil
}

// spread moves the kernel's results to their rows, between the nulls.
func (c *call) spread(rows []int32, nulls []bool) *column.Vector {
	c.words = column.Resize(c.words, len(nulls))
	words := c.words
	clear(words)
	for i, w := range c.out.Words {
		words[rows[i]] = w
	}
	if c.out.Nulls != nil {
		c.nulls = append(c.nulls[:0], nulls...)
		nulls = c.nulls
		for i, null := range c.out.Nulls {
			nulls[rows[i]] = null
		}
	}
	c.result.View(&c.out, 0, 0)
	c.result.Words, c.result.Nulls, c.result.Const = words, nulls, false
	return &c.result
}
