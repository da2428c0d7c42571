package order

import (
	"math/bits"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

const (
	insertionLimit = 24
	// maxRadixBits keeps the buckets that one pass writes to within the nearest caches.
	maxRadixBits = 11
)

// entry is a row and the digit of its key that is being sorted on.
type entry struct {
	digit uint64
	row   int32
}

// radix is a stable radix sort that starts from the most significant bit in which
// the digits differ, so that later passes work on buckets that fit the cache.
type radix struct {
	spare []entry
	// ends is a stack: the ends of the buckets of each pass under way.
	ends []int32
}

func (r *radix) sort(entries []entry) {
	if len(entries) <= insertionLimit {
		insertionSort(entries)
		return
	}
	least, greatest, sorted := survey(entries)
	if sorted {
		return
	}
	width := bits.Len64(greatest - least)
	shift := max(0, width-min(bits.Len(uint(len(entries))), maxRadixBits))
	base, buckets := len(r.ends), int((greatest-least)>>shift)+1
	r.ends = slices.Grow(r.ends, buckets)[:base+buckets]
	r.spare = column.Resize(r.spare, len(entries))
	ends := r.ends[base:]
	largest := distribute(r.spare, entries, ends, least, shift)
	copy(entries, r.spare)
	switch {
	case shift == 0:
	case largest <= insertionLimit: // no entry is far from its place
		insertionSort(entries)
	default:
		start := int32(0)
		for _, end := range ends {
			if end-start > 1 {
				r.sort(entries[start:end])
			}
			start = end
		}
	}
	r.ends = r.ends[:base]
}

func survey(entries []entry) (least, greatest uint64, sorted bool) {
	least, greatest = entries[0].digit, entries[0].digit
	var descents uint64
	for _, e := range entries {
		descents |= uint64(simd.Bit(e.digit < greatest))
		least, greatest = min(least, e.digit), max(greatest, e.digit)
	}
	return least, greatest, descents == 0
}

// distribute copies the entries to their buckets in dst, leaves where each bucket
// ends in ends, and returns the size of the largest.
func distribute(dst, entries []entry, ends []int32, least uint64, shift int) (largest int32) {
	clear(ends)
	for _, e := range entries {
		ends[(e.digit-least)>>(shift&63)]++
	}
	start := int32(0)
	for i, size := range ends {
		ends[i], start, largest = start, start+size, max(largest, size)
	}
	for _, e := range entries {
		next := &ends[(e.digit-least)>>(shift&63)]
		dst[*next] = e
		*next++
	}
	return largest
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].digit > e.digit; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
