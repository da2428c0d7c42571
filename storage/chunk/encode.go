package chunk

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// A stored chunk is, with numbers as varints:
//
//	rows, null count, [the nulls as words of 0 or 1], form, body, 8 bytes of checksum
//
// A list of words is: coding, least word, offset of the greatest, and the coding's data.
// A list of spans is: their lengths as words, compression, byte count, the bytes.
const (
	formWords = iota // scale, words
	formDict         // number of values, the values as spans, the codes as words
	formSpans        // spans
)

const (
	codingPacked = iota // frame of reference: each word's offset from the least, bit-packed
	codingDeltas        // bit width, then each word's step up from the one before, bit-packed
	codingRuns          // number of runs, their words, their lengths
)

const (
	compressionNone = iota
	compressionS2
)

const (
	checksumBytes = 8
	// minRunLength is the mean length at which runs are stored as such.
	minRunLength = 8
	// minCompressedBytes is the least text that is worth compressing.
	minCompressedBytes = 256
)

// Summary is what encoding learns about a chunk.
type Summary struct {
	// Min and Max are set for a discrete type that has a value other than null.
	Min   int64 `json:",omitzero"`
	Max   int64 `json:",omitzero"`
	Nulls int   `json:",omitzero"`
	// Bytes is the total length of the values if they are spans.
	Bytes int64 `json:",omitzero"`
	// Ascending says that the type is ordinal, no row is null, and none is less
	// than the one before.
	Ascending bool `json:",omitzero"`
}

// Encoder turns vectors into stored chunks, reusing its buffers.
// The zero value is ready for one goroutine to use.
type Encoder struct {
	filled, deltas, lengths []int64
	runWords, runLengths    []int64
	text, compressed        []byte
	dictionary              dictionary
	scaled                  column.Vector
}

// Encode appends the stored form of v, a flat vector of 1 to MaxRows rows and at
// most 2 GiB. It adds v's values to distinct unless that is nil.
func (e *Encoder) Encode(dst []byte, v *column.Vector, distinct *Counter) ([]byte, Summary) {
	if v.Spans && v.Type.Kind == column.Numeric && e.scale(v) {
		v = &e.scaled
	}
	start := len(dst)
	summary := Summary{Nulls: countTrue(v.Nulls)}
	dst = appendNumbers(dst, v.Len(), summary.Nulls)
	words := v.Words
	if summary.Nulls > 0 {
		dst = e.appendNulls(dst, v.Nulls)
		words = e.fillNulls(v)
	}
	if summary.Nulls == v.Len() {
		distinct = nil
	}
	if v.Spans {
		dst = e.appendSpanBody(dst, v, words, &summary, distinct)
	} else {
		p := profileOf(words)
		dst = e.appendProfiled(appendNumbers(dst, formWords, int(uint16(v.Scale))), words, p)
		distinct.addWords(words, p)
		if v.Type.IsDiscrete() {
			summary.Min, summary.Max = p.min, p.max
			summary.Ascending = p.ascending && summary.Nulls == 0 && v.Type.IsOrdinal()
		}
	}
	return binary.LittleEndian.AppendUint64(dst, xxh3.Hash(dst[start:])), summary
}

// scale makes e.scaled the numerics in v as words, if they all fit at one scale.
func (e *Encoder) scale(v *column.Vector) bool {
	out := &e.scaled
	out.Reset(v.Type, v.Len())
	for i := range v.Words {
		if v.IsNull(i) {
			out.SetNull(i)
			continue
		}
		value := v.Numeric(i)
		word, fits := value.Scaled()
		if !fits || !out.Spans && value.Scale() != int(out.Scale) {
			return false
		}
		out.SetScale(int16(value.Scale()))
		out.Words[i] = word
	}
	return !out.Spans
}

func appendNumbers(dst []byte, numbers ...int) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

func countTrue(flags []bool) (n int) {
	for _, f := range flags {
		n += int(simd.Bit(f))
	}
	return n
}

func (e *Encoder) appendNulls(dst []byte, nulls []bool) []byte {
	e.filled = column.Resize(e.filled, len(nulls))
	for i, null := range nulls {
		e.filled[i] = simd.Bit(null)
	}
	return e.appendWords(dst, e.filled)
}

// fillNulls returns v's words with a neighbour's in place of each null's, so that
// nulls add nothing to the range, the runs or the dictionary.
func (e *Encoder) fillNulls(v *column.Vector) []int64 {
	var last int64
	if first := slices.Index(v.Nulls, false); first >= 0 {
		last = v.Words[first]
	}
	e.filled = column.Resize(e.filled, v.Len())
	for i, w := range v.Words {
		if !v.Nulls[i] {
			last = w
		}
		e.filled[i] = last
	}
	return e.filled
}

// profile is what decides how words are coded.
type profile struct {
	min, max  int64
	ascending bool
	runs      int // counted only until it is plain that runs do not pay
}

