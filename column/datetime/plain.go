package datetime

import (
	"encoding/binary"
	"unsafe"
)

// PlainDateBytes is the length of YYYY-MM-DD.
const PlainDateBytes = 10

// threePairs reads eight bytes of the form 12-34-56, with the given separator. The
// numbers are bytes 0, 3 and 6 of the result.
func threePairs(text, separator uint64) (pairs uint64, ok bool) {
	x := text ^ (0x3030003030003030 | separator<<40 | separator<<16)
	// The sum sets the high bit of a digit over 9, and of a separator that differs.
	return x*10 + x>>8, (x+0x76767f76767f7676|x)&0x8080808080808080 == 0
}

// plainMonths has each month's length in a common year, and its distance from the March before.
var plainMonths = [256]struct{ days, fromMarch uint16 }{
	1: {31, 306}, {28, 337}, {31, 0}, {30, 31}, {31, 61}, {30, 92},
	{31, 122}, {31, 153}, {30, 184}, {31, 214}, {30, 245}, {31, 275},
}

// PlainDate is the fast path of ParseDate. It reads YYYY-MM-DD, other than a leap day.
func PlainDate(text *[PlainDateBytes]byte) (date int64, ok bool) {
	pairs, ok := threePairs(binary.LittleEndian.Uint64(text[2:]), '-')
	thousands, hundreds := uint32(text[0]-'0'), uint32(text[1]-'0')
	year, month, day := 1000*thousands+100*hundreds+uint32(byte(pairs)), byte(pairs>>24), uint32(byte(pairs>>48))-1
	if !ok || thousands > 9 || hundreds > 9 || year == 0 || day >= uint32(plainMonths[month].days) {
		return 0, false
	}
	year -= (uint32(month) - 3) >> 31 // as in Date, years start in March
	centuries := year / 100
	return int64(1461*year/4-centuries+centuries/4+uint32(plainMonths[month].fromMarch)+day) - daysFromYearZero, true
}

// plainTimestamp reads a plain date, or that and HH:MM:SS with up to six more digits.
func plainTimestamp(s string) (int64, bool) {
	const toSeconds, longest = len("YYYY-MM-DD HH:MM:SS"), len("YYYY-MM-DD HH:MM:SS.ffffff")
	if len(s) != PlainDateBytes && (len(s) < toSeconds || len(s) > longest) {
		return 0, false
	}
	text := unsafe.Slice(unsafe.StringData(s), len(s))
	date, ok := PlainDate((*[PlainDateBytes]byte)(text))
	if !ok || len(s) == PlainDateBytes {
		return date * MicrosPerDay, ok
	}
	if s[10] != ' ' && s[10] != 'T' || len(s) > toSeconds && s[toSeconds] != '.' {
		return 0, false
	}
	pairs, ok := threePairs(binary.LittleEndian.Uint64(text[11:]), ':')
	hour, minute, second := int64(byte(pairs)), int64(byte(pairs>>24)), int64(byte(pairs>>48))
	t := date*MicrosPerDay + hour*MicrosPerHour + minute*MicrosPerMinute + second*MicrosPerSecond
	if len(s) > toSeconds+1 {
		// The digits after the point move to the low bytes, with zeros after them, and are added up in pairs.
		const each = 0x0101010101010101
		digits := (binary.LittleEndian.Uint64(text[len(s)-8:]) ^ '0'*each) >> (8 * uint(longest+2-len(s)) & 63)
		pairs = digits*10 + digits>>8
		t = t + int64(byte(pairs))*1e4 + int64(byte(pairs>>16))*100 + int64(byte(pairs>>32))
		ok = ok && (digits+(0x7f-9)*each|digits)&(0x80*each) == 0
	}
	return t, ok && hour < 24 && minute < 60 && second < 60
}

// IsPlainDate reports whether PlainDate takes a text.
func IsPlainDate(text *[PlainDateBytes]byte) bool {
	pairs, ok := threePairs(binary.LittleEndian.Uint64(text[2:]), '-')
	thousands, hundreds := text[0]-'0', text[1]-'0'
	return ok && max(thousands, hundreds) <= 9 && thousands|hundreds|byte(pairs) != 0 &&
		uint32(byte(pairs>>48))-1 < uint32(plainMonths[byte(pairs>>24)].days)
}

// IsPlainMoment reports whether s is a plain date and time of day, and whether Z, +HH or +HH:MM follows them.
func IsPlainMoment(s string) (hasZone, ok bool) {
	const toSeconds = len("YYYY-MM-DD HH:MM:SS")
	if _, ok = plainTimestamp(s); !ok {
		if s, _, hasZone = cutPlainOffset(s); hasZone {
			_, ok = plainTimestamp(s)
		}
	}
	return hasZone, ok && len(s) >= toSeconds && len(s) != toSeconds+1
}
