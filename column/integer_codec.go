package column

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

var boolCodec = FixedCodec(EachWord(parseBool), EachWord(receiveBool), appendBool, sendByte)

func integerCodec(send Appender) func(Type, *datetime.Style) Codec {
	return FixedCodec(parseIntegers, EachWord(receiveInteger), appendInteger, send)
}

func parseBool(_ Type, s string) (int64, error) {
	switch strings.ToLower(trimSpace(s)) {
	case "t", "tr", "tru", "true", "y", "ye", "yes", "on", "1":
		return 1, nil
	case "f", "fa", "fal", "fals", "false", "n", "no", "of", "off", "0":
		return 0, nil
	}
	return 0, SyntaxError(Bool, s)
}

func receiveBool(t Type, s string) (int64, error) {
	n, err := receiveInteger(t, s)
	return min(n*n, 1), err
}

func appendBool(dst []byte, v *Vector, row int) []byte {
	return append(dst, "ft"[v.Words[row]&1])
}

func sendByte(dst []byte, v *Vector, row int) []byte { return append(dst, byte(v.Words[row])) }

func parseIntegers(in, out *Vector) (row int, err error) {
	greatest := int64(math.MaxInt64) >> (64 - 8*out.Type.Size())
	data, words := in.Data, out.Words[:len(in.Words)]
	for i, span := range in.Words {
		digits, ok := loadDigits(data, span)
		if n := digitsValue(digits); ok && nonDigits(digits) == 0 && n <= greatest {
			words[i] = n
		} else if in.IsNull(i) {
			words[i] = 0
		} else if words[i], err = parseInteger(out.Type.Kind, in.Text(i), greatest); err != nil {
			return i, err
		}
	}
	return 0, nil
}

func parseInteger(kind Kind, s string, greatest int64) (int64, error) {
	n, scale, ok := decimal.ParsePlain(s)
	if ok && scale == 0 && s[len(s)-1] != '.' && n >= ^greatest && n <= greatest {
		return n, nil
	}
	digits, negative := decimal.CutSign(trimSpace(s))
	digits, base := cutBase(digits)
	limit := uint64(greatest)
	if negative {
		limit++
	}
	var magnitude uint64
	for i := range len(digits) {
		if digits[i] == '_' && (i > 0 || base != 10) && i+1 < len(digits) && digits[i+1] != '_' {
			continue
		}
		digit := digitValue(digits[i])
		if digit >= base {
			return 0, SyntaxError(kind, s)
		}
		high, low := bits.Mul64(magnitude, base)
		magnitude = low + digit
		if high != 0 || low > limit || magnitude > limit {
			return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, s, kind)
		}
	}
	if digits == "" {
		return 0, SyntaxError(kind, s)
	}
	if negative {
		magnitude = -magnitude
	}
	return int64(magnitude), nil
}

func cutBase(s string) (digits string, base uint64) {
	if len(s) >= 2 && s[0] == '0' {
		switch s[1] {
		case 'x', 'X':
			return s[2:], 16
		case 'o', 'O':
			return s[2:], 8
		case 'b', 'B':
			return s[2:], 2
		}
	}
	return s, 10
}

// digitValue returns the value of a hexadecimal digit, and 16 for anything else.
func digitValue(c byte) uint64 {
	if c-'0' <= 9 {
		return uint64(c - '0')
	}
	return 10 + uint64(min(c|0x20-'a', 6))
}

// receiveInteger reads a signed integer of t's size.
func receiveInteger(t Type, s string) (int64, error) {
	if err := CheckBinarySize(s, int(t.Size())); err != nil {
		return 0, err
	}
	return bigEndian(s), nil
}

func appendInteger(dst []byte, v *Vector, row int) []byte {
	return decimal.AppendInteger(dst, v.Words[row])
}

func sendInt16(dst []byte, v *Vector, row int) []byte {
	return binary.BigEndian.AppendUint16(dst, uint16(v.Words[row]))
}

func sendInt32(dst []byte, v *Vector, row int) []byte {
	return binary.BigEndian.AppendUint32(dst, uint32(v.Words[row]))
}

func sendInt64(dst []byte, v *Vector, row int) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(v.Words[row]))
}
