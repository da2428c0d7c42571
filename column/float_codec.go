package column

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

var (
	float4Codec = FixedCodec(EachWord(parseFloat), EachWord(receiveFloat4), appendFloat4, sendFloat4)
	float8Codec = FixedCodec(EachWord(parseFloat), EachWord(receiveInteger), appendFloat8, sendInt64)
)

func floatWord(f float64) int64 { return int64(math.Float64bits(f)) }

func parseFloat(t Type, s string) (int64, error) {
	if f, ok := plainFloat(s); ok && t.Kind == Float8 {
		return floatWord(f), nil
	}
	text := s
	if s != "" && (ascii.IsSpace(s[0]) || ascii.IsSpace(s[len(s)-1])) {
		text = trimSpace(s)
	}
	unsigned, _ := decimal.CutSign(text)
	digits, base := cutBase(unsigned)
	number, exponentMarks := text, "eE"
	if base == 16 {
		exponentMarks = "pP"
		if !strings.ContainsAny(text, exponentMarks) {
			number += "p0" // C does not insist on an exponent
		}
	}
	f, err := strconv.ParseFloat(number, 8*int(t.Size()))
	switch {
	case len(unsigned) == 3 && strings.EqualFold(unsigned, "nan"):
		return floatWord(math.NaN()), nil
	case err != nil && !errors.Is(err, strconv.ErrRange), strings.IndexByte(text, '_') >= 0:
		return 0, SyntaxError(t.Kind, s)
	case err != nil, f == 0 && !spellsZero(digits, exponentMarks):
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, text, t.Kind)
	}
	return floatWord(f), nil
}

// plainFloat reads a number with few digits and no exponent. It is the quotient of two exact
// floats, which one division rounds rightly.
func plainFloat(s string) (f float64, ok bool) {
	const longest = len("-0.") + 15
	if len(s) > longest {
		return 0, false
	}
	n, scale, ok := decimal.ParsePlain(s)
	if !ok || n == 0 || max(n, -n) > 1<<53 {
		return 0, false
	}
	unit, _ := decimal.Pow10(int(scale)) // the length bounds it
	return float64(n) / float64(unit), true
}

// spellsZero tells a written zero from a number that underflowed.
func spellsZero(digits, exponentMarks string) bool {
	rest := strings.TrimLeft(digits, "0.")
	return rest == "" || strings.IndexByte(exponentMarks, rest[0]) >= 0
}

func receiveFloat4(t Type, s string) (int64, error) {
	n, err := receiveInteger(t, s)
	return floatWord(float64(math.Float32frombits(uint32(n)))), err
}

func sendFloat4(dst []byte, v *Vector, row int) []byte {
	return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(v.Floats()[row])))
}

// floatStyle says how floats of one width are written.
type floatStyle struct {
	size, mantissaBits int
	// Magnitudes from fixedFrom up to fixedBelow are written without an exponent.
	fixedFrom, fixedBelow float64
}

var (
	float4Style = floatStyle{32, 24, float64(float32(1e-4)), 1e6}
	float8Style = floatStyle{64, 53, 1e-4, 1e15}
)

func appendFloat4(dst []byte, v *Vector, row int) []byte {
	return float4Style.append(dst, v.Floats()[row])
}

func appendFloat8(dst []byte, v *Vector, row int) []byte {
	return float8Style.append(dst, v.Floats()[row])
}

func (s *floatStyle) append(dst []byte, f float64) []byte {
	switch magnitude := math.Abs(f); {
	case magnitude == 0x1p-12 && s.size == 32: // a tie that Go's shortest form rounds up, not to even
		return strconv.AppendFloat(dst, f, 'f', 11, s.size)
	case magnitude == 0, magnitude >= s.fixedFrom && magnitude < s.fixedBelow:
		return strconv.AppendFloat(dst, f, 'f', -1, s.size)
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	}
	// Go takes a spelling that lies halfway to the next float if it rounds to f.
	// PostgreSQL adds digits instead.
	for precision := -1; ; {
		text := strconv.AppendFloat(dst, f, 'e', precision, s.size)
		digits, count, exponent := splitExponential(text[len(dst):])
		if !s.isHalfway(f, digits, exponent-count+1) {
			return text
		}
		precision = count
	}
}

func splitExponential(text []byte) (digits uint64, count, exponent int) {
	mantissa, power, _ := bytes.Cut(text, []byte("e"))
	for _, c := range mantissa {
		if c >= '0' {
			digits, count = digits*10+uint64(c-'0'), count+1
		}
	}
	exponent, _ = strconv.Atoi(string(power)) // strconv has just written it
	return digits, count, exponent
}

// isHalfway reports whether digits * 10^exponent, which rounds to f, is as close
// to one of f's neighbours.
func (s *floatStyle) isHalfway(f float64, digits uint64, exponent int) bool {
	_, top := math.Frexp(f)
	return exponent >= 0 && bits.TrailingZeros64(digits)+exponent == top-s.mantissaBits-1
}
