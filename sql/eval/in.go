package eval

import (
	"bytes"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// maxBitmapRange is the widest range of words that is held as a bitmap: 32 KiB.
const maxBitmapRange = 1 << 18

// newIn compiles IN as a call that probes a set of keys. A list whose keys cannot
// be compared with the operand's becomes an OR of equalities.
func (s *scope) newIn(t *term) step {
	operand, list := t.args[0], t.args[1:]
	if set, ok := newKeySet(operand.typ, list); ok {
		return s.newCall(&function.Scalar{Kernel: set.probe}, t.typ, t.args[:1])
	}
	s.compile(operand)
	tests := make([]*term, len(list))
	for i, item := range list {
		var err error
		if tests[i], err = s.terms.equality(operand, item); err != nil {
			return failure{err}
		}
	}
	return alias(s.compile(s.terms.intern(form{op: plan.Or, typ: t.typ}, tests...)))
}

// keySet holds the keys of an IN list, in a bitmap or else in an open hash table.
type keySet struct {
	hasNull bool
	words   []int64
	spans   [][]byte

	bitmap []uint64
	base   int64
	// table holds positions in words or spans, plus one. A hash's top bits index it.
	table []int32
	shift int

	scratch column.Vector
}

func newKeySet(t column.Type, list []*term) (*keySet, bool) {
	set := new(keySet)
	for _, item := range list {
		if item.op != plan.Const || !set.add(t, item) {
			return nil, false
		}
	}
	least, greatest := simd.MinMax(set.words)
	if width := uint64(greatest - least); len(set.words) > 0 && width < maxBitmapRange {
		set.bitmap, set.base = make([]uint64, width/64+1), least
		for _, w := range set.words {
			set.bitmap[(w-least)/64] |= 1 << ((w - least) % 64)
		}
	} else {
		set.buildTable()
	}
	return set, true
}

// add takes in the key that item would have as a value of type t, if it can tell.
func (s *keySet) add(t column.Type, item *term) bool {
	if item.value.Null {
		s.hasNull = true
		return true
	}
	if t.IsOrdinal() {
		word, exact, ok := column.OrdinalBounds(t, item.typ, item.value)
		if ok && exact {
			s.words = append(s.words, word)
		}
		return ok
	}
	if !column.SameKeys(t.Bare(), item.typ.Bare()) {
		return false
	}
	key := column.EqualityKey(column.VectorOf(item.typ.Bare(), item.value), new(column.Vector))
	if key.Spans {
		s.spans = append(s.spans, key.Bytes(0))
	} else {
		s.words = append(s.words, key.Words[0])
	}
	return true
}

func hashWord(w int64) uint64 {
	high, low := bits.Mul64(uint64(w), 0x9e3779b97f4a7c15)
	return (high ^ low) * 0x9e3779b97f4a7c15
}

func (s *keySet) buildTable() {
	size := bits.Len(uint(len(s.words)+len(s.spans))) + 3 // sparse, so that most misses end at once
	s.table, s.shift = make([]int32, 1<<size), 64-size
	for i, w := range s.words {
		s.table[s.findWord(w)] = int32(i + 1)
	}
	for i, b := range s.spans {
		s.table[s.findSpan(b)] = int32(i + 1)
	}
}

// findWord returns the place in the table where w is, or would be.
func (s *keySet) findWord(w int64) int {
	at := int(hashWord(w) >> s.shift)
	for s.table[at] != 0 && s.words[s.table[at]-1] != w {
		at = (at + 1) & (len(s.table) - 1)
	}
	return at
}

func (s *keySet) findSpan(b []byte) int {
	at := int(xxh3.Hash(b) >> s.shift)
	for s.table[at] != 0 && !bytes.Equal(s.spans[s.table[at]-1], b) {
		at = (at + 1) & (len(s.table) - 1)
	}
	return at
}

// probe is IN's kernel.
func (s *keySet) probe(args []*column.Vector, out *column.Vector) error {
	keys := column.EqualityKey(args[0], &s.scratch)
	found := out.Words[:len(keys.Words)]
	switch {
	case s.bitmap != nil:
		bitmap, base := s.bitmap, s.base
		for i, w := range keys.Words {
			found[i] = int64(simd.Member(bitmap, uint64(w-base)))
		}
	case keys.Spans:
		for i := range found {
			found[i] = simd.Bit(s.table[s.findSpan(keys.Bytes(i))] != 0)
		}
	default:
		for i, w := range keys.Words {
			found[i] = simd.Bit(s.table[s.findWord(w)] != 0)
		}
	}
	if s.hasNull {
		nulls := out.EnsureNulls()
		for i, w := range found {
			nulls[i] = w == 0
		}
	}
	return nil
}
