package function

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/arith"
)

// declareStringBuilders declares the functions that make new strings out of others.
func declareStringBuilders(t *table) {
	one, three := takes(tText), takes(tText, tText, tText)
	t.scalar("lower", one, tText, lowerCase, "Converts to lower case.").neverFails()
	t.scalar("upper", one, tText, changeCase('a', unicode.ToUpper), "Converts to upper case.").neverFails()
	t.scalar("initcap", one, tText, rewriteText(appendCapitalized), "Capitalizes each word.").neverFails()
	t.scalar("reverse", one, tText, rewriteText(appendReversed), "Reverses the characters.").neverFails()
	t.scalar("md5", one, tText, rewriteText(appendMD5), "Returns the MD5 hash in hexadecimal.").neverFails()
	t.scalar("chr", takes(tInt4), tText, characterOf, "Returns the character that has a code point.")
	for _, integer := range takes(tInt4, tInt8) {
		t.scalar("to_bin", takes(integer), tText, bitsInBase(2, integer), "Writes the bits in binary.").neverFails()
		t.scalar("to_oct", takes(integer), tText, bitsInBase(8, integer), "Writes the bits in octal.").neverFails()
		t.scalar("to_hex", takes(integer), tText, bitsInBase(16, integer),
			"Writes the bits in hexadecimal.").neverFails()
	}
	t.scalar("repeat", takes(tText, tInt4), tText, repeatText, "Repeats a string.")
	t.scalar("replace", three, tText, replaceText, "Replaces each occurrence of a substring.")
	t.scalar("translate", three, tText, translateText, "Replaces each character of one set by that of another.")
	for _, args := range [][]column.Type{takes(tText, tInt4), takes(tText, tInt4, tText)} {
		t.scalar("lpad", args, tText, padText(true), "Fills on the left, or cuts, to a length.")
		t.scalar("rpad", args, tText, padText(false), "Fills on the right, or cuts, to a length.")
	}
	for _, args := range [][]column.Type{takes(tText, tText, tInt4), takes(tText, tText, tInt4, tInt4)} {
		t.scalar("overlay", args, tText, overlayText, "Replaces the characters at a position.")
	}
}

var lowerCase = changeCase('A', unicode.ToLower)

// changeCase maps each character. Among ASCII, only the 26 from first on change.
func changeCase(first byte, change func(rune) rune) Kernel {
	general := rewriteText(func(dst []byte, s string) []byte {
		for _, r := range s {
			dst = utf8.AppendRune(dst, change(r))
		}
		return dst
	})
	return func(args []*column.Vector, out *column.Vector) error {
		if !column.IsASCII(args[0]) {
			return general(args, out)
		}
		out.Reset(out.Type, 0)
		out.Append(args[0])
		// Adding to an ASCII byte carries into its top bit just when it is past a bound.
		const ones = 0x0101010101010101
		fromFirst, pastLast := uint64(0x80-first)*ones, uint64(0x80-first-26)*ones
		data := out.Data
		for ; len(data) >= 8; data = data[8:] {
			w := binary.LittleEndian.Uint64(data)
			low := w &^ (0x80 * ones) // bytes between the rows need not be ASCII
			binary.LittleEndian.PutUint64(data, w^(low+fromFirst)&^(low+pastLast)&(0x80*ones)>>2)
		}
		for i, c := range data {
			data[i] = c ^ byte(simd.Bit(c-first < 26))<<5
		}
		return nil
	}
}

func appendCapitalized(dst []byte, s string) []byte {
	inWord := false
	for _, r := range s {
		if inWord {
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		} else {
			dst = utf8.AppendRune(dst, unicode.ToUpper(r))
		}
		inWord = isAlphanumeric(r)
	}
	return dst
}

func isAlphanumeric(r rune) bool {
	return r >= '0' && r <= '9' || unicode.IsLetter(r) ||
		r >= utf8.RuneSelf && unicode.In(r, unicode.Nl, unicode.Other_Alphabetic)
}

func appendReversed(dst []byte, s string) []byte {
	for s != "" {
		last := charOffsetFromEnd(s, 1)
		dst, s = append(dst, s[last:]...), s[:last]
	}
	return dst
}

