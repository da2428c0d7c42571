package delimited

import "github.com/tutti-sql/tutti/column/simd"

// windowBytes is how much is searched at a time: little enough to stay in the nearest cache.
const windowBytes = 8 << 10

// marks walks over the bytes of a block that can end a field or change its meaning.
type marks struct {
	data []byte
	// protector is the quote in CSV, and the backslash in text.
	delimiter, protector byte
	// found has the window's marks, counted from base; those before used are behind.
	found      []int32
	used, base int
	searched   int
	mask       [windowBytes / 64]uint64
}

func (m *marks) reset(data []byte, f *Format) {
	m.data, m.delimiter, m.protector = data, f.Delimiter, f.protector()
	m.seek(0)
}

func (f *Format) protector() byte {
	if f.CSV {
		return f.Quote
	}
	return '\\'
}

// seek makes the next mark the first from a position on.
func (m *marks) seek(position int) { m.found, m.used, m.searched = m.found[:0], 0, position }

// next returns the position of the next mark, or the length of the data if there is none.
func (m *marks) next() int {
	if m.used == len(m.found) {
		m.search()
	}
	m.used++
	return m.base + int(m.found[m.used-1])
}

func (m *marks) search() {
	for m.found, m.used = m.found[:0], 0; len(m.found) == 0; {
		m.base, m.searched = m.searched, min(m.searched+windowBytes, len(m.data))
		window := m.data[m.base:m.searched]
		if len(window) == 0 {
			m.found = append(m.found, 0)
			return
		}
		mask := m.mask[:simd.MaskWords(len(window))]
		simd.ByteMask(mask, window, m.delimiter, m.protector, '\n', '\r')
		m.found = simd.MaskToRows(m.found, mask)
	}
}

// skip passes over the next mark if it is at the position.
func (m *marks) skip(position int) {
	if m.next() != position {
		m.used--
	}
}
