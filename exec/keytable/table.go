// Package keytable numbers the distinct keys of rows from 0.
//
// It watches the range of each key column and packs a row's keys into as few
// words as those ranges need; strings are first given small numbers. While the
// packed keys are dense they index an array, and otherwise a hash table.
package keytable

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
)

// Table maps keys to ids. Null equals null. One goroutine inserts; afterwards any
// number may search, each with a Finder.
type Table struct {
	interners []interner
	layout    layout
	packed    [][]int64 // for each word of the layout, each id's keys
	count     int
	expected  int

	dense bool
	array []int32 // id+1 by packed key, then a 0 for keys out of range
	hash  hashIndex

	encoder encoder
	fresh   []int32
}

// New returns an empty table for that many key columns.
func New(keys int) *Table {
	t := &Table{interners: make([]interner, keys), layout: layout{fields: make([]field, 2*keys)}}
	t.encoder.init(t)
	return t
}

// Reset empties the table, which expects about that many keys.
func (t *Table) Reset(expected int) {
	t.count, t.expected = 0, expected
	clear(t.layout.fields)
	t.layout.words = 0
	for i := range t.interners {
		t.interners[i].reset()
	}
	t.encoder.reset()
}

// Len returns the number of ids given out.
func (t *Table) Len() int { return t.count }

// Size returns about how many bytes the table takes.
func (t *Table) Size() int {
	size := 8*t.count*t.layout.words + 4*len(t.array) + t.hash.size()
	for i := range t.interners {
		size += t.interners[i].size()
	}
	return size
}

// Foresee fits an empty table to the discrete keys among all that are to come, so
// that it never has to be rebuilt for them.
func (t *Table) Foresee(keys *column.Batch) {
	for k, v := range keys.Columns {
		if v.Type.IsDiscrete() && v.Dict == nil && v.Nulls == nil && keys.Rows > 0 {
			words := v.Words
			if u := &t.interners[k].unit; isTimestamp(v.Type) {
				u.choose(v)
				words = u.count(nil, words)
			}
			low, high := simd.MinMax(words)
			t.layout.fields[2*k].cover(low, high, true)
		}
	}
}

// Dense reports whether Foresee's ranges let the table be an array.
func (t *Table) Dense() bool {
	l := layout{fields: t.layout.fields}
	l.arrange()
	return t.suitsArray(&l)
}

func (t *Table) suitsArray(l *layout) bool {
	return l.words == 1 && l.greatest < uint64(physical.ArraySlots(max(t.expected, t.count)))
}

// Insert sets ids[i] to the id of row i's keys. It returns the rows that brought
// new keys, in the order of their ids, valid until the next call.
func (t *Table) Insert(keys *column.Batch, ids []int32) (fresh []int32) {
	codes := t.encoder.encode(keys, true)
	t.admit(codes)
	words, base, _ := t.encoder.pack(&t.layout, codes, keys.Rows, false)
	t.fresh = column.Resize(t.fresh, keys.Rows)
	if t.dense {
		return t.insertDense(words[0], base, ids)
	}
	return t.insertHashed(words, base, ids)
}

// Both ways of inserting first look all rows up, in a loop whose cache misses
// overlap, and then go back to the rows that were not found.

func (t *Table) insertDense(keys []int64, base int64, ids []int32) []int32 {
	array, fresh, packed := t.array, t.fresh[:0], t.packed[0]
	ids = ids[:len(keys)]
	missing := int32(0)
	for i, key := range keys {
		id := array[key-base] - 1
		ids[i], missing = id, missing|id
	}
	if missing >= 0 {
		return fresh
	}
	for _, row := range t.encoder.unfound(ids) {
		key := keys[row] - base
		if array[key] == 0 {
			packed, fresh = append(flow.Doubled(packed), key), append(fresh, row)
			array[key] = int32(len(packed))
		}
		ids[row] = array[key] - 1
	}
	t.packed[0], t.count = packed, len(packed)
	return fresh
}

func (t *Table) insertHashed(words [][]int64, base int64, ids []int32) []int32 {
	t.hash.reserve(t.count + len(words[0]))
	hashes := t.encoder.hashWords(words, base)
	t.lookUp(&t.encoder, hashes, words, base, ids)
	fresh := t.fresh[:0]
	for _, row := range t.encoder.unfound(ids[:len(hashes)]) {
		id, slot := t.search(hashes[row], words, base, int(row))
		if id < 0 {
			id = int32(t.count)
			t.count++
			t.hash.set(slot, hashes[row], id)
			t.packed[0] = append(flow.Doubled(t.packed[0]), words[0][row]-base)
			for w := 1; w < len(words); w++ {
				t.packed[w] = append(flow.Doubled(t.packed[w]), words[w][row])
			}
			fresh = append(fresh, row)
		}
		ids[row] = id
	}
	return fresh
}

// lookUp sets ids from the hash table.
func (t *Table) lookUp(e *encoder, hashes []uint32, words [][]int64, base int64, ids []int32) {
	ids = ids[:len(hashes)]
	e.rows = column.Resize(e.rows, len(hashes))
	t.hash.candidates(hashes, ids, e.rows)
	if t.layout.narrow() || t.count == 0 {
		return
	}
	differs := int64(0)
	for w, word := range words {
		stored, offset := t.packed[w], base*simd.Bit(w == 0)
		for i, id := range ids {
			none := id >> 31
			differs |= ((stored[id&^none] + offset) ^ word[i]) &^ int64(none)
		}
	}
	for i := 0; differs != 0 && i < len(ids); i++ { // two keys share a hash, which is rare
		ids[i], _ = t.search(hashes[i], words, base, i)
	}
}

// search returns the id of a row's packed keys, or else -1 and the slot for them.
func (t *Table) search(hash uint32, words [][]int64, base int64, row int) (id int32, slot int) {
	slots, first, key := t.hash.slots, t.packed[0], words[0][row]-base
	for slot = t.hash.home(hash); slots[slot].id != 0; slot = (slot + 1) & (len(slots) - 1) {
		id = slots[slot].id - 1
		if slots[slot].hash != hash || first[id] != key {
			continue
		}
		w := 1
		for w < len(words) && t.packed[w][id] == words[w][row] {
			w++
		}
		if w == len(words) {
			return id, slot
		}
	}
	return -1, slot
}

// admit widens the layout until it covers the codes, and repacks the stored keys.
func (t *Table) admit(codes []fieldCodes) {
	covered := t.layout.words > 0
	for f, c := range codes {
		covered = covered && t.layout.fields[f].covers(c.low, c.high)
	}
	if covered {
		if !t.dense && t.suitsArray(&t.layout) {
			t.reindex()
		}
		return
	}
	stored := t.layout.unpack(t.packed, t.count)
	for f, c := range codes {
		t.layout.fields[f].cover(c.low, c.high, t.dense || t.count == 0)
	}
	t.layout.arrange()
	for len(t.packed) < t.layout.words {
		t.packed = append(t.packed, nil)
	}
	t.layout.pack(t.packed, stored, t.count, nil)
	t.reindex()
}

func (t *Table) reindex() {
	if t.dense = t.suitsArray(&t.layout); t.dense {
		t.array = column.Resize(t.array, int(t.layout.greatest)+2)
		clear(t.array)
		for id, key := range t.packed[0] {
			t.array[key] = int32(id + 1)
		}
		return
	}
	t.array = t.array[:0]
	t.hash.reset(max(t.count, min(t.expected, maxPresized)))
	for id, h := range t.encoder.hashWords(t.packed[:t.layout.words], 0) {
		t.hash.add(h, int32(id))
	}
}
