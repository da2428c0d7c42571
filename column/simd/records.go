package simd

import (
	"math/bits"
	"slices"
)

// Records finds the ends of fields in regular CSV: that in which quotes enclose whole fields and
// are escaped by doubling, and a carriage return outside them comes only before a line feed.
type Records struct {
	delimiter, quote uint64
	// inside has all bits set if a quote is open.
	inside uint64
	// These are 1 if the last byte may come before an opening quote, closes one, or is a carriage return.
	opener, closing, carriageReturn uint64
	// quotes is not zero once there has been one.
	quotes uint64
	// returns counts the bytes that follow a carriage return outside quotes, and Breaks the line feeds among the ends.
	returns, Breaks int
	Strictness
}

// Strictness is what else a Records takes for irregular.
type Strictness struct{ NoQuotes, NoReturns, NeedsReturns bool }

// NewRecords returns the state at the start of a record.
func NewRecords(delimiter, quote byte, s Strictness) Records {
	return Records{delimiter: uint64(delimiter), quote: uint64(quote), opener: 1, Strictness: s}
}

// Seen reports whether there may have been quotes, and carriage returns outside them.
func (r *Records) Seen() (quotes, returns bool) { return r.quotes != 0, r.returns != 0 }

// AppendEnds appends the mask of the delimiters and line feeds outside quotes, up to the first irregular
// byte. If there is none and it has taken a multiple of 64 bytes, it may go on with those that follow.
func (r *Records) AppendEnds(mask []uint64, data []byte) (_ []uint64, regular bool) {
	mask = slices.Grow(mask, MaskWords(len(data)))
	done := r.markEndsFast(mask[len(mask):cap(mask)], data)
	for mask, regular = mask[:len(mask)+done/64], true; done < len(data) && regular; done += 64 {
		var found uint64
		found, regular = r.word(data[done:min(done+64, len(data))])
		mask = append(mask, found)
	}
	return mask, regular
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
	all := func(set bool) uint64 { return -uint64(Bit(set)) }
	afterReturn := returns<<1 | r.carriageReturn
	irregular := opening&^((found|closing)<<1|r.opener) | (closing<<1|r.closing)&^(found|returns|opening) |
		afterReturn&^breaks | breaks&^afterReturn&all(r.NeedsReturns) | afterReturn&all(r.NoReturns) |
		quotes&all(r.NoQuotes)
	before := irregular&-irregular - 1
	r.inside, r.opener, r.closing, r.carriageReturn = -(inside >> 63), (found|closing)>>63, closing>>63, returns>>63
	r.quotes, r.returns, r.Breaks = r.quotes|quotes, r.returns+bits.OnesCount64(afterReturn),
		r.Breaks+bits.OnesCount64(breaks&before)
	return found & before, irregular == 0
}

// runningParity sets each bit to whether an odd number of those up to it are set.
func runningParity(x uint64) uint64 {
	for shift := 1; shift < 64; shift *= 2 {
		x ^= x << shift
	}
	return x
}