func characterOf(args []*column.Vector, out *column.Vector) error {
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		switch r := rune(args[0].Words[i]); {
		case r < 0:
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "character number must be positive")
		case r == 0:
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "null character not permitted")
		case r > unicode.MaxRune:
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character too large for encoding: %d", r)
		case !utf8.ValidRune(r):
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", r)
		default:
			return utf8.AppendRune(dst, r), nil
		}
	})
}

// appendCycle appends size bytes of s repeated. If s is empty, so is size.
func appendCycle(dst []byte, s string, size int) []byte {
	start := len(dst)
	dst = append(slices.Grow(dst, size), s[:min(len(s), size)]...)
	for done := len(dst) - start; done < size; done = len(dst) - start {
		dst = append(dst, dst[start:start+min(done, size-done)]...)
	}
	return dst
}

func repeatText(args []*column.Vector, out *column.Vector) error {
	size := func(i int) int { return len(args[0].Text(i)) * int(max(args[1].Words[i], 0)) }
	return buildSized(out, size, func(dst []byte, i int) []byte { return appendCycle(dst, args[0].Text(i), size(i)) })
}

func padText(left bool) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		layout := func(i int) (kept, fill string, fillBytes int) {
			s, length, fill := args[0].Text(i), int(args[1].Words[i]), textOr(args, 2, i, " ")
			kept = s[:column.CharOffset(s, length)]
			if missing := length - utf8.RuneCountInString(kept); missing > 0 && fill != "" {
				period := utf8.RuneCountInString(fill)
				fillBytes = missing/period*len(fill) + column.CharOffset(fill, missing%period)
			}
			return kept, fill, fillBytes
		}
		return buildSized(out, func(i int) int {
			kept, _, fillBytes := layout(i)
			return len(kept) + fillBytes
		}, func(dst []byte, i int) []byte {
			kept, fill, fillBytes := layout(i)
			if left {
				return append(appendCycle(dst, fill, fillBytes), kept...)
			}
			return appendCycle(append(dst, kept...), fill, fillBytes)
		})
	}
}

func replaceText(args []*column.Vector, out *column.Vector) error {
	return buildSized(out, func(i int) int {
		s, old, replacement := args[0].Text(i), args[1].Text(i), args[2].Text(i)
		if old == "" || len(replacement) <= len(old) {
			return len(s)
		}
		return len(s) + strings.Count(s, old)*(len(replacement)-len(old))
	}, func(dst []byte, i int) []byte {
		s, old, replacement := args[0].Text(i), args[1].Text(i), args[2].Text(i)
		for at := strings.Index(s, old); at >= 0 && old != ""; at = strings.Index(s, old) {
			dst, s = append(append(dst, s[:at]...), replacement...), s[at+len(old):]
		}
		return append(dst, s...)
	})
}

func translateText(args []*column.Vector, out *column.Vector) error {
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		from, to := args[1].Text(i), args[2].Text(i)
		for _, r := range args[0].Text(i) {
			if at := strings.IndexRune(from, r); at < 0 {
				dst = utf8.AppendRune(dst, r)
			} else {
				rest := to[column.CharOffset(to, utf8.RuneCountInString(from[:at])):]
				dst = append(dst, rest[:column.CharOffset(rest, 1)]...)
			}
		}
		return dst, nil
	})
}

func overlayText(args []*column.Vector, out *column.Vector) error {
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		s, inserted, start := args[0].Text(i), args[1].Text(i), args[2].Words[i]
		end := start + wordOr(args, 3, i, int64(utf8.RuneCountInString(inserted)))
		if start < 1 {
			return nil, errNegativeSubstring
		}
		if end > math.MaxInt32 {
			return nil, arith.OutOfRange(column.Int4)
		}
		dst = append(dst, s[:column.CharOffset(s, int(start-1))]...)
		return append(append(dst, inserted...), s[column.CharOffset(s, int(end-1)):]...), nil
	})
}

func bitsInBase(base int, t column.Type) Kernel {
	mask := uint64(math.MaxUint64) >> (64 - 8*t.Size())
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			return strconv.AppendUint(dst, uint64(args[0].Words[i])&mask, base), nil
		})
	}
}
