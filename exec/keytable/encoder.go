package keytable

import (
	"math/bits"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// encoder turns key columns into packed words. It is one goroutine's scratch space.
type encoder struct {
	table   *Table
	columns []columnEncoder
	codes   []fieldCodes
	words   [][]int64
	alone   [1][]int64
	outside []bool
	hashes  []uint32
	rows    []int32
}

type columnEncoder struct {
	key                   column.Vector
	strings               stringEncoder
	counts, values, flags []int64
}

func (e *encoder) init(t *Table) {
	e.table = t
	e.columns = make([]columnEncoder, len(t.interners))
	e.codes = make([]fieldCodes, len(t.layout.fields))
}

func (e *encoder) reset() {
	for i := range e.columns {
		e.columns[i].strings.dict = nil
	}
}

// encode gives each field's values. Unless insert is set, a string that the table
// has not seen gets the code -1.
func (e *encoder) encode(keys *column.Batch, insert bool) []fieldCodes {
	for k, v := range keys.Columns {
		c, in := &e.columns[k], &e.table.interners[k]
		var code, flag fieldCodes
		switch {
		case isTimestamp(v.Type):
			flat := v.Flat(&c.key)
			in.unit.choose(flat)
			c.counts = in.unit.count(c.counts, flat.Words)
			code.values = c.counts
		case v.Type.InWords():
			code.values = column.EqualityKey(v, &c.key).Words
		default:
			code.values = c.strings.encode(in, v, insert)
		}
		if v.Nulls != nil && slices.Contains(v.Nulls, true) {
			if insert && !in.hasFiller {
				in.filler, in.hasFiller = code.values[max(slices.Index(v.Nulls, false), 0)], true
			}
			code.values, flag = c.separateNulls(code.values, v.Nulls, in.filler)
		}
		code.low, code.high = simd.MinMax(code.values)
		e.codes[2*k], e.codes[2*k+1] = code, flag
	}
	return e.codes
}

// separateNulls gives every null row the same code, and a flag that tells it apart.
func (c *columnEncoder) separateNulls(values []int64, nulls []bool, filler int64) ([]int64, fieldCodes) {
	c.values, c.flags = column.Resize(c.values, len(values)), column.Resize(c.flags, len(values))
	for i, v := range values {
		null := simd.Bit(nulls[i])
		c.values[i], c.flags[i] = v^(v^filler)&-null, null
	}
	return c.values, fieldCodes{values: c.flags, high: 1}
}

// pack returns the packed keys, from whose first word base must still be taken.
// With check set it also flags the rows that are out of range, if there may be any.
func (e *encoder) pack(l *layout, codes []fieldCodes, n int, check bool) (words [][]int64, base int64, outside []bool) {
	// One key without nulls is its own packed form. An array checks its range by itself.
	alone := len(codes) == 2 && l.fields[1].extent == 0 && codes[1].values == nil
	check = check && (!alone || !e.table.dense)
	for f := 0; check && outside == nil && f < len(codes); f++ {
		if !l.fields[f].covers(codes[f].low, codes[f].high) {
			e.outside = column.Resize(e.outside, n)
			clear(e.outside)
			outside = e.outside
		}
	}
	if alone {
		l.fields[0].markOutside(outside, codes[0])
		e.alone[0] = codes[0].values
		return e.alone[:], l.fields[0].low, outside
	}
	for len(e.words) < l.words {
		e.words = append(e.words, nil)
	}
	l.pack(e.words, codes, n, outside)
	return e.words[:l.words], 0, outside
}

func mix(w uint64) uint64 {
	high, low := bits.Mul64(w^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return (high ^ low) * 0x8bb84b93962eacc9
}

func (e *encoder) hashWords(words [][]int64, base int64) []uint32 {
	hashes := column.Resize(e.hashes, len(words[0]))
	e.hashes = hashes
	if e.table.layout.narrow() {
		for i, w := range words[0] {
			h := uint32(w-base) * 0x9e3779b1 // each step can be undone, so no two keys share a hash
			hashes[i] = (h ^ h>>15) * 0x85ebca6b
		}
		return hashes
	}
	for i, w := range words[0] {
		hashes[i] = uint32(mix(uint64(w-base)) >> 32)
	}
	for _, word := range words[1:] {
		for i, w := range word[:len(hashes)] {
			hashes[i] = uint32(mix(uint64(w)+uint64(hashes[i])*0xd6e8feb86659fd93) >> 32)
		}
	}
	return hashes
}

// unfound returns the positions of the ids that are -1.
func (e *encoder) unfound(ids []int32) []int32 {
	e.rows = column.Resize(e.rows, len(ids))
	rows, n := e.rows, 0
	for i, id := range ids {
		rows[n] = int32(i)
		n -= int(id >> 31)
	}
	return rows[:n]
}
