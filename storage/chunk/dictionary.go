package chunk

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/tutti-sql/tutti/column"
)

const (
	// trialRows is how many rows must show some repetition for coding to go on.
	trialRows = 2048
	// shortBytes is the length up to which a fingerprint is the value itself.
	shortBytes = 16
)

// dictionary numbers the different values among some spans.
type dictionary struct {
	codes  []int64 // one for each row
	values []int64 // a span for each code
	prints []fingerprint
	slots  []uint16 // open addressing: a code plus one, or 0
}

type fingerprint struct {
	head, tail uint64
	length     int
}

// build reports whether values repeat enough to be worth coding.
func (d *dictionary) build(spans []int64, data []byte) bool {
	d.codes, d.values, d.prints = column.Resize(d.codes, len(spans)), d.values[:0], d.prints[:0]
	d.slots = column.Resize(d.slots, 2<<bits.Len(uint(len(spans)-1)))
	clear(d.slots)
	limit, trial := len(spans)/2, min(trialRows, len(spans))
	return d.add(d.codes, spans[:trial], data, min(limit, trialRows*9/10)) &&
		d.add(d.codes[trial:], spans[trial:], data, limit)
}

// add codes the spans, unless that takes more than limit values.
func (d *dictionary) add(codes, spans []int64, data []byte, limit int) bool {
	codes, slots, prints := codes[:len(spans)], d.slots, d.prints
	mask := uint64(len(slots) - 1)
	for i, s := range spans {
		offset, length := column.SpanOffset(s), column.SpanLength(s)
		f := fingerprint{length: length}
		if length <= shortBytes && offset+shortBytes <= len(data) {
			block, keep := (*[shortBytes]byte)(data[offset:]), &prefixMasks[length]
			f.head = binary.LittleEndian.Uint64(block[:8]) & keep[0]
			f.tail = binary.LittleEndian.Uint64(block[8:]) & keep[1]
		} else {
			f = fingerprintOf(data[offset : offset+length])
		}
		for at := mix(f.head^f.tail*goldenRatio+uint64(length)) & mask; ; at = (at + 1) & mask {
			code := int(slots[at]) - 1
			if code < 0 {
				if code = len(prints); code >= limit {
					return false
				}
				prints, d.values = append(prints, f), append(d.values, s)
				d.prints, slots[at] = prints, uint16(code+1)
			} else if prints[code] != f || length > shortBytes &&
				!bytes.Equal(column.SpanBytes(data, s), column.SpanBytes(data, d.values[code])) {
				continue
			}
			codes[i] = int64(code)
			break
		}
	}
	return true
}

// prefixMasks[n] keeps the first n bytes of two words.
var prefixMasks = func() (masks [shortBytes + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

func fingerprintOf(value []byte) fingerprint {
	if len(value) > shortBytes {
		return fingerprint{head: xxh3.Hash(value), length: len(value)}
	}
	var block [shortBytes]byte
	copy(block[:], value)
	return fingerprint{binary.LittleEndian.Uint64(block[:8]), binary.LittleEndian.Uint64(block[8:]), len(value)}
}
