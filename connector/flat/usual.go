package flat

import (
	"encoding/binary"
	"math/bits"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

// Nearly every value of a file is written like those before it, and adds nothing to its
// column's profile. The functions here pass over such values quickly.

// skipUsual returns the first row from a given one on that may add to the profile.
func (p *profile) skipUsual(values *column.Vector, from int) int {
	switch {
	case p.traits.has(isNumber | isOrdinary):
		return p.usualNumbers().skip(values, from)
	case p.traits&isDate != 0:
		return p.skipMoments(values, from)
	case p.traits&isBool != 0:
		for ; from < values.Len(); from++ {
			if s := values.Text(from); s != "true" && s != "false" && s != "t" && s != "f" {
				break
			}
		}
	}
	return from
}

func (p *profile) skipMoments(values *column.Vector, from int) int {
	local, zoned := p.traits.has(hasClock|lacksZone), p.traits.has(hasClock|hasZone)
	data := values.Data
	for i, span := range values.Words[from:] {
		if column.SpanLength(span) == datetime.PlainDateBytes {
			if datetime.IsPlainDate((*[datetime.PlainDateBytes]byte)(data[column.SpanOffset(span):])) {
				continue
			}
		} else if hasZone, ok := datetime.IsPlainMoment(values.Text(from + i)); ok && (hasZone && zoned || !hasZone && local) {
			continue
		}
		return from + i
	}
	return values.Len()
}

// numberLimits are the most digits that a usual number has before and after its point.
type numberLimits struct{ whole, scale int }

func (p *profile) usualNumbers() numberLimits {
	const anyCount = 400
	switch {
	case p.traits.has(needsPoint | isWide):
		return numberLimits{anyCount, anyCount}
	case p.traits&needsPoint != 0:
		return numberLimits{min(p.whole[0], column.MaxWordDigits), p.scale[0]}
	}
	return numberLimits{whole: min(p.whole[0], p.whole[1], column.MaxWordDigits)}
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
	// Adding pastNine sets the high bit of each byte that is over 9.
	pastNine = (0x7f - 9) * eachByte
)

func (l numberLimits) skip(values *column.Vector, from int) int {
	for data, spans := values.Data, values.Words; ; from++ {
		if from += l.skipShort(data, spans[from:]); from == len(spans) {
			return from
		}
		if !values.IsNull(from) && !l.isUsual(data, column.SpanOffset(spans[from]), column.SpanLength(spans[from])) {
			return from
		}
	}
}

// skipShort counts the first spans that have up to eight bytes, no sign and the whole scale.
func (l numberLimits) skipShort(data []byte, spans []int64) int {
	const most = 8
	shortest, zeros, limits := 1, uint64('0'*eachByte), uint64(pastNine)
	if l.scale > most-2 || l.whole == 0 {
		return 0
	}
	if l.scale > 0 {
		point := 8 * (most - 1 - l.scale)
		shortest, zeros, limits = l.scale+2, zeros^('0'^'.')<<point, limits+9<<point
	}
	extra := uint(min(l.whole-1, most-shortest))
	for i, span := range spans {
		at, length := column.SpanOffset(span), column.SpanLength(span)
		if uint(length-shortest) > extra || at+most > len(data) {
			return i
		}
		text, unused := binary.LittleEndian.Uint64(data[at:at+most]), uint(-8*length)&63
		digits := text<<unused ^ zeros
		if (digits+limits|digits)&highBits>>unused != 0 || byte(text) == '0' && length != shortest {
			return i
		}
	}
	return len(spans)
}

// isUsual reports whether some bytes of data are digits within the limits, with or without a minus and a point.
func (l numberLimits) isUsual(data []byte, at, length int) bool {
	if length > 1 && data[at] == '-' {
		at, length = at+1, length-1
	}
	whole := digitsAt(data, at, length)
	if uint(whole-1) >= uint(l.whole) || data[at] == '0' && whole > 1 {
		return false
	}
	scale := length - whole - 1
	return scale < 0 || data[at+whole] == '.' && uint(scale-1) < uint(l.scale) && digitsAt(data, at+whole+1, scale) == scale
}

// digitsAt counts the digits that follow each other from a position on, up to most.
func digitsAt(data []byte, at, most int) (n int) {
	for ; n < most && at+n+8 <= len(data); n += 8 {
		digits := binary.LittleEndian.Uint64(data[at+n:]) ^ '0'*eachByte
		if others := (digits + pastNine | digits) & highBits; others != 0 {
			return min(n+bits.TrailingZeros64(others)/8, most)
		}
	}
	for n < most && data[at+n]-'0' <= 9 {
		n++
	}
	return min(n, most)
}
