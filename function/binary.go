package function

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/arith"
)

func declareBinaryStrings(t *table) {
	one, two := takes(tBytea), takes(tBytea, tBytea)
	t.scalar("||", two, tBytea, concatenate, "Joins two binary strings.")
	t.scalar("length", one, tInt4, countBytes, "Counts the bytes.").neverFails()
	t.scalar("octet_length", one, tInt4, countBytes, "Counts the bytes.").neverFails()
	t.scalar("bit_length", one, tInt4, measureText(func(s string) int { return 8 * len(s) }),
		"Counts the bits.").neverFails()
	t.scalar("bit_count", one, tInt8, measureText(countOnes), "Counts the bits that are set.").neverFails()
	t.scalar("position", two, tInt4, findBytes, "Finds where a substring first starts, or 0.").neverFails()
	t.scalar("reverse", one, tBytea, rewriteText(appendReversedBytes), "Reverses the bytes.").neverFails()
	for length := range 2 {
		for _, name := range []string{"substring", "substr"} {
			t.scalar(name, takes(tBytea, tInt4, tInt4)[:2+length], tBytea, sliceBytes,
				"Takes the bytes from a position on.")
		}
		t.scalar("overlay", takes(tBytea, tBytea, tInt4, tInt4)[:3+length], tBytea, overlayBytes,
			"Replaces the bytes at a position.")
	}
	t.scalar("btrim", two, tBytea, trimBytes(true, true), "Drops given bytes from both ends.").neverFails()
	t.scalar("ltrim", two, tBytea, trimBytes(true, false), "Drops given bytes from the start.").neverFails()
	t.scalar("rtrim", two, tBytea, trimBytes(false, true), "Drops given bytes from the end.").neverFails()
	t.scalar("get_byte", takes(tBytea, tInt4), tInt4, getBits(8), "Takes a byte, counting from 0.")
	t.scalar("get_bit", takes(tBytea, tInt8), tInt4, getBits(1), "Takes a bit, counting from 0.")
	t.scalar("set_byte", takes(tBytea, tInt4, tInt4), tBytea, setBits(8), "Sets a byte, counting from 0.")
	t.scalar("set_bit", takes(tBytea, tInt8, tInt4), tBytea, setBits(1), "Sets a bit, counting from 0.")
	for _, integer := range integerTypes {
		t.cast(integer, tBytea, Explicit, integersToBytes).neverFails()
		t.cast(tBytea, integer, Explicit, bytesToIntegers)
	}
}

func countOnes(s string) (n int) {
	for i := range len(s) {
		n += bits.OnesCount8(s[i])
	}
	return n
}

func findBytes(args []*column.Vector, out *column.Vector) error {
	return buildWords(out, func(i int) (int64, error) {
		return int64(strings.Index(args[0].Text(i), args[1].Text(i)) + 1), nil
	})
}

func appendReversedBytes(dst []byte, s string) []byte {
	dst = append(dst, s...)
	slices.Reverse(dst[len(dst)-len(s):])
	return dst
}

// within returns the offset nearest to a position that counts from 1.
func within(s string, position int64) int { return int(min(max(position-1, 0), int64(len(s)))) }

func sliceBytes(args []*column.Vector, out *column.Vector) (err error) {
	sliceRows(args[0], out, func(s string, i int) (int, int) {
		start, count := args[1].Words[i], wordOr(args, 2, i, 1<<40)
		if count < 0 {
			count, err = 0, errNegativeSubstring
		}
		return within(s, start), within(s, start+count)
	})
	return err
}

func overlayBytes(args []*column.Vector, out *column.Vector) error {
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		s, inserted, start := args[0].Text(i), args[1].Text(i), args[2].Words[i]
		if start < 1 {
			return nil, errNegativeSubstring
		}
		end := start + wordOr(args, 3, i, int64(len(inserted)))
		if end > math.MaxInt32 {
			return nil, arith.OutOfRange(column.Int4)
		}
		dst = append(append(dst, s[:within(s, start)]...), inserted...)
		return append(dst, s[within(s, end):]...), nil
	})
}

func trimBytes(left, right bool) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		sliceRows(args[0], out, func(s string, i int) (from, to int) {
			set := args[1].Text(i)
			for to = len(s); right && to > 0 && strings.IndexByte(set, s[to-1]) >= 0; {
				to--
			}
			for left && from < to && strings.IndexByte(set, s[from]) >= 0 {
				from++
			}
			return from, to
		})
		return nil
	}
}

// bitsAt returns where the field lies that the second argument numbers, among fields of a width.
func bitsAt(args []*column.Vector, row int, width int64) (offset, shift int64, err error) {
	n, count := args[1].Words[row], int64(len(args[0].Bytes(row)))*8/width
	if n < 0 || n >= count {
		return 0, 0, sqlerr.New(sqlerr.ArraySubscriptError, "index %d out of valid range, 0..%d", n, count-1)
	}
	return n * width / 8, n * width % 8, nil
}

func getBits(width int64) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		return buildWords(out, func(i int) (int64, error) {
			offset, shift, err := bitsAt(args, i, width)
			if err != nil {
				return 0, err
			}
			return int64(args[0].Bytes(i)[offset]) >> shift & (1<<width - 1), nil
		})
	}
}

func setBits(width int64) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			offset, shift, err := bitsAt(args, i, width)
			value := args[2].Words[i]
			if err != nil {
				return nil, err
			}
			if width == 1 && value&^1 != 0 {
				return nil, sqlerr.New(sqlerr.InvalidParameterValue, "new bit must be 0 or 1")
			}
			offset += int64(len(dst))
			dst = append(dst, args[0].Bytes(i)...)
			dst[offset] = dst[offset]&^byte((1<<width-1)<<shift) | byte(value<<shift)
			return dst, nil
		})
	}
}

func integersToBytes(args []*column.Vector, out *column.Vector) error {
	size := args[0].Type.Size()
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		for k := size - 1; k >= 0; k-- {
			dst = append(dst, byte(args[0].Words[i]>>(8*k)))
		}
		return dst, nil
	})
}

func bytesToIntegers(args []*column.Vector, out *column.Vector) error {
	size := int(out.Type.Size())
	return buildWords(out, func(i int) (n int64, err error) {
		if len(args[0].Bytes(i)) > size {
			return 0, arith.OutOfRange(out.Type.Kind)
		}
		for _, b := range args[0].Bytes(i) {
			n = n<<8 | int64(b)
		}
		return n << (64 - 8*size) >> (64 - 8*size), nil
	})
}
