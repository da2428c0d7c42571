package eval

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/sql/plan"
)

// newCase picks one of three ways to compute CASE. In t's arguments, results
// stand at the odd positions and at the last.
func (s *scope) newCase(t *term) step {
	if labels := s.newLabels(t); labels != nil {
		return labels
	}
	guarded := slices.ContainsFunc(t.args[1:], func(arg *term) bool { return !s.harmless(arg) })
	if guarded || !t.typ.InWords() {
		return &choice{typ: t.typ, args: s.branches(t.args)}
	}
	b := &blend{typ: t.typ}
	for _, arg := range t.args {
		b.args = append(b.args, s.compile(arg))
	}
	return b
}

// choice is CASE in general: each condition is computed for the rows that are
// left, and each result for the rows that take it.
type choice struct {
	typ         column.Type
	args        []branch
	left, taken []int32
	truth       truth
	assembly    assembly
}

func (c *choice) run(values []*column.Vector, n int) (*column.Vector, error) {
	c.assembly.begin(c.typ, n)
	c.left = everyRow(c.left, n)
	for args := c.args; len(c.left) > 0; args = args[min(2, len(args)):] {
		result := args[0]
		if len(args) == 1 {
			c.taken, c.left = c.left, c.taken[:0]
		} else {
			condition, err := args[0].some(values, n, c.left)
			if err != nil {
				return nil, err
			}
			c.split(c.truth.of(condition))
			result = args[1]
		}
		if len(c.taken) == 0 {
			continue
		}
		v, err := result.some(values, n, c.taken)
		if err != nil {
			return nil, err
		}
		if len(c.taken) == n {
			return c.assembly.whole(v), nil
		}
		c.assembly.add(v, c.taken)
	}
	return c.assembly.finish(), nil
}

// split moves the rows that meet a condition from left to taken.
func (c *choice) split(meets []int64) {
	left, taken := c.left[:len(meets)], column.Resize(c.taken, len(meets))
	count := 0
	for i, r := range left {
		taken[count], left[i-count] = r, r
		count += int(meets[i])
	}
	c.left, c.taken = left[:len(left)-count], taken[:count]
}

// blend is CASE on words when every part can be computed for every row. It lays
// the results over each other from the last to the first, without a branch.
type blend struct {
	typ       column.Type
	args      []int
	truth     truth
	flat, out column.Vector
}

func (b *blend) run(values []*column.Vector, n int) (*column.Vector, error) {
	last := len(b.args) - 1
	otherwise := values[b.args[last]].Flat(&b.flat)
	b.out.Reset(b.typ, n)
	copy(b.out.Words, otherwise.Words)
	if otherwise.Nulls != nil {
		copy(b.out.EnsureNulls(), otherwise.Nulls)
	}
	for i := last - 2; i >= 0; i -= 2 {
		b.overlay(b.truth.of(values[b.args[i]]), values[b.args[i+1]].Flat(&b.flat))
	}
	return &b.out, nil
}

func (b *blend) overlay(meets []int64, result *column.Vector) {
	words, from := b.out.Words[:len(meets)], result.Words[:len(meets)]
	for i, m := range meets {
		words[i] ^= (words[i] ^ from[i]) & -m
	}
	if result.Nulls == nil {
		nulls := b.out.Nulls
		for i, null := range nulls {
			nulls[i] = simd.Bit(null)&^meets[i] != 0
		}
		return
	}
	nulls := b.out.EnsureNulls()
	for i, m := range meets {
		nulls[i] = simd.Bit(nulls[i])&^m|simd.Bit(result.Nulls[i])&m != 0
	}
}

// labels is CASE whose results are all constant strings. It chooses among their
// codes, so that later steps work on a dictionary.
type labels struct {
	codes int
	dict  *column.Vector
	out   column.Vector
}

// newLabels returns nil if t is not of that shape.
func (s *scope) newLabels(t *term) *labels {
	if !t.typ.Kind.IsString() {
		return nil
	}
	codeType := column.Int4.Type()
	var entries []column.Value
	codes := map[column.Value]column.Value{column.Null: column.Null}
	args := slices.Clone(t.args)
	for i, arg := range args {
		if i%2 == 0 && i < len(args)-1 {
			continue
		}
		if arg.op != plan.Const {
			return nil
		}
		if _, ok := codes[arg.value]; !ok {
			codes[arg.value] = column.WordValue(int64(len(entries)))
			entries = append(entries, arg.value)
		}
		args[i] = s.terms.constant(codeType, codes[arg.value])
	}
	if len(entries) == 0 {
		return nil
	}
	coded := s.terms.intern(form{op: plan.Case, typ: codeType}, args...)
	return &labels{codes: s.compile(coded), dict: column.VectorOf(t.typ, entries...)}
}

func (l *labels) run(values []*column.Vector, _ int) (*column.Vector, error) {
	codes := values[l.codes] // its null rows come from null constants, whose word is 0
	l.out.View(l.dict, 0, 0)
	l.out.Words, l.out.Nulls, l.out.Dict, l.out.Data = codes.Words, codes.Nulls, l.dict, nil
	return &l.out, nil
}
