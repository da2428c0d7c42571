package column

import (
	"encoding/hex"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// UUIDBytes is the size of a uuid.
const UUIDBytes = 16

var (
	byteaCodec = FixedCodec(EachSpan(parseBytea), EachSpan(receiveRaw), appendBytea, appendRaw)
	uuidCodec  = FixedCodec(EachSpan(parseUUID), EachSpan(receiveUUID), appendUUID, appendRaw)
)

func parseBytea(dst []byte, _ Type, s string) ([]byte, error) {
	if digits, ok := strings.CutPrefix(s, `\x`); ok {
		return DecodeHex(dst, digits)
	}
	return DecodeEscapes(dst, s)
}

// DecodeHex appends the bytes that pairs of hexadecimal digits stand for.
func DecodeHex(dst []byte, s string) ([]byte, error) {
	for s = strings.TrimLeft(s, " \t\r\n"); s != ""; s = strings.TrimLeft(s, " \t\r\n") {
		var b byte
		for range 2 {
			if s == "" {
				return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
			}
			digit := digitValue(s[0])
			if digit >= 16 {
				return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid hexadecimal digit: "%s"`,
					s[:CharOffset(s, 1)])
			}
			b, s = b<<4|byte(digit), s[1:]
		}
		dst = append(dst, b)
	}
	return dst, nil
}

// DecodeEscapes appends s with its doubled backslashes and octal escapes undone.
func DecodeEscapes(dst []byte, s string) ([]byte, error) {
	for {
		plain, rest, found := strings.Cut(s, `\`)
		dst = append(dst, plain...)
		switch {
		case !found:
			return dst, nil
		case strings.HasPrefix(rest, `\`):
			dst, s = append(dst, '\\'), rest[1:]
		case len(rest) >= 3 && rest[0]-'0' < 4 && rest[1]-'0' < 8 && rest[2]-'0' < 8:
			dst, s = append(dst, (rest[0]-'0')<<6|(rest[1]-'0')<<3|(rest[2]-'0')), rest[3:]
		default:
			return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
	}
}

func appendBytea(dst []byte, v *Vector, row int) []byte {
	return hex.AppendEncode(append(dst, `\x`...), v.Bytes(row))
}

func receiveRaw(dst []byte, _ Type, s string) ([]byte, error) { return append(dst, s...), nil }

// parseUUID takes a hyphen after any group of four digits, and braces around all.
func parseUUID(dst []byte, _ Type, text string) ([]byte, error) {
	s := text
	if len(s) > 2 && s[0] == '{' && s[len(s)-1] == '}' {
		s = s[1 : len(s)-1]
	}
	for i := range UUIDBytes {
		if i > 0 && i%2 == 0 {
			s = strings.TrimPrefix(s, "-")
		}
		if len(s) < 2 {
			return nil, SyntaxError(UUID, text)
		}
		high, low := digitValue(s[0]), digitValue(s[1])
		if max(high, low) >= 16 || i == UUIDBytes-1 && len(s) > 2 {
			return nil, SyntaxError(UUID, text)
		}
		dst, s = append(dst, byte(high<<4|low)), s[2:]
	}
	return dst, nil
}

func receiveUUID(dst []byte, _ Type, s string) ([]byte, error) {
	return append(dst, s...), CheckBinarySize(s, UUIDBytes)
}

func appendUUID(dst []byte, v *Vector, row int) []byte {
	b := v.Bytes(row)
	for _, size := range [...]int{4, 2, 2, 2} {
		dst, b = append(hex.AppendEncode(dst, b[:size]), '-'), b[size:]
	}
	return hex.AppendEncode(dst, b)
}

func appendRaw(dst []byte, v *Vector, row int) []byte { return append(dst, v.Bytes(row)...) }
