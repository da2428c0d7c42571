package chunk

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ErrDamaged is the error for bytes that Encode did not write.
var ErrDamaged = sqlerr.New(sqlerr.DataCorrupted, "stored chunk is damaged")

// textPadding lets readers of the last spans use whole-block loads.
const textPadding = 32

// Decode returns the chunk of type t that stored holds. It keeps no part of stored.
func Decode(t column.Type, stored []byte) (*Chunk, error) {
	end := len(stored) - checksumBytes
	if end < 0 || binary.LittleEndian.Uint64(stored[end:]) != xxh3.Hash(stored[:end]) {
		return nil, ErrDamaged
	}
	d := decoder{rest: stored[:end]} // the checksum is the slack that unpack needs
	c := d.chunk(t)
	if d.damaged || len(d.rest) > 0 {
		return nil, ErrDamaged
	}
	return c, nil
}

// decoder reads a stored chunk. After damage it gives harmless values, so that
// callers need check only before they trust one as an index.
type decoder struct {
	rest    []byte
	damaged bool
}

func (d *decoder) require(ok bool) bool {
	d.damaged = d.damaged || !ok
	return !d.damaged
}

func (d *decoder) uvarint() uint64 {
	value, size := binary.Uvarint(d.rest)
	if !d.require(size > 0) {
		return 0
	}
	d.rest = d.rest[size:]
	return value
}

func (d *decoder) number(low, high int) int {
	if value := d.uvarint(); d.require(uint64(low) <= value && value <= uint64(high)) {
		return int(value)
	}
	return low
}

func (d *decoder) take(n int) (taken []byte) {
	if d.require(n <= len(d.rest)) {
		taken, d.rest = d.rest[:n], d.rest[n:]
	}
	return taken
}

func (d *decoder) chunk(t column.Type) *Chunk {
	c := &Chunk{typ: t, rows: d.number(1, MaxRows)}
	if d.number(0, c.rows) > 0 {
		c.nulls, c.valid = make([]bool, c.rows), make([]uint64, maskWords(c.rows)+1)
		for i, null := range d.wordsWithin(c.rows, 0, 1) {
			c.nulls[i] = null == 1
			c.valid[i/64] |= uint64(1-null) << (i % 64)
		}
	}
	form := d.number(formWords, formSpans)
	eitherForm := t.Kind == column.Numeric && !t.Array && !t.InWords()
	d.require(eitherForm || t.InWords() == (form == formWords))
	switch form {
	case formWords:
		c.scale = int16(d.number(0, math.MaxUint16))
		c.words = d.frame(c.rows, math.MinInt64, math.MaxInt64, true)
	case formDict:
		values := &Chunk{typ: t, rows: d.number(1, c.rows)}
		values.offsets, values.data = d.spans(values.rows)
		c.words = d.frame(c.rows, 0, int64(values.rows-1), true)
		if !d.damaged {
			c.dict = new(column.Vector)
			values.Read(0, values.rows, c.dict)
		}
	case formSpans:
		c.offsets, c.data = d.spans(c.rows)
	}
	return c
}

func (d *decoder) wordsWithin(n int, low, high int64) []int64 {
	words := make([]int64, n)
	d.frame(n, low, high, true).read(words, 0)
	return words
}

// frame reads n words, which must lie between low and high.
func (d *decoder) frame(n int, low, high int64, mayHaveRuns bool) frame {
	coding := d.number(codingPacked, codingRuns)
	zigzag, spread := d.uvarint(), d.uvarint()
	least := int64(zigzag>>1) ^ -int64(zigzag&1)
	greatest := least + int64(spread)
	if !d.require(low <= least && least <= greatest && greatest <= high && (mayHaveRuns || coding != codingRuns)) {
		return constant(low)
	}
	switch {
	case spread == 0:
		return constant(least)
	case spread <= math.MaxUint8:
		return decodePacked[uint8](d, coding, n, least, greatest)
	case spread <= math.MaxUint16:
		return decodePacked[uint16](d, coding, n, least, greatest)
	case spread <= math.MaxUint32:
		return decodePacked[uint32](d, coding, n, least, greatest)
	}
	return decodePacked[uint64](d, coding, n, least, greatest)
}

func decodePacked[T simd.Packed](d *decoder, coding, n int, least, greatest int64) frame {
	values, spread := make([]T, n), uint64(greatest-least)
	switch coding {
	case codingPacked:
		decodeBits(d, values, packedWidth(spread))
	case codingDeltas:
		decodeBits(d, values, d.number(1, 64))
		var sum T
		for i, delta := range values {
			sum += delta
			values[i] = sum
		}
	case codingRuns:
		decodeRuns(d, values, least, greatest)
	}
	if !d.require(uint64(slices.Max(values)) <= spread) {
		return constant(least)
	}
	return &packed[T]{min: least, max: greatest, values: values}
}

func decodeBits[T simd.Packed](d *decoder, values []T, width int) {
	if src := d.take(packedBytes(len(values), width)); !d.damaged {
		unpack(values, src, width)
	}
}

func decodeRuns[T simd.Packed](d *decoder, values []T, least, greatest int64) {
	runs := d.number(1, len(values))
	words := d.frame(runs, least, greatest, false)
	lengths := d.frame(runs, 1, int64(len(values)), false)
	for run := range runs {
		value, length := T(words.at(run)-least), int(lengths.at(run))
		if !d.require(length <= len(values)) {
			return
		}
		for i := range values[:length] {
			values[i] = value
		}
		values = values[length:]
	}
	d.require(len(values) == 0)
}

func (d *decoder) spans(n int) (offsets []uint32, data []byte) {
	offsets = make([]uint32, n+1)
	total := 0
	for i, length := range d.wordsWithin(n, 0, column.MaxValueBytes) {
		total += int(length)
		offsets[i+1] = uint32(total)
	}
	compression := d.number(compressionNone, compressionS2)
	text := d.take(d.number(0, len(d.rest)))
	size := len(text)
	if compression == compressionS2 {
		var err error
		size, err = s2.DecodedLen(text)
		d.require(err == nil)
	}
	if !d.require(size == total && total <= math.MaxInt32) {
		return nil, nil
	}
	data = make([]byte, total+textPadding)
	if compression == compressionNone {
		copy(data, text)
	} else {
		_, err := s2.Decode(data, text)
		d.require(err == nil)
	}
	return offsets, data
}