func (p profile) spread() uint64 { return uint64(p.max - p.min) }

func profileOf(words []int64) profile {
	const stride = 512
	p := profile{ascending: slices.IsSorted(words), runs: 1}
	if p.ascending {
		p.min, p.max = words[0], words[len(words)-1]
	} else {
		p.min, p.max = simd.MinMax(words)
	}
	for at := 1; at < len(words) && p.runs*minRunLength <= len(words); at += stride {
		p.runs += countChanges(words[at-1], words[at:min(at+stride, len(words))])
	}
	return p
}

func countChanges(last int64, words []int64) (n int) {
	for _, w := range words {
		n += int(simd.Bit(w != last))
		last = w
	}
	return n
}

func (e *Encoder) appendWords(dst []byte, words []int64) []byte {
	return e.appendProfiled(dst, words, profileOf(words))
}

func (e *Encoder) appendProfiled(dst []byte, words []int64, p profile) []byte {
	if p.runs == 1 || p.runs*minRunLength > len(words) {
		return e.appendEach(dst, words, p)
	}
	values, lengths, start := e.runWords[:0], e.runLengths[:0], 0
	for i, w := range words {
		if w != words[start] {
			values, lengths, start = append(values, words[start]), append(lengths, int64(i-start)), i
		}
	}
	e.runWords, e.runLengths = append(values, words[start]), append(lengths, int64(len(words)-start))
	dst = appendNumbers(appendHead(dst, codingRuns, p), len(e.runWords))
	dst = e.appendEach(dst, e.runWords, p)
	return e.appendEach(dst, e.runLengths, profileOf(e.runLengths))
}

// appendEach codes words one by one, without looking for runs.
func (e *Encoder) appendEach(dst []byte, words []int64, p profile) []byte {
	if !p.ascending || p.spread() == 0 {
		return appendPacked(appendHead(dst, codingPacked, p), words, p.min, packedWidth(p.spread()))
	}
	e.deltas = column.Resize(e.deltas, len(words))
	deltas, last, seen := e.deltas[:len(words)], p.min, int64(0)
	for i, w := range words {
		deltas[i], seen, last = w-last, seen|(w-last), w
	}
	width := packedWidth(uint64(seen))
	return appendPacked(appendNumbers(appendHead(dst, codingDeltas, p), width), deltas, 0, width)
}

func appendHead(dst []byte, coding int, p profile) []byte {
	return binary.AppendUvarint(binary.AppendVarint(appendNumbers(dst, coding), p.min), p.spread())
}

// appendSpanBody stores v, whose spans with the nulls filled in are filled.
func (e *Encoder) appendSpanBody(
	dst []byte, v *column.Vector, filled []int64, summary *Summary, distinct *Counter,
) []byte {
	summary.Bytes = totalLength(v)
	if d := &e.dictionary; summary.Nulls < v.Len() && d.build(filled, v.Data) {
		distinct.addSpans(d.values, v.Data)
		dst = e.appendSpans(appendNumbers(dst, formDict, len(d.values)), d.values, v.Data)
		return e.appendWords(dst, d.codes)
	}
	distinct.addSpans(filled, v.Data)
	if summary.Nulls > 0 {
		for i, null := range v.Nulls {
			if null {
				filled[i] = 0
			}
		}
	}
	return e.appendSpans(appendNumbers(dst, formSpans), filled, v.Data)
}

func totalLength(v *column.Vector) (total int64) {
	nulls := v.Nulls
	for i, s := range v.Words {
		if nulls == nil || !nulls[i] {
			total += int64(column.SpanLength(s))
		}
	}
	return total
}

func (e *Encoder) appendSpans(dst []byte, spans []int64, data []byte) []byte {
	e.lengths = column.Resize(e.lengths, len(spans))
	lengths, start := e.lengths[:len(spans)], column.SpanOffset(spans[0])
	end, gaps := start, 0
	for i, s := range spans {
		lengths[i] = int64(column.SpanLength(s))
		gaps |= column.SpanOffset(s) ^ end
		end += column.SpanLength(s)
	}
	dst = e.appendWords(dst, lengths)
	if gaps == 0 {
		return e.appendText(dst, data[start:end])
	}
	text := slices.Grow(e.text[:0], end-start)
	for _, s := range spans {
		text = append(text, column.SpanBytes(data, s)...)
	}
	e.text = text
	return e.appendText(dst, text)
}

func (e *Encoder) appendText(dst, text []byte) []byte {
	compression := compressionNone
	if len(text) >= minCompressedBytes {
		//nolint:staticcheck // S2 is part of the stored format
		e.compressed = s2.Encode(e.compressed[:cap(e.compressed)], text)
		if len(e.compressed) < len(text)-len(text)/8 {
			compression, text = compressionS2, e.compressed
		}
	}
	return append(appendNumbers(dst, compression, len(text)), text...)
}
