package simd

import (
	"math/bits"
	"slices"
)

// Records finds the ends of fields in regular CSV: that in which quotes enclose whole fields and
// are escaped by doubling, and a carriage return outside them comes only before a line feed.
type Records struct {
	delimiter, quote uint64
	// Each of these has all bits set or none.
	noQuotes, noReturns, needsReturns, inside uint64
	// These are 1 if the last byte may come before an opening quote, closes one, or is a carriage return.
	opener, closing, carriageReturn uint64
	// quotes and returns are not zero once there has been one.
	quotes, returns uint64
	// Breaks counts the line feeds among the ends.
	Breaks int
}

// Strictness is what else a Records takes for irregular.
type Strictness struct{ NoQuotes, NoReturns, NeedsReturns bool }

// NewRecords returns the state at the start of a record.
func NewRecords(delimiter, quote byte, s Strictness) Records {
	all := func(set bool) uint64 { return -uint64(Bit(set)) }
	return Records{
		delimiter: uint64(delimiter), quote: uint64(quote), opener: 1,
		noQuotes: all(s.NoQuotes), noReturns: all(s.NoReturns), needsReturns: all(s.NeedsReturns),
	}
}

// Seen reports whether there may have been quotes, and carriage returns outside them.
func (r *Records) Seen() (quotes, returns bool) { return r.quotes != 0, r.returns != 0 }

// AppendEnds appends the positions of the delimiters and line feeds outside quotes in data[from:],
// up to the first irregular byte. If there is none and it has taken a multiple of 64 bytes, it may go on with those that follow.
func (r *Records) AppendEnds(ends []int32, data []byte, from int) (_ []int32, regular bool) {
	const slack = 16 // the vector code stores several positions at a time
	ends = slices.Grow(ends, len(data)-from+slack)
	for ends, from = r.appendEndsFast(ends, data, from); from < len(data); from += 64 {
		found, regular := r.word(data[from:min(from+64, len(data))])
		for ; found != 0; found &= found - 1 {
			ends = append(ends, int32(from+bits.TrailingZeros64(found)))
		}
		if !regular {
			return ends, false
		}
	}
	return ends, true
}

// word returns the mask of the ends in up to 64 bytes.
func (r *Records) word(data []byte) (found uint64, regular bool) {
	var breaks, quotes, returns uint64
	for i, c := range data {
		switch bit := uint64(1) << (i & 63); uint64(c) {
		case r.delimiter:
			found |= bit
		case '\n':
			breaks |= bit
		case r.quote:
			quotes |= bit
		case '\r':
			returns |= bit
		}
	}
	inside := runningParity(quotes) ^ r.inside // from each opening quote up to its closing one
	opening, closing := quotes&inside, quotes&^inside
	found, breaks, returns = (found|breaks)&^inside, breaks&^inside, returns&^inside
	afterReturn := returns<<1 | r.carriageReturn
	irregular := opening&^((found|closing)<<1|r.opener) | (closing<<1|r.closing)&^(found|returns|opening) |
		afterReturn&^breaks | breaks&^afterReturn&r.needsReturns | returns&r.noReturns | quotes&r.noQuotes
	before := irregular&-irregular - 1
	r.inside, r.opener, r.closing, r.carriageReturn = -(inside >> 63), (found|closing)>>63, closing>>63, returns>>63
	r.quotes, r.returns, r.Breaks = r.quotes|quotes, r.returns|returns, r.Breaks+bits.OnesCount64(breaks&before)
	return found & before, irregular == 0
}

// runningParity sets each bit to whether an odd number of those up to it are set.
func runningParity(x uint64) uint64 {
	for shift := 1; shift < 64; shift *= 2 {
		x ^= x << shift
	}
	return x
}
