package dynamic

import (
	"math"
	"math/bits"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

const (
	// An exact bitmap is used while it has at most this many bits for each key,
	// or for each row that it will be tried on.
	bitsPerKey, bitsPerProbe = 128, 8
	maxExactBits             = 1 << 30
	bloomBitsPerKey          = 16
)

// KeySet holds a join's keys so that a scan can drop rows that have none of them:
// as an exact bitmap if the keys are dense enough, and else as a Bloom filter. Without
// bits, it is a whole range.
type KeySet struct {
	low, high int64 // low > high if the set is empty
	exact     bool
	bits      []uint64
}

// Fill makes s the set of a flat ordinal vector's values, which will be tried on
// about that many rows.
func (s *KeySet) Fill(keys *column.Vector, probes int) {
	words := keys.Words
	if keys.Nulls != nil {
		words = make([]int64, 0, len(words))
		for i, w := range keys.Words {
			if !keys.Nulls[i] {
				words = append(words, w)
			}
		}
	}
	if len(words) == 0 {
		s.low, s.high = math.MaxInt64, math.MinInt64
		return
	}
	if s.FillExactly(words, probes) {
		return
	}
	s.bits = column.Resize(s.bits, 1<<bits.Len(uint(len(words)*bloomBitsPerKey/64)))
	clear(s.bits)
	for _, w := range words {
		at, pattern := s.bloom(w)
		s.bits[at] |= pattern
	}
}

// FillExactly is Fill for some words, but reports false and is of no use unless they suit a bitmap.
func (s *KeySet) FillExactly(words []int64, probes int) bool {
	s.low, s.high = simd.MinMax(words)
	extent := uint64(s.high - s.low)
	s.exact = extent < uint64(min(max(bitsPerKey*len(words), bitsPerProbe*probes), maxExactBits))
	if s.exact {
		s.bits = column.Resize(s.bits, int(extent>>6)+1)
		set, low := s.bits, s.low
		clear(set)
		for _, w := range words {
			set[uint64(w-low)>>6] |= 1 << (uint64(w-low) & 63)
		}
	}
	return s.exact
}

// Find sets ids[i] to 0 if an exact set has row i of a flat vector, and else to -1.
func (s *KeySet) Find(keys *column.Vector, ids []int32) {
	set, low := s.bits, s.low
	for i, w := range keys.Words[:len(ids)] {
		ids[i] = int32(simd.Member(set, uint64(w-low))) - 1
	}
	for i, null := range keys.Nulls {
		ids[i] |= -int32(simd.Bit(null))
	}
}

// Everything returns the set of all keys.
func Everything() *KeySet { return &KeySet{low: math.MinInt64, high: math.MaxInt64} }

// Limit makes s the words of an ordinal type that are no greater than some of the values if
// upper is set, and else no less.
func (s *KeySet) Limit(of column.Type, values *column.Vector, upper bool) {
	keys, best := column.Key(values, new(column.Vector)), -1
	for row := range keys.Len() {
		if !keys.IsNull(row) && (best < 0 || column.CompareKeys(keys, row, keys, best) > 0 == upper) {
			best = row
		}
	}
	*s = (KeySet{low: math.MaxInt64, high: math.MinInt64})
	if best < 0 {
		return
	}
	*s = *Everything()
	if floor, _, ok := column.OrdinalBounds(of, values.Type, values.Value(best)); ok && upper {
		s.high = floor
	} else if ok {
		s.low = floor
	}
}

// bloom returns a key's three bits, which share a word so that a test is one load.
func (s *KeySet) bloom(key int64) (at int, pattern uint64) {
	high, low := bits.Mul64(uint64(key), 0x9e3779b97f4a7c15)
	h := high ^ low
	return int(h>>32) & (len(s.bits) - 1), 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63)
}

// Meets reports whether the set may have a key from low to high.
func (s *KeySet) Meets(low, high int64) bool {
	low, high = max(low, s.low), min(high, s.high)
	if low > high || !s.exact {
		return low <= high
	}
	for _, w := range s.bits[uint64(low-s.low)>>6 : uint64(high-s.low)>>6+1] {
		if w != 0 {
			return true
		}
	}
	return false
}

// LikelyRows returns the positions of the words that a Bloom filter may hold.
func (s *KeySet) LikelyRows(dst []int32, words []int64) []int32 {
	dst = column.Resize(dst, len(words))
	n := 0
	for i, w := range words {
		at, pattern := s.bloom(w)
		dst[n] = int32(i)
		n += int(simd.Bit(s.bits[at]&pattern == pattern))
	}
	return dst[:n]
}

// Range returns the least and the greatest word that the set may have.
func (s *KeySet) Range() (low, high int64) { return s.low, s.high }

// Bits returns nil if the set is its whole range. If exact is set they are a bitmap that
// starts at the range's low end, and else a Bloom filter.
func (s *KeySet) Bits() (bits []uint64, exact bool) { return s.bits, s.exact }

// narrow drops from rows those whose value in a flat vector is not in the set.
func (s *KeySet) narrow(rows []int32, v *column.Vector, keepNulls bool) []int32 {
	if v.Nulls == nil {
		return s.narrowWords(rows, v.Words)
	}
	n := 0
	for _, row := range rows {
		rows[n] = row
		if v.Nulls[row] && keepNulls || !v.Nulls[row] && s.mayHave(v.Words[row]) {
			n++
		}
	}
	return rows[:n]
}

// narrowWords has a loop without a branch for each form of set.
func (s *KeySet) narrowWords(rows []int32, words []int64) []int32 {
	n, set, low, high := 0, s.bits, s.low, s.high
	switch {
	case low > high:
	case set == nil:
		for _, row := range rows {
			rows[n] = row
			n += int(simd.Bit(uint64(words[row]-low) <= uint64(high-low)))
		}
	case s.exact:
		for _, row := range rows {
			rows[n] = row
			n += int(simd.Member(set, uint64(words[row]-low)))
		}
	default:
		for _, row := range rows {
			at, pattern := s.bloom(words[row])
			rows[n] = row
			n += int(simd.Bit(set[at]&pattern == pattern))
		}
	}
	return rows[:n]
}

func (s *KeySet) mayHave(w int64) bool {
	switch {
	case w < s.low || w > s.high:
		return false
	case s.bits == nil:
		return true
	case s.exact:
		return simd.Member(s.bits, uint64(w-s.low)) != 0
	}
	at, pattern := s.bloom(w)
	return s.bits[at]&pattern == pattern
}
