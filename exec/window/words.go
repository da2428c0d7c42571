package window

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// quickWays returns the summarizers that take constant time for a frame, if the
// aggregate has any. They need the block in memory, and its values in words.
func quickWays(args *operands, summary function.Summary, result column.Type, frame plan.Frame) []summarizer {
	base := counter{operands: args, result: result}
	if summary == function.Count {
		return []summarizer{&base}
	}
	if len(args.types) != 1 || args.types[0].IsArray() {
		return nil
	}
	arg := args.types[0]
	ordinal := arg.IsOrdinal() || arg.Kind == column.Numeric
	switch {
	case summary == function.Sum && ordinal:
		return []summarizer{&prefixSums{counter: base}}
	case frame.Exclude != plan.ExcludeNone:
	case summary == function.Sum && result.Kind == column.Float8:
		return []summarizer{
			&twoStacks[float64]{
				counter: base, fold: adding, empty: math.Copysign(0, -1), view: (*column.Vector).Floats,
			},
		}
	case summary == function.Least && ordinal:
		return []summarizer{&twoStacks[int64]{counter: base, fold: least, empty: math.MaxInt64, view: wordsOf}}
	case summary == function.Greatest && ordinal:
		return []summarizer{&twoStacks[int64]{counter: base, fold: greatest, empty: math.MinInt64, view: wordsOf}}
	}
	return nil
}

func wordsOf(v *column.Vector) []int64 { return v.Words }

// counter counts the rows of a frame that pass the filter and whose argument is not null.
type counter struct {
	*operands
	result column.Type
	arg    *column.Vector
	// counts has how many such rows come before each row. It is empty if all are such.
	counts []int32
}

func (c *counter) open() (bool, error) {
	c.counts = c.counts[:0]
	if c.filter < 0 && len(c.types) == 0 {
		return true, nil
	}
	if c.block.spilled() {
		return false, nil
	}
	held := c.block.held
	c.arg = new(column.Vector)
	if len(c.types) > 0 {
		c.arg = c.args.Pick(held).Columns[0]
	}
	if c.filter < 0 && c.arg.Nulls == nil {
		return true, nil
	}
	c.counts = column.Resize(c.counts, held.Rows+1)
	c.counts[0] = 0
	for i := range held.Rows {
		counts := !c.arg.IsNull(i)
		if c.filter >= 0 {
			counts = counts && held.Columns[c.filter].Words[i] != 0 && !held.Columns[c.filter].IsNull(i)
		}
		c.counts[i+1] = c.counts[i] + int32(simd.Bit(counts))
	}
	return true, nil
}

func (c *counter) skips(row int) bool { return len(c.counts) > 0 && c.counts[row] == c.counts[row+1] }

func (c *counter) summarize(parts []spans, out *column.Vector) error {
	out.Reset(c.result, len(parts[0].lo))
	clear(out.Words)
	for _, part := range parts {
		if len(c.counts) > 0 {
			addDifferences(out.Words, c.counts, part)
			continue
		}
		for i, lo := range part.lo {
			out.Words[i] += int64(part.hi[i] - lo)
		}
	}
	return nil
}

// start resets out to zeros at the argument's scale, and to null for frames without values.
func (c *counter) start(parts []spans, out *column.Vector) error {
	err := c.summarize(parts, out)
	out.SetScale(c.arg.Scale)
	for i, count := range out.Words {
		if count == 0 {
			out.SetNull(i)
		}
	}
	clear(out.Words)
	return err
}

func addDifferences[T int32 | int64](dst []int64, totals []T, s spans) {
	for i, lo := range s.lo {
		dst[i] += int64(totals[s.hi[i]] - totals[lo])
	}
}

// prefixSums finds an exact sum as the difference of two running totals.
type prefixSums struct {
	counter
	totals []int64
}

func (p *prefixSums) open() (bool, error) {
	if ok, err := p.counter.open(); !ok || p.arg.Spans {
		return false, err
	}
	const wordLimit = 1e18 - 1 // what a numeric in a word may reach
	lowest, highest := simd.MinMax(p.arg.Words)
	if highest > wordLimit/int64(p.arg.Len()) || lowest < -wordLimit/int64(p.arg.Len()) {
		return false, nil
	}
	p.totals = column.Resize(p.totals, p.arg.Len()+1)
	total := int64(0)
	for i, w := range p.arg.Words {
		p.totals[i] = total
		if !p.skips(i) {
			total += w
		}
	}
	p.totals[p.arg.Len()] = total
	return true, nil
}

func (p *prefixSums) summarize(parts []spans, out *column.Vector) error {
	err := p.start(parts, out)
	for _, part := range parts {
		addDifferences(out.Words, p.totals, part)
	}
	return err
}

type folding uint8

const (
	least folding = iota
	greatest
	adding
)

func fold[T int64 | float64](f folding, a, b T) T {
	switch f {
	case least:
		return min(a, b)
	case greatest:
		return max(a, b)
	}
	return a + b
}

// twoStacks folds frames that slide forward. It splits a frame at a middle row, and
// keeps the fold of each suffix of the rows before, and of all the rows after. When the
// frame's start passes the middle, the middle moves to its end.
type twoStacks[T int64 | float64] struct {
	counter
	fold  folding
	empty T
	view  func(*column.Vector) []T

	values, suffixes   []T
	after              T
	first, middle, end int32
}

func (s *twoStacks[T]) open() (bool, error) {
	if ok, err := s.counter.open(); !ok || s.arg.Spans {
		return false, err
	}
	const neverOverflows = math.MaxFloat64 / math.MaxInt32
	s.values = append(s.values[:0], s.view(s.arg)...)
	for i, v := range s.values {
		if s.skips(i) {
			s.values[i] = s.empty
		} else if s.fold == adding && math.Abs(float64(v)) > neverOverflows {
			return false, nil
		}
	}
	s.after, s.first, s.middle, s.end = s.empty, 0, 0, 0
	return true, nil
}

func (s *twoStacks[T]) summarize(parts []spans, out *column.Vector) error {
	err := s.start(parts, out)
	results := s.view(out)
	for i, lo := range parts[0].lo {
		hi := parts[0].hi[i]
		if lo >= s.end {
			s.after, s.first, s.middle, s.end = s.empty, lo, lo, lo
		} else if lo > s.middle || lo < s.first || hi < s.end {
			s.flip(lo, hi)
		}
		for ; s.end < hi; s.end++ {
			s.after = fold(s.fold, s.after, s.values[s.end])
		}
		results[i] = s.after
		if lo < s.middle {
			results[i] = fold(s.fold, s.suffixes[lo-s.first], s.after)
		}
	}
	return err
}

func (s *twoStacks[T]) flip(lo, hi int32) {
	s.suffixes = column.Resize(s.suffixes, int(hi-lo))
	suffix := s.empty
	for row := hi - 1; row >= lo; row-- {
		suffix = fold(s.fold, s.values[row], suffix)
		s.suffixes[row-lo] = suffix
	}
	s.after, s.first, s.middle, s.end = s.empty, lo, hi, hi
}
