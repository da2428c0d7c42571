package flat

import (
	"encoding/binary"
	"math/bits"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/simd"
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
		} else if hasZone, ok := datetime.IsPlainMoment(values.Text(from + i)); ok &&
			(hasZone && zoned || !hasZone && local) {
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
	const longRun = 16 // where one number is not short, the next few may not be either
	for data, spans := values.Data, values.Words; ; {
		from += l.skipShort(data, spans[from:])
		if from == len(spans) {
			return from
		}
		for end := min(from+longRun, len(spans)); from < end; from++ {
			if !values.IsNull(from) &&
				!l.isUsual(data[column.SpanOffset(spans[from]):], column.SpanLength(spans[from])) {
				return from
			}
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

// isUsual reports whether data starts with so many bytes of digits within the limits, with or without
// a minus and a point. No branch depends on the sign or the length, which are hard to foresee.
func (l numberLimits) isUsual(data []byte, length int) bool {
	const most = 24
	if length >= most || len(data) <= most {
		return false
	}
	minus := int(simd.Bit(data[0] == '-'))
	text, length := (*[most]byte)(data[minus:]), max(length-minus, 0)
	others := notDigits(text[:]) | notDigits(text[8:])<<8 | notDigits(text[16:])<<16 | ^uint64(0)<<(length&63)
	whole, end := bits.TrailingZeros64(others), bits.TrailingZeros64(others&(others-1))
	if uint(whole-1) >= uint(l.whole) || simd.Bit(text[0] == '0')&simd.Bit(whole > 1) != 0 {
		return false
	}
	return whole == length || text[whole] == '.' && end == length && uint(length-whole-2) < uint(l.scale)
}

// notDigits has a bit for each of the first eight bytes that is no digit. It may have some for digits after those.
func notDigits(text []byte) uint64 {
	const gather = 0x0002040810204081 // moves the high bit of each byte to the top one
	digits := binary.LittleEndian.Uint64(text) ^ '0'*eachByte
	return (digits + pastNine | digits) & highBits * gather >> 56
}
