package chunk

import (
	"encoding/binary"
	"math"
	"sync"
	"unsafe"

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
	if !IsIntact(stored) {
		return nil, ErrDamaged
	}
	d := decoders.Get().(*decoder)
	defer d.release()
	d.rest = stored[:len(stored)-checksumBytes] // the checksum is the slack that unpacking needs
	c := d.chunk(t)
	if d.damaged || len(d.rest) > 0 {
		return nil, ErrDamaged
	}
	return c, nil
}

// IsIntact reports whether a stored chunk agrees with its checksum.
func IsIntact(stored []byte) bool {
	end := len(stored) - checksumBytes
	return end >= 0 && binary.LittleEndian.Uint64(stored[end:]) == xxh3.Hash(stored[:end])
}

// decoder reads a stored chunk. After damage it gives harmless values, so that
// callers need check only before they trust one as an index.
type decoder struct {
	rest    []byte
	damaged bool

	// While passing is set, frames are cut from arena, of which that much is used.
	passing bool
	arena   []uint64
	used    int
	blocks  [2][blockRows]int64
}

// blockRows is how many words of a passing frame are read at a time.
const blockRows = 512

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func (d *decoder) release() {
	d.rest, d.damaged, d.used = nil, false, 0
	decoders.Put(d)
}

// burstBytes are written for a run however short it is, which spares most runs a loop.
const burstBytes = 32

// allocate returns n values, and their bytes.
func allocate[T simd.Packed](d *decoder, n int) (values []T, raw []byte) {
	size := (n*int(unsafe.Sizeof(T(0))) + 7) / 8
	var words []uint64
	if d.passing {
		if d.used+size > len(d.arena) {
			d.arena, d.used = make([]uint64, 2*(d.used+size)), 0
		}
		words, d.used = d.arena[d.used:][:size], d.used+size
	} else {
		words = make([]uint64, size)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&words[0])), n), unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*size)
}

// passingFrame is frame for words that are needed only until the chunk is decoded.
func (d *decoder) passingFrame(n int, low, high int64, mayHaveRuns bool) frame {
	defer func(was bool) { d.passing = was }(d.passing)
	d.passing = true
	return d.frame(n, low, high, mayHaveRuns)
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
		c.valid = make([]uint64, simd.MaskWords(c.rows)+1)
		mask := c.valid[:simd.MaskWords(c.rows)]
		simd.FillMask(mask, c.rows)
		d.passingFrame(c.rows, 0, 1, true).andBetween(mask, 0, c.rows, 0, 0)
	}
	form := d.number(formWords, formSpans)
	eitherForm := t.Kind == column.Numeric && !t.InWords()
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
	values, raw := allocate[T](d, n)
	spread := uint64(greatest - least)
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
		decodeRuns(d, values, raw, least, greatest)
	}
	if !d.require(uint64(simd.Greatest(values)) <= spread) {
		return constant(least)
	}
	return &packed[T]{min: least, max: greatest, values: values}
}

func decodeBits[T simd.Packed](d *decoder, values []T, width int) {
	if src := d.take(packedBytes(len(values), width)); !d.damaged {
		simd.Unpack(values, src[:len(src)+simd.UnpackSlack], width)
	}
}

func decodeRuns[T simd.Packed](d *decoder, values []T, raw []byte, least, greatest int64) {
	runs := d.number(1, len(values))
	words := d.passingFrame(runs, least, greatest, false)
	lengths := d.passingFrame(runs, 1, int64(len(values)), false)
	size, at := int(unsafe.Sizeof(T(0))), 0
	for from := 0; from < runs; from += blockRows {
		n := min(blockRows, runs-from)
		words.read(d.blocks[0][:n], from)
		lengths.read(d.blocks[1][:n], from)
		if at = fillRuns(raw, at, d.blocks[0][:n], d.blocks[1][:n], least, size); !d.require(at >= 0) {
			return
		}
	}
	d.require(at == size*len(values))
}

// fillRuns writes runs of values of a size from a position on, and perhaps past their end.
// It returns where they end, or -1 if they do not fit.
func fillRuns(raw []byte, at int, words, lengths []int64, least int64, size int) int {
	copies := math.MaxUint64 / (uint64(math.MaxUint64) >> (64 - 8*size))
	for i, word := range words[:len(lengths)] {
		end, pattern := at+size*int(lengths[i]), uint64(word-least)*copies
		if end > len(raw) {
			return -1
		}
		for ; at < end && at+burstBytes <= len(raw); at += burstBytes {
			b := (*[burstBytes / 8]uint64)(unsafe.Pointer(&raw[at]))
			b[0], b[1], b[2], b[3] = pattern, pattern, pattern, pattern
		}
		for ; at < end; at += 8 {
			var last [8]byte
			binary.NativeEndian.PutUint64(last[:], pattern)
			copy(raw[at:end], last[:])
		}
		at = end
	}
	return at
}

func (d *decoder) spans(n int) (offsets []uint32, data []byte) {
	offsets = make([]uint32, n+1)
	total, lengths := 0, d.passingFrame(n, 0, column.MaxValueBytes, true)
	for from := 0; from < n; from += blockRows {
		block := d.blocks[0][:min(blockRows, n-from)]
		lengths.read(block, from)
		for i, length := range block {
			total += int(length)
			offsets[from+i+1] = uint32(total)
		}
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
