package column

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

var stringCodec = FixedCodec(parseStrings, parseStrings, appendRaw, appendRaw)

func parseStrings(in, out *Vector) (int, error) {
	if out.Type.Length == 0 && isDenseText(in) {
		return fit(in, out, false, false)
	}
	if IsASCII(in) {
		return fit(in, out, true, false)
	}
	for i := range in.Words {
		if in.IsNull(i) {
			continue
		}
		if invalid := CheckUTF8(in.Text(i)); invalid != nil {
			var before Vector
			before.View(in, 0, i)
			if row, err := fit(&before, out, false, false); err != nil {
				return row, err
			}
			return i, invalid
		}
	}
	return fit(in, out, false, false)
}

// isDenseText reports whether the spans lie close together in text that CheckUTF8 takes, and cut no character of it.
func isDenseText(v *Vector) bool {
	const leastBytes, sparsest = 16, 8
	// Short values are checked faster one by one, and two of them tell of the rest.
	if v.Len() == 0 || max(SpanLength(v.Words[0]), SpanLength(v.Words[v.Len()/2])) < leastBytes {
		return false
	}
	data, from, to, total := v.Data, math.MaxInt, 0, 0
	for _, span := range v.Words {
		offset, length := SpanOffset(span), SpanLength(span)
		if length == 0 {
			continue
		}
		end := offset + length
		if !utf8.RuneStart(data[offset]) || end < len(data) && !utf8.RuneStart(data[end]) {
			return false
		}
		from, to, total = min(from, offset), max(to, end), total+length
	}
	return to-from <= sparsest*total && simd.IsText(data[from:to])
}

// CheckUTF8 refuses text that is not UTF-8 or that holds a zero byte.
func CheckUTF8(s string) error {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		s = s[size:]
	}
	claimed := bits.LeadingZeros8(^s[0])
	if claimed < 2 || claimed > utf8.UTFMax {
		claimed = 1
	}
	shown := fmt.Sprintf("% #x", s[:min(claimed, len(s))])
	return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": %s`, shown)
}

// IsASCII reports whether the spans of a flat vector are sure to hold only the
// bytes 1 to 127. Bytes that lie between the spans may make it say no.
func IsASCII(v *Vector) bool {
	from, to, total := math.MaxInt, 0, 0
	for _, span := range v.Words {
		offset, length := SpanOffset(span), SpanLength(span)
		from, to, total = min(from, offset), max(to, offset+length), total+length
	}
	if total == 0 {
		return true
	}
	if to-from <= 2*total {
		return unusualBytes(v.Data[from:to]) == 0
	}
	var unusual uint64
	data := v.Data
	for _, span := range v.Words {
		offset, length := SpanOffset(span), SpanLength(span)
		if length <= 8 && offset+8 <= len(data) {
			unusual |= unusualIn(binary.LittleEndian.Uint64(data[offset:])) & (1<<(8*uint(length)) - 1)
		} else {
			unusual |= unusualBytes(data[offset : offset+length])
		}
	}
	return unusual&highBits == 0
}

// unusualIn sets the high bit of the first byte that is zero or not ASCII, and of none before it.
func unusualIn(word uint64) uint64 { return word | (word - eachByte) }

// unusualBytes is zero if all of b is ASCII other than zero.
func unusualBytes(b []byte) uint64 {
	le := binary.LittleEndian
	var unusual uint64
	if len(b) < 8 {
		for _, c := range b {
			unusual |= uint64(c | (c - 1))
		}
		return unusual & highBits
	}
	unusual = unusualIn(le.Uint64(b[len(b)-8:]))
	for ; len(b) >= 32; b = b[32:] {
		unusual |= unusualIn(le.Uint64(b)) | unusualIn(le.Uint64(b[8:])) | unusualIn(le.Uint64(b[16:])) |
			unusualIn(le.Uint64(b[24:]))
	}
	for ; len(b) >= 8; b = b[8:] {
		unusual |= unusualIn(le.Uint64(b))
	}
	return unusual & highBits
}

// CharOffset returns where the character after the first n of s starts, or len(s).
func CharOffset(s string, n int) int {
	if n >= len(s) {
		return len(s)
	}
	at := 0
	for ; n > 0 && at < len(s); n-- {
		at++
		if s[at-1] >= utf8.RuneSelf {
			at += bits.LeadingZeros8(^s[at-1]) - 1
		}
	}
	return at
}

// Fit sets out, which has been reset to a character type, to the strings of the
// flat vector in, cut and padded to that type's length. Unless truncate is set, only
// spaces may be cut. Out may share in's Data.
func Fit(in, out *Vector, truncate bool) error {
	_, err := fit(in, out, out.Type.Length > 0 && IsASCII(in), truncate)
	return err
}

func fit(in, out *Vector, ascii, truncate bool) (int, error) {
	limit, words := int(out.Type.Length), out.Words[:len(in.Words)]
	copy(words, in.Words)
	if out.Type.Kind == Name {
		cutNames(in, words)
	}
	if limit > 0 {
		shortest := limit
		for i, span := range words {
			length := SpanLength(span)
			shortest = min(shortest, length)
			if length <= limit || in.IsNull(i) {
				continue
			}
			s := in.Text(i)
			end := CharOffset(s, limit)
			if !truncate && strings.TrimLeft(s[end:], " ") != "" {
				return i, sqlerr.New(sqlerr.StringDataRightTruncation, "value too long for type %s", out.Type)
			}
			words[i] = Span(SpanOffset(span), end)
		}
		switch {
		case out.Type.Kind != Char, ascii && shortest == limit:
		case ascii && limit <= padBlock:
			padShort(in.Data, out, words)
			return 0, nil
		default:
			return pad(in, out, words)
		}
	}
	out.ShareData(in.Data)
	return 0, nil
}

const padBlock = 32

var spaces = [padBlock]byte(bytes.Repeat([]byte(" "), padBlock))

// pad moves words, which are spans of in's Data, to out's, with spaces after them.
func pad(in, out *Vector, words []int64) (int, error) {
	for i, span := range words {
		start := len(out.Data)
		if !in.IsNull(i) {
			value := SpanBytes(in.Data, span)
			missing := int(out.Type.Length) - utf8.RuneCount(value)
			if err := CheckSize(len(value)+missing, start); err != nil {
				return i, err
			}
			for out.Data = append(out.Data, value...); missing > 0; missing -= padBlock {
				out.Data = append(out.Data, spaces[:min(missing, padBlock)]...)
			}
		}
		out.SetTail(i, start)
	}
	return 0, nil
}

// padShort is pad for ASCII and a length of up to a block. It writes whole blocks, of
// which the next row overwrites the excess.
func padShort(src []byte, out *Vector, words []int64) {
	size := int(out.Type.Length)
	total := size * len(words)
	dst := slices.Grow(out.Data, total+padBlock)[:total+padBlock]
	for i, span := range words {
		offset, at := SpanOffset(span), i*size
		if offset+padBlock <= len(src) {
			block := [padBlock]byte(src[offset:])
			*(*[padBlock]byte)(dst[at:]) = block
		} else {
			copy(dst[at:], src[offset:])
		}
		*(*[padBlock]byte)(dst[at+min(SpanLength(span), size):]) = spaces
		words[i] = Span(at, size)
	}
	out.Data = dst[:total]
}
