package keytable

import (
	"math/bits"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

const (
	// maxPresized bounds what a wrong estimate can make a table allocate.
	maxPresized = 1 << 21
	// cachedSlots is about how many slots stay in a core's own cache.
	cachedSlots = 1 << 15
)

// slot keeps the hash, so that a search rarely looks at a wrong key and growing
// needs no keys at all. Its id counts from 1; 0 marks it free.
type slot struct {
	hash uint32
	id   int32
}

// hashIndex is open addressing with linear probing, at most half full.
type hashIndex struct {
	slots []slot
	shift uint
}

func (h *hashIndex) size() int { return 8 * len(h.slots) }

func (h *hashIndex) reset(keys int) {
	// A small table can afford to be so empty that few searches take a second step.
	width := uint(bits.Len(uint(max(2*keys-1, min(8*keys, cachedSlots)-1, 15))))
	h.slots, h.shift = column.Resize(h.slots, 1<<width), 32-width
	clear(h.slots)
}

// reserve makes room for that many keys in all.
func (h *hashIndex) reserve(keys int) {
	if 2*keys <= len(h.slots) {
		return
	}
	old := h.slots
	if len(old) > 0 {
		h.slots = nil
	}
	h.reset(keys)
	for _, s := range old {
		if s.id != 0 {
			h.add(s.hash, s.id-1)
		}
	}
}

func (h *hashIndex) home(hash uint32) int { return int(hash >> (h.shift & 31)) }

func (h *hashIndex) set(at int, hash uint32, id int32) { h.slots[at] = slot{hash, id + 1} }

// add inserts an id that is known not to be there.
func (h *hashIndex) add(hash uint32, id int32) {
	at := h.home(hash)
	for h.slots[at].id != 0 {
		at = (at + 1) & (len(h.slots) - 1)
	}
	h.set(at, hash, id)
}

// candidates sets each id to that of the first slot that has the hash, or to -1. All rows
// take their first step, then those that must their second, and so on. No branch depends on
// a slot, so the cache misses overlap. The rows' numbers go to scratch.
func (h *hashIndex) candidates(hashes []uint32, ids, scratch []int32) {
	slots, shift := h.slots, h.shift&31
	ids, unsettled, n := ids[:len(hashes)], scratch[:len(hashes)], 0
	for i, hash := range hashes {
		s := slots[hash>>shift]
		ids[i], unsettled[n] = s.id-1, int32(i)
		n += int(simd.Bit(s.hash != hash) & simd.Bit(s.id != 0))
	}
	for step := 1; n > 0; step++ {
		rows := unsettled[:n]
		n = 0
		for _, i := range rows {
			s := slots[(int(hashes[i]>>shift)+step)&(len(slots)-1)]
			ids[i], unsettled[n] = s.id-1, i
			n += int(simd.Bit(s.hash != hashes[i]) & simd.Bit(s.id != 0))
		}
	}
}
