package join

import "github.com/tutti-sql/tutti/column"

// bitmap is a flag for each row of an input that is not in memory. It grows as flags are set.
type bitmap []uint64

func (m *bitmap) cover(words int) {
	*m = append(*m, make([]uint64, max(words-len(*m), 0))...)
}

func (m *bitmap) set(row int64) {
	m.cover(int(row>>6) + 1)
	(*m)[row>>6] |= 1 << (row & 63)
}

func (m bitmap) has(row int64) bool { return int(row>>6) < len(m) && m[row>>6]>>(row&63)&1 != 0 }

func (m *bitmap) add(other bitmap) {
	m.cover(len(other))
	for i, w := range other {
		(*m)[i] |= w
	}
}

// read returns the flags of n rows, in dst's memory.
func (m bitmap) read(dst []bool, first int64, n int) []bool {
	dst = column.Resize(dst, n)
	for i := range dst {
		dst[i] = m.has(first + int64(i))
	}
	return dst
}

// write sets the flags that are true.
func (m *bitmap) write(first int64, flags []bool) {
	for i, flag := range flags {
		if flag {
			m.set(first + int64(i))
		}
	}
}
