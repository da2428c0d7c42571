// Package rowset has sets of row IDs that can follow their rows through compactions.
package rowset

import (
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/tutti-sql/tutti/column/simd"
)

// A row's ID is its group's ID followed by this many bits for its position.
const positionBits = 16

// FirstRowID returns the ID of a row group's first row.
func FirstRowID(group uint64) int64 { return int64(group << positionBits) }

func splitID(id int64) (group uint64, row int) {
	return uint64(id) >> positionBits, int(id & (1<<positionBits - 1))
}

// Bitmap is some of a group's rows. Once shared it never changes.
type Bitmap struct {
	words []uint64
	count int
}

func (b Bitmap) word(i int) uint64 {
	if i < len(b.words) {
		return b.words[i]
	}
	return 0
}

// Has reports whether a row is among them.
func (b Bitmap) Has(row int) bool { return b.word(row>>6)>>(row&63)&1 != 0 }

func (b *Bitmap) add(row int) { b.addWord(row>>6, 1<<(row&63)) }

func (b *Bitmap) addWord(i int, word uint64) {
	if i >= len(b.words) {
		b.words = append(b.words, make([]uint64, i+1-len(b.words))...)
	}
	b.count += bits.OnesCount64(word &^ b.words[i])
	b.words[i] |= word
}

func (b Bitmap) union(c Bitmap) Bitmap {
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

func (b Bitmap) intersects(c Bitmap) bool {
	for i, word := range b.words[:min(len(b.words), len(c.words))] {
		if word&c.words[i] != 0 {
			return true
		}
	}
	return false
}

// List returns the rows, ascending.
func (b Bitmap) List() []int32 {
	if b.count == 0 {
		return nil
	}
	return simd.MaskToRows(nil, b.words)
}

// AppendOthers appends those of n rows that b lacks, counting from the first of them.
func (b Bitmap) AppendOthers(dst []int32, from, n int) []int32 {
	for i := range n {
		if !b.Has(from + i) {
			dst = append(dst, int32(i))
		}
	}
	return dst
}

// Set is some rows, by the IDs of their groups. Once shared it never changes.
type Set map[uint64]Bitmap

// AddIDs adds rows to a set that is not yet shared. It is quickest if the IDs of a group come together.
func (s Set) AddIDs(ids []int64) {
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

// Union returns the rows of both sets. It may return one of them.
func (s Set) Union(t Set) Set {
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

// Intersects reports whether the sets have a row in common.
func (s Set) Intersects(t Set) bool {
	if len(s) > len(t) {
		s, t = t, s
	}
	for group, b := range s {
		if b.intersects(t[group]) {
			return true
		}
	}
	return false
}

// Words returns the set as plain data.
func (s Set) Words() map[uint64][]uint64 {
	words := make(map[uint64][]uint64, len(s))
	for group, b := range s {
		words[group] = b.words
	}
	return words
}

// SetOf undoes words.
func SetOf(words map[uint64][]uint64) Set {
	s := make(Set, len(words))
	for group, list := range words {
		var b Bitmap
		for i, word := range slices.Backward(list) {
			b.addWord(i, word)
		}
		s[group] = b
	}
	return s
}

// Complement returns those of a group's rows that b lacks.
func (b Bitmap) Complement(rows int) Bitmap {
	c := Bitmap{words: make([]uint64, simd.MaskWords(rows))}
	for i := range c.words {
		c.addWord(i, ^b.word(i)&(math.MaxUint64>>max(64*(i+1)-rows, 0)))
	}
	return c
}

// Count returns the number of rows.
func (b Bitmap) Count() int { return b.count }

// ClearIn clears bit i of mask if b has row from+i.
func (b Bitmap) ClearIn(mask []uint64, from int) {
	first, shift := from>>6, uint(from&63)
	for i := range mask[:min(len(mask), max(len(b.words)-first, 0))] {
		mask[i] &^= b.words[first+i]>>shift | b.word(first+i+1)<<(64-shift)
	}
}

// entryBytes is the size of an entry of a stored bitmap: the number of a word, and bits of that word.
const entryBytes = 2 + 8

// AppendSince appends the stored form of the rows that old lacks. Stored forms can be concatenated.
func (b Bitmap) AppendSince(dst []byte, old Bitmap) []byte {
	for i, word := range b.words {
		if added := word &^ old.word(i); added != 0 {
			dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint16(dst, uint16(i)), added)
		}
	}
	return dst
}

// DecodeBitmap undoes AppendSince.
func DecodeBitmap(stored []byte) (rows Bitmap, err error) {
	if len(stored)%entryBytes != 0 {
		return rows, errors.New("a bitmap is cut short")
	}
	for entry := range slices.Chunk(stored, entryBytes) {
		rows.addWord(int(binary.LittleEndian.Uint16(entry)), binary.LittleEndian.Uint64(entry[2:]))
	}
	return rows, nil
}
