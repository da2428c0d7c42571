package keytable

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// Finder searches a table that no longer changes.
type Finder struct {
	table   *Table
	encoder encoder
}

// NewFinder returns a finder for one goroutine.
func (t *Table) NewFinder() *Finder {
	f := new(Finder)
	f.Use(t)
	return f
}

// Use points the finder at a table. It must be called again after the table changes.
func (f *Finder) Use(t *Table) {
	if f.table != t {
		f.table = t
		f.encoder.init(t)
	}
	f.encoder.reset()
}

// Find sets ids[i] to the id of row i's keys, or to -1.
func (f *Finder) Find(keys *column.Batch, ids []int32) {
	t := f.table
	ids = ids[:keys.Rows]
	if t.count == 0 {
		for i := range ids {
			ids[i] = -1
		}
		return
	}
	words, base, outside := f.encoder.pack(&t.layout, f.encoder.encode(keys, false), keys.Rows, true)
	if t.dense {
		findDense(t.array, words[0], base, ids)
	} else {
		t.lookUp(&f.encoder, f.encoder.hashWords(words, base), words, base, ids)
	}
	for i, out := range outside {
		ids[i] |= -int32(simd.Bit(out))
	}
}

func findDense(array []int32, keys []int64, base int64, ids []int32) {
	last := uint64(len(array) - 1)
	ids = ids[:len(keys)]
	for i, key := range keys {
		at := uint64(key - base)
		at ^= (at ^ last) & -uint64(simd.Bit(at > last)) // min, which Go would compile to a branch here
		ids[i] = array[at] - 1
	}
}
