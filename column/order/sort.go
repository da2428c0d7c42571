package order

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// Sorter sorts batches, and keeps its buffers between them. Its zero value is ready to use.
//
// The keys are read as one long number, in digits of 64 bits. All rows are sorted
// on the first digit, rows that tie on the second, and so on. A word key takes only
// the bits that its range needs, so several often share a digit. A span key takes
// a digit for every seven bytes.
type Sorter struct {
	keyed   keyed
	fields  []field
	entries []entry
	radix   radix
	rows    []int32
}

// field is a part of the long number.
type field struct {
	key
	kind  fieldKind
	width int
	// origin is a word key's first value in its direction.
	origin int64
}

type fieldKind uint8

const (
	nullField fieldKind = iota
	wordField
	spanField
)

// Sort returns the row numbers in the order of the keys. Rows that tie keep their
// order. The result is valid until the next call.
func (s *Sorter) Sort(rows *column.Batch, keys []column.SortKey) []int32 {
	s.entries = column.Resize(s.entries, rows.Rows)
	for i := range s.entries {
		s.entries[i].row = int32(i)
	}
	if rows.Rows > 1 {
		s.keyed.load(rows, keys)
		s.layOutFields()
		s.sortFrom(s.entries, s.fields)
	}
	s.rows = column.Resize(s.rows, rows.Rows)
	for i, e := range s.entries {
		s.rows[i] = e.row
	}
	return s.rows
}

func (s *Sorter) layOutFields() {
	s.fields = s.fields[:0]
	for _, k := range s.keyed.keys {
		if slices.Contains(k.Nulls, true) {
			s.fields = append(s.fields, field{key: k, kind: nullField, width: 1})
		}
		if k.Spans {
			s.fields = append(s.fields, field{key: k, kind: spanField, width: 64})
			continue
		}
		least, greatest := simd.MinMax(k.Words)
		f := field{key: k, kind: wordField, width: bits.Len64(uint64(greatest - least)), origin: least}
		if k.Descending {
			f.origin = greatest
		}
		if f.width > 0 {
			s.fields = append(s.fields, f)
		}
	}
}

// sortFrom sorts entries that tie on all that comes before the fields.
func (s *Sorter) sortFrom(entries []entry, fields []field) {
	if len(fields) == 0 {
		return
	}
	if fields[0].kind == spanField {
		s.sortSpans(entries, fields, 0)
		return
	}
	for i := range entries {
		entries[i].digit = 0
	}
	for free := 64; len(fields) > 0 && fields[0].width <= free; fields = fields[1:] {
		fields[0].pack(entries)
		free -= fields[0].width
	}
	s.radix.sort(entries)
	for len(fields) > 0 && len(entries) > 1 {
		n := tied(entries)
		if n > 1 {
			s.sortFrom(entries[:n], fields)
		}
		entries = entries[n:]
	}
}

// pack appends a null or word field to each entry's digit.
func (f *field) pack(entries []entry) {
	words, nulls, width, flip := f.Words, f.Nulls, uint(f.width), f.flip()
	origin := uint64(f.origin) ^ flip
	switch {
	case f.kind == nullField:
		first := uint64(simd.Bit(f.NullsFirst))
		for i, e := range entries {
			entries[i].digit = e.digit<<1 | (uint64(simd.Bit(nulls[e.row])) ^ first)
		}
	case nulls == nil:
		for i, e := range entries {
			entries[i].digit = e.digit<<width | (uint64(words[e.row]) ^ flip - origin)
		}
	default:
		for i, e := range entries {
			entries[i].digit = e.digit<<width | (uint64(words[e.row])^flip-origin)&(uint64(simd.Bit(nulls[e.row]))-1)
		}
	}
}

// sortSpans is sortFrom for a span field whose first depth bytes tie.
func (s *Sorter) sortSpans(entries []entry, fields []field, depth int) {
	f := &fields[0]
	if f.IsNull(int(entries[0].row)) { // then all are, as they tie on the null field
		s.sortFrom(entries, fields[1:])
		return
	}
	data, spans, flip := f.Data, f.Words, f.flip()
	for i, e := range entries {
		entries[i].digit = spanDigit(data, spans[e.row], depth) ^ flip
	}
	s.radix.sort(entries)
	for total := len(entries); len(entries) > 1; {
		n := tied(entries)
		switch ended := uint8(entries[0].digit^flip) <= digitBytes; {
		case n == 1:
		case ended:
			s.sortFrom(entries[:n], fields[1:])
		case n == total:
			s.sortSpans(entries, fields, f.sharedPrefix(entries, depth+digitBytes))
		default:
			s.sortSpans(entries[:n], fields, depth+digitBytes)
		}
		entries = entries[n:]
	}
}

// sharedPrefix returns how many bytes the entries' spans share, given that they share depth.
func (f *field) sharedPrefix(entries []entry, depth int) int {
	shared := f.Bytes(int(entries[0].row))[depth:]
	for _, e := range entries[1:] {
		if other := f.Bytes(int(e.row))[depth:]; !bytes.HasPrefix(other, shared) {
			n := 0
			for n < len(other) && other[n] == shared[n] {
				n++
			}
			shared = shared[:n]
		}
	}
	return depth + len(shared)
}

// tied returns how many entries have the first one's digit.
func tied(entries []entry) int {
	n := 1
	for n < len(entries) && entries[n].digit == entries[0].digit {
		n++
	}
	return n
}
