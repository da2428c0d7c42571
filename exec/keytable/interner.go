package keytable

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/exec/flow"
)

const (
	// shortBytes is the length up to which a string is held in its entry.
	shortBytes = 16
	// The low bits of a string's hash are its length, or long if it is not short.
	lengthMask, long = 31, shortBytes + 1
)

// entry is a short string, padded with zeros, or else a long one's full hash and span.
// So short strings are equal if their entries and hashes are.
type entry struct{ head, tail uint64 }

// interner numbers one key column's distinct strings from 0.
type interner struct {
	entries []entry
	data    []byte // of the long strings
	index   hashIndex
	// filler is the code that the column's nulls get. It is one that occurs, so
	// that it does not widen the column's range.
	filler    int64
	hasFiller bool
	// unit serves in its place for timestamps.
	unit unit
}

func (in *interner) reset() {
	in.entries, in.data = in.entries[:0], in.data[:0]
	in.index.slots, in.hasFiller, in.unit = in.index.slots[:0], false, unit{}
}

func (in *interner) size() int { return 16*len(in.entries) + len(in.data) + in.index.size() }

// sought is a batch of strings, made ready to be looked for. It is one goroutine's.
type sought struct {
	strings      *column.Vector
	entries      []entry
	hashes       []uint32
	ids, scratch []int32
	touched      byte
}

func (s *sought) load(strings *column.Vector) {
	n, data := strings.Len(), strings.Data
	s.strings, s.entries, s.hashes = strings, column.Resize(s.entries, n), column.Resize(s.hashes, n)
	entries, hashes := s.entries[:n], s.hashes[:n]
	for i, span := range strings.Words[:n] {
		offset, length := column.SpanOffset(span), uint(column.SpanLength(span))
		if length > shortBytes {
			hash := xxh3.Hash(data[offset:][:length])
			entries[i].head, hashes[i] = hash, uint32(hash)&^lengthMask|long
			continue
		}
		block := data[offset:]
		if len(block) < shortBytes {
			var padded [shortBytes]byte
			copy(padded[:], block)
			block = padded[:]
		}
		head := binary.LittleEndian.Uint64(block) & (1<<(8*length) - 1)
		tail := binary.LittleEndian.Uint64(block[8:]) & (1<<(8*(max(length, 8)-8)) - 1)
		entries[i], hashes[i] = entry{head, tail}, uint32(mix(head+mix(tail))>>32)&^lengthMask|uint32(length)
	}
}

// encode sets each string's number, which is -1 if it is new and insert is not set.
// It works in passes, so that the cache misses of each overlap.
func (in *interner) encode(s *sought, codes []int64, insert bool) {
	if insert {
		in.index.reserve(len(in.entries) + len(codes))
	}
	if len(in.entries) == 0 {
		for i := range codes {
			codes[i] = -1
			if insert {
				codes[i] = in.search(s, i, true)
			}
		}
		return
	}
	s.ids, s.scratch = column.Resize(s.ids, len(codes)), column.Resize(s.scratch, len(codes))
	in.index.candidates(s.hashes, s.ids, s.scratch)
	entries, wanted, hashes, differences := in.entries, s.entries[:len(codes)], s.hashes[:len(codes)], codes
	for i, id := range s.ids[:len(codes)] {
		e := entries[id&^(id>>31)]
		differences[i] = int64(e.head ^ wanted[i].head |
			(e.tail^wanted[i].tail)&-uint64(simd.Bit(hashes[i]&lengthMask != long)))
	}
	if len(in.data) > 8*cachedSlots {
		in.touchLong(s)
	}
	for i, id := range s.ids[:len(codes)] {
		if id >= 0 && differences[i] == 0 && (hashes[i]&lengthMask != long || in.holdsLong(entries[id], s, i)) ||
			id < 0 && !insert {
			codes[i] = int64(id)
		} else {
			codes[i] = in.search(s, i, insert)
		}
	}
}

// touchLong loads both ends of each long candidate.
func (in *interner) touchLong(s *sought) {
	var sum byte
	for i, id := range s.ids {
		if id >= 0 && s.hashes[i]&lengthMask == long {
			value := in.longBytes(in.entries[id])
			sum += value[0] + value[len(value)-1]
		}
	}
	s.touched = sum
}

func (in *interner) longBytes(e entry) []byte {
	return column.SpanBytes(in.data, int64(e.tail))
}

func (in *interner) holdsLong(e entry, s *sought, row int) bool {
	return bytes.Equal(in.longBytes(e), s.strings.Bytes(row))
}

// search is encode for one row.
func (in *interner) search(s *sought, row int, insert bool) int64 {
	slots, hash, wanted := in.index.slots, s.hashes[row], s.entries[row]
	at, isLong := in.index.home(hash), hash&lengthMask == long
	for ; slots[at].id != 0; at = (at + 1) & (len(slots) - 1) {
		if id := slots[at].id - 1; slots[at].hash == hash {
			e := in.entries[id]
			if !isLong && e == wanted || isLong && e.head == wanted.head && in.holdsLong(e, s, row) {
				return int64(id)
			}
		}
	}
	if !insert {
		return -1
	}
	if isLong {
		value := s.strings.Bytes(row)
		wanted.tail = uint64(column.Span(len(in.data), len(value)))
		if len(in.data)+len(value) > cap(in.data) {
			in.data = slices.Grow(in.data, len(in.data))
		}
		in.data = append(in.data, value...)
	}
	in.index.set(at, hash, int32(len(in.entries)))
	in.entries = append(flow.Doubled(in.entries), wanted)
	return int64(len(in.entries) - 1)
}
