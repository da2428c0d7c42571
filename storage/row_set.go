package storage

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// A row's ID is its group's ID followed by this many bits for its position.
const positionBits = 16

// FirstID returns the ID of the group's first row. The others count up from it.
// An ID stands for one version of a row, and means something only to the data set
// that it was read from.
func (g *RowGroup) FirstID() int64 { return int64(g.record.ID << positionBits) }

// ReadIDs makes out the IDs of n rows: those listed, counting from the row from, or
// without a list those that start there.
func (g *RowGroup) ReadIDs(from, n int, listed []int32, out *column.Vector) {
	out.Reset(column.Int8.Type(), n)
	first := g.FirstID() + int64(from)
	if listed == nil {
		for i := range out.Words {
			out.Words[i] = first + int64(i)
		}
	}
	for i, row := range listed {
		out.Words[i] = first + int64(row)
	}
}

func splitID(id int64) (group uint64, row int) {
	return uint64(id) >> positionBits, int(id & (1<<positionBits - 1))
}

// bitmap is some of a group's rows. Once shared it never changes.
type bitmap struct {
	words []uint64
	count int
}

func (b bitmap) word(i int) uint64 {
	if i < len(b.words) {
		return b.words[i]
	}
	return 0
}

func (b bitmap) has(row int) bool { return b.word(row>>6)>>(row&63)&1 != 0 }

func (b *bitmap) add(row int) { b.addWord(row>>6, 1<<(row&63)) }

func (b *bitmap) addWord(i int, word uint64) {
	if i >= len(b.words) {
		b.words = append(b.words, make([]uint64, i+1-len(b.words))...)
	}
	b.count += bits.OnesCount64(word &^ b.words[i])
	b.words[i] |= word
}

func (b bitmap) union(c bitmap) bitmap {
	if len(b.words) < len(c.words) {
		b, c = c, b
	}
	if c.count == 0 {
		return b
	}
	b.words = slices.Clone(b.words)
	for i, word := range c.words {
		if word != 0 {
			b.addWord(i, word)
		}
	}
	return b
}

func (b bitmap) meets(c bitmap) bool {
	for i, word := range b.words[:min(len(b.words), len(c.words))] {
		if word&c.words[i] != 0 {
			return true
		}
	}
	return false
}

// list returns the rows, ascending.
func (b bitmap) list() []int32 {
	if b.count == 0 {
		return nil
	}
	return simd.MaskToRows(nil, b.words)
}

// appendOthers appends those of n rows that b lacks, counting from the first of them.
func (b bitmap) appendOthers(dst []int32, from, n int) []int32 {
	for i := range n {
		if !b.has(from + i) {
			dst = append(dst, int32(i))
		}
	}
	return dst
}

// rowSet is some rows, by the IDs of their groups. Once shared it never changes.
type rowSet map[uint64]bitmap

// addIDs is quickest if the IDs of a group come together.
func (s rowSet) addIDs(ids []int64) {
	for len(ids) > 0 {
		group, _ := splitID(ids[0])
		b := s[group]
		for ; len(ids) > 0 && uint64(ids[0])>>positionBits == group; ids = ids[1:] {
			_, row := splitID(ids[0])
			b.add(row)
		}
		s[group] = b
	}
}

// countIn counts the rows that lie in some groups.
func (s rowSet) countIn(groups []*RowGroup) (rows int64) {
	for i := 0; i < len(groups) && len(s) > 0; i++ {
		rows += int64(s[groups[i].record.ID].count)
	}
	return rows
}

func (s rowSet) union(t rowSet) rowSet {
	if len(s) < len(t) {
		s, t = t, s
	}
	if len(t) == 0 {
		return s
	}
	s = maps.Clone(s)
	for group, b := range t {
		s[group] = s[group].union(b)
	}
	return s
}

func (s rowSet) meets(t rowSet) bool {
	if len(s) > len(t) {
		s, t = t, s
	}
	for group, b := range s {
		if b.meets(t[group]) {
			return true
		}
	}
	return false
}

func (s rowSet) words() map[uint64][]uint64 {
	words := make(map[uint64][]uint64, len(s))
	for group, b := range s {
		words[group] = b.words
	}
	return words
}

func rowSetOf(words map[uint64][]uint64) rowSet {
	s := make(rowSet, len(words))
	for group, list := range words {
		var b bitmap
		for i, word := range slices.Backward(list) {
			b.addWord(i, word)
		}
		s[group] = b
	}
	return s
}

// complement returns those of a group's rows that b lacks.
func (b bitmap) complement(rows int) bitmap {
	c := bitmap{words: make([]uint64, simd.MaskWords(rows))}
	for i := range c.words {
		c.addWord(i, ^b.word(i)&(math.MaxUint64>>max(64*(i+1)-rows, 0)))
	}
	return c
}

// wears reports whether s has more than a share of a group's rows.
func (s rowSet) wears(g *RowGroup, share float64) bool {
	return float64(s[g.record.ID].count) > share*float64(g.Rows())
}
