package column

import (
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Hashes decide where stored rows lie, so nothing here may ever change its results.
const (
	nullHash    = 0x8f1bbcdc6ed9eba1
	goldenRatio = 0x9e3779b97f4a7c15
)

// Hasher hashes rows by their keys, so that values of types with the SameKeys hash
// alike if they are equal. The zero value is ready for one goroutine to use.
type Hasher struct {
	keys  Vector
	next  []uint64     // the hashes of a column after the first
	dicts []dictHashes // by column
}

// dictHashes remembers the hashes of a dictionary's entries, once as many rows have
// used it as it has entries.
type dictHashes struct {
	dict    *Vector
	kind    Kind
	rows    int
	entries []uint64
}

// Hash sets hashes, which has a place for each row, from vectors of any form.
func (h *Hasher) Hash(columns []*Vector, hashes []uint64) {
	if len(columns) == 0 {
		clear(hashes)
		return
	}
	for len(h.dicts) < len(columns) {
		h.dicts = append(h.dicts, dictHashes{})
	}
	hashes = hashes[:columns[0].Len()]
	h.hashColumn(hashes, columns[0], &h.dicts[0])
	for c := 1; c < len(columns); c++ {
		h.next = Resize(h.next, len(hashes))
		h.hashColumn(h.next, columns[c], &h.dicts[c])
		for i, next := range h.next {
			hashes[i] = bits.RotateLeft64(hashes[i], 27)*goldenRatio + next
		}
	}
}

func (h *Hasher) hashColumn(hashes []uint64, v *Vector, known *dictHashes) {
	if v.Dict != nil && h.cacheDictHashes(known, v) {
		gather(hashes, known.entries, v.Words)
	} else {
		hashKeys(hashes, EqualityKey(v, &h.keys))
	}
	for i, null := range v.Nulls {
		if null {
			hashes[i] = nullHash
		}
	}
}

// cacheDictHashes hashes v's dictionary once that pays, and reports whether known has the hashes.
func (h *Hasher) cacheDictHashes(known *dictHashes, v *Vector) bool {
	if known.dict != v.Dict || known.kind != v.Type.Kind {
		*known = dictHashes{dict: v.Dict, kind: v.Type.Kind, entries: known.entries[:0]}
	}
	known.rows += v.Len()
	if len(known.entries) == 0 && known.rows >= v.Dict.Len() {
		entries := *v.Dict
		entries.Type = v.Type
		known.entries = Resize(known.entries, entries.Len())
		hashKeys(known.entries, EqualityKey(&entries, &h.keys))
	}
	return len(known.entries) > 0
}

func hashKeys(hashes []uint64, keys *Vector) {
	hashes = hashes[:keys.Len()]
	if keys.Spans {
		for i := range hashes {
			hashes[i] = xxh3.Hash(keys.Bytes(i))
		}
		return
	}
	for i, word := range keys.Words {
		hashes[i] = HashWord(word)
	}
}

// HashWord returns the hash of a key of one word. No two words share one.
func HashWord(word int64) uint64 {
	const multiplier = 0xd6e8feb86659fd93
	x := uint64(word) + goldenRatio
	x = (x ^ x>>32) * multiplier
	x = (x ^ x>>32) * multiplier
	return x ^ x>>32
}

// Bucket maps a hash to a bucket by its top bits, so that a bucket of a smaller
// power of two is a union of adjacent ones.
func Bucket(hash uint64, buckets int) int {
	bucket, _ := bits.Mul64(hash, uint64(buckets))
	return int(bucket)
}

// Modulus maps a word to one of a power of two of buckets. A null goes to bucket 0.
func Modulus(word int64, buckets int) int { return int(word) & (buckets - 1) }
