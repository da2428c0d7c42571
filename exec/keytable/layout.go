package keytable

import (
	"math"
	"math/bits"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// field is the place of one number in a packed key. Each key column has two
// fields, its code and its null flag; one that has seen a single value takes no bits.
type field struct {
	used        bool
	low         int64
	extent      uint64 // the greatest value less low
	word, shift int
}

// fieldCodes is a field's values for a batch. Without values, all equal low.
type fieldCodes struct {
	values    []int64
	low, high int64
}

func (f *field) high() int64 { return f.low + int64(f.extent) }

func (f *field) covers(low, high int64) bool { return f.used && low >= f.low && high <= f.high() }

// cover widens f. After the first time it at least doubles, so that keys that keep
// climbing cause few rebuilds; it grows faster unless keys are to stay dense.
func (f *field) cover(low, high int64, dense bool) {
	if f.covers(low, high) {
		return
	}
	if !f.used {
		*f = field{used: true, low: low, extent: uint64(high - low)}
		return
	}
	downward := low < f.low
	low, high = min(low, f.low), max(high, f.high())
	wanted := uint64(math.MaxUint64) >> (64 - min(64,
		max(bits.Len64(uint64(high-low)), bits.Len64(f.extent)+2-int(simd.Bit(dense)))))
	slack := wanted - uint64(high-low)
	if downward {
		low -= int64(min(slack, uint64(low-math.MinInt64)))
	} else {
		high += int64(min(slack, uint64(math.MaxInt64-high)))
	}
	f.low, f.extent = low, uint64(high-low)
}

// layout packs fields into words.
type layout struct {
	fields   []field
	words    int
	greatest uint64 // the greatest packed key, if there is one word
}

// narrow reports whether packed keys fit 32 bits, and so can be told apart by their hashes.
func (l *layout) narrow() bool { return l.words == 1 && l.greatest <= math.MaxUint32 }

func (l *layout) arrange() {
	l.words, l.greatest = 1, 0
	shift := 0
	for i := range l.fields {
		f := &l.fields[i]
		width := bits.Len64(f.extent)
		if shift > 0 && width > 0 && shift+width > 64 {
			l.words, shift = l.words+1, 0
		}
		f.word, f.shift = l.words-1, shift
		l.greatest |= f.extent << shift
		shift += width
	}
}

// pack sets the first words of dst to n packed keys. If outside is not nil, codes
// may be out of range, and their rows are flagged there.
func (l *layout) pack(dst [][]int64, codes []fieldCodes, n int, outside []bool) {
	for w := range l.words {
		dst[w] = column.Resize(dst[w], n)
		clear(dst[w])
	}
	for i, c := range codes {
		f := l.fields[i]
		if outside != nil {
			f.markOutside(outside, c)
		}
		if f.extent == 0 {
			continue
		}
		word, shift := dst[f.word], uint(f.shift)&63
		if c.values == nil {
			for row := 0; row < n && c.low != f.low; row++ {
				word[row] |= (c.low - f.low) << shift
			}
			continue
		}
		simd.OrField(word, c.values, f.low, shift)
	}
}

func (f *field) markOutside(outside []bool, c fieldCodes) {
	if f.covers(c.low, c.high) {
		return
	}
	if c.values == nil {
		for row := range outside {
			outside[row] = true
		}
		return
	}
	low, extent := f.low, f.extent
	for row, value := range c.values[:len(outside)] {
		outside[row] = simd.Bit(outside[row])|simd.Bit(uint64(value-low) > extent) != 0
	}
}

// unpack is the inverse of pack.
func (l *layout) unpack(packed [][]int64, n int) []fieldCodes {
	codes := make([]fieldCodes, len(l.fields))
	for i, f := range l.fields {
		codes[i].low = f.low
		if f.extent == 0 || n == 0 {
			continue
		}
		mask := uint64(math.MaxUint64) >> (64 - bits.Len64(f.extent))
		codes[i].values = make([]int64, n)
		for row, w := range packed[f.word] {
			codes[i].values[row] = f.low + int64(uint64(w)>>f.shift&mask)
		}
	}
	return codes
}
