package function

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// declareStringParts declares the functions that measure strings, search them or take parts of them.
func declareStringParts(t *table) {
	one, two := takes(tText), takes(tText, tText)
	for _, name := range []string{"length", "char_length", "character_length"} {
		t.scalar(name, one, tInt4, countCharacters, "Counts the characters.").neverFails()
	}
	for _, text := range takes(tText, tChar) {
		t.scalar("octet_length", takes(text), tInt4, countBytes, "Counts the bytes.").neverFails()
	}
	t.scalar("bit_length", one, tInt4, measureText(func(s string) int { return 8 * len(s) }),
		"Counts the bits.").neverFails()
	t.scalar("ascii", one, tInt4, measureText(firstCodePoint),
		"Returns the code point of the first character.").neverFails()
	for _, name := range []string{"position", "strpos"} {
		t.scalar(name, two, tInt4, findSubstring, "Finds where a substring first starts, or 0.").neverFails()
	}
	for _, name := range []string{"starts_with", "^@"} {
		t.scalar(name, two, tBool, startsWith, "Tests for a prefix.").neverFails()
	}
	for _, name := range []string{"substring", "substr"} {
		t.scalar(name, takes(tText, tInt4), tText, substring, "Takes the characters from a position on.").neverFails()
		t.scalar(name, takes(tText, tInt4, tInt4), tText, substring, "Takes some characters from a position on.").
			safeWith(2, func(count column.Value) bool { return count.Word >= 0 })
	}
	t.scalar("left", takes(tText, tInt4), tText, leftPart,
		"Takes the first n characters, or all but the last -n.").neverFails()
	t.scalar("right", takes(tText, tInt4), tText, rightPart,
		"Takes the last n characters, or all but the first -n.").neverFails()
	for _, args := range [][]column.Type{one, two} {
		t.scalar("btrim", args, tText, trimEnds(true, true),
			"Drops spaces, or given characters, from both ends.").neverFails()
		t.scalar("ltrim", args, tText, trimEnds(true, false),
			"Drops spaces, or given characters, from the start.").neverFails()
		t.scalar("rtrim", args, tText, trimEnds(false, true),
			"Drops spaces, or given characters, from the end.").neverFails()
	}
	t.scalar("split_part", takes(tText, tText, tInt4), tText, splitPart,
		"Takes the nth field, counting from the end if n is negative.").
		safeWith(2, func(n column.Value) bool { return n.Word != 0 })
}

func countBytes(args []*column.Vector, out *column.Vector) error {
	for i, span := range args[0].Words {
		out.Words[i] = int64(column.SpanLength(span))
	}
	return nil
}

func countCharacters(args []*column.Vector, out *column.Vector) error {
	if column.IsASCII(args[0]) {
		return countBytes(args, out)
	}
	return measureText(utf8.RuneCountInString)(args, out)
}

func firstCodePoint(s string) int {
	for _, r := range s {
		return int(r)
	}
	return 0
}

func findSubstring(args []*column.Vector, out *column.Vector) error {
	for i := range out.Words {
		s := args[0].Text(i)
		at := strings.Index(s, args[1].Text(i))
		if at > 0 {
			at = utf8.RuneCountInString(s[:at])
		}
		out.Words[i] = int64(at + 1)
	}
	return nil
}

func startsWith(args []*column.Vector, out *column.Vector) error {
	for i := range out.Words {
		out.Words[i] = simd.Bit(strings.HasPrefix(args[0].Text(i), args[1].Text(i)))
	}
	return nil
}

var errNegativeSubstring = sqlerr.New(sqlerr.SubstringError, "negative substring length not allowed")

func substring(args []*column.Vector, out *column.Vector) (err error) {
	sliceRows(args[0], out, func(s string, i int) (int, int) {
		skipped, count := args[1].Words[i]-1, wordOr(args, 2, i, math.MaxUint32)
		if count < 0 {
			err = errNegativeSubstring
		}
		from := column.CharOffset(s, int(skipped))
		return from, from + column.CharOffset(s[from:], int(count+min(skipped, 0)))
	})
	return err
}

// charOffsetFromEnd returns where the last n characters of s start.
func charOffsetFromEnd(s string, n int) int {
	at := len(s)
	for n > 0 && at > 0 {
		at--
		if utf8.RuneStart(s[at]) {
			n--
		}
	}
	return at
}

func leftPart(args []*column.Vector, out *column.Vector) error {
	sliceRows(args[0], out, func(s string, i int) (int, int) {
		n := int(args[1].Words[i])
		if n < 0 {
			return 0, charOffsetFromEnd(s, -n)
		}
		return 0, column.CharOffset(s, n)
	})
	return nil
}

func rightPart(args []*column.Vector, out *column.Vector) error {
	sliceRows(args[0], out, func(s string, i int) (int, int) {
		n := int(args[1].Words[i])
		if n < 0 {
			return column.CharOffset(s, -n), len(s)
		}
		return charOffsetFromEnd(s, n), len(s)
	})
	return nil
}

func trimEnds(start, end bool) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		sliceRows(args[0], out, func(s string, i int) (from, to int) {
			set := textOr(args, 1, i, " ")
			if end {
				s = strings.TrimRight(s, set)
			}
			if start {
				from = len(s) - len(strings.TrimLeft(s, set))
			}
			return from, len(s)
		})
		return nil
	}
}

func splitPart(args []*column.Vector, out *column.Vector) (err error) {
	sliceRows(args[0], out, func(s string, i int) (int, int) {
		n := int(args[2].Words[i])
		if n == 0 {
			err = sqlerr.New(sqlerr.InvalidParameterValue, "field position must not be zero")
		}
		return fieldBounds(s, args[1].Text(i), n)
	})
	return err
}

func fieldBounds(s, delimiter string, n int) (from, to int) {
	if delimiter == "" {
		if n == 1 || n == -1 {
			return 0, len(s)
		}
		return 0, 0
	}
	if n < 0 {
		n += strings.Count(s, delimiter) + 2
	}
	for field := range strings.SplitSeq(s, delimiter) {
		n--
		if n == 0 {
			return from, from + len(field)
		}
		from += len(field) + len(delimiter)
	}
	return 0, 0
}
