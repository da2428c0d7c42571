package keytable

import "github.com/tutti-sql/tutti/column"

// repeats finds the rows of a batch that have the same word, and so the same value.
// Strings that came from a dictionary share their spans, and scaled numerics their
// integers, so each need be hashed only once.
type repeats struct {
	firsts, places []int32
	// rest is how many batches to leave alone, after one that had few repeats.
	rest int
}

// find returns a row for each of the few different words, and each row's place in
// that list. It returns nil if the words are many.
func (r *repeats) find(words []int64) (firsts, places []int32) {
	const slotBits, fewest, restBatches = 10, 64, 16
	r.rest--
	if r.rest >= 0 || len(words) < fewest {
		return nil, nil
	}
	var slots [1 << slotBits]int32 // a place, from 1
	r.places = column.Resize(r.places, len(words))
	firsts, places = r.firsts[:0], r.places
	for i, w := range words {
		slot := &slots[mix(uint64(w))>>(64-slotBits)]
		if *slot == 0 || words[firsts[*slot-1]] != w {
			firsts = append(firsts, int32(i))
			if len(firsts) > len(words)/2 {
				r.firsts, r.rest = firsts, restBatches
				return nil, nil
			}
			*slot = int32(len(firsts))
		}
		places[i] = *slot - 1
	}
	r.firsts = firsts
	return firsts, places
}
