package simd

import (
	"bytes"
	"unicode/utf8"
)

// IsText reports whether data is valid UTF-8 without a zero byte.
func IsText(data []byte) bool {
	end, ok := textFaultsFast(data)
	if end == 0 || !ok {
		return ok && isText(data)
	}
	// The vector code has judged each byte by those before it, which leaves the characters at its two ends.
	head, tail := textContext, end-1
	for head < textContext+utf8.UTFMax && !utf8.RuneStart(data[head]) {
		head++
	}
	for tail > end-utf8.UTFMax && !utf8.RuneStart(data[tail]) {
		tail--
	}
	return isText(data[:head]) && isText(data[tail:])
}

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// textContext is how many bytes before a byte say what it may be.
const textContext = utf8.UTFMax - 1

// The faults of Keiser and Lemire's "Validating UTF-8 in less than one instruction per byte".
const (
	tooShort = 1 << iota
	tooLong
	overlong3
	tooLarge
	surrogate
	overlong2
	overlong4OrTooLarge
	twoContinuations

	anyLow       = tooShort | tooLong | twoContinuations
	pastUnicode  = anyLow | tooLarge | overlong4OrTooLarge
	continuation = tooLong | overlong2 | twoContinuations
)

// pairFaults has the faults that two bytes may have, by the high and the low half of the first
// and the high half of the second. They have those on which the three agree.
var pairFaults = [3][16]byte{{
	tooLong, tooLong, tooLong, tooLong, tooLong, tooLong, tooLong, tooLong,
	twoContinuations, twoContinuations, twoContinuations, twoContinuations,
	tooShort | overlong2, tooShort, tooShort | overlong3 | surrogate, tooShort | tooLarge | overlong4OrTooLarge,
}, {
	anyLow | overlong2 | overlong3 | overlong4OrTooLarge, anyLow | overlong2, anyLow, anyLow,
	anyLow | tooLarge, pastUnicode, pastUnicode, pastUnicode, pastUnicode, pastUnicode, pastUnicode, pastUnicode,
	pastUnicode, pastUnicode | surrogate, pastUnicode, pastUnicode,
}, {
	tooShort, tooShort, tooShort, tooShort, tooShort, tooShort, tooShort, tooShort,
	continuation | overlong3 | overlong4OrTooLarge, continuation | overlong3 | tooLarge,
	continuation | surrogate | tooLarge, continuation | surrogate | tooLarge,
	tooShort, tooShort, tooShort, tooShort,
}}
