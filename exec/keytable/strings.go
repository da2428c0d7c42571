package keytable

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
)

// interner numbers one key column's distinct strings from 0.
type interner struct {
	strings column.Vector
	index   hashIndex
	// filler is the code that the column's nulls get. It is one that occurs, so
	// that it does not widen the column's range.
	filler    int64
	hasFiller bool
}

func (in *interner) reset() {
	in.strings.Reset(column.Text.Type(), 0)
	in.index.slots, in.hasFiller = in.index.slots[:0], false
}

func (in *interner) size() int { return in.strings.Size() + in.index.size() }

// code returns the string's number, or -1 if it is new and insert is not set.
func (in *interner) code(s []byte, hash uint32, insert bool) int64 {
	slots := in.index.slots
	if len(slots) == 0 {
		return -1
	}
	at := in.index.home(hash)
	for ; slots[at].id != 0; at = (at + 1) & (len(slots) - 1) {
		if id := int(slots[at].id - 1); slots[at].hash == hash && bytes.Equal(in.strings.Bytes(id), s) {
			return int64(id)
		}
	}
	if !insert {
		return -1
	}
	id := in.strings.Len()
	in.strings.Words = append(in.strings.Words, 0)
	in.strings.SetBytes(id, s)
	in.index.set(at, hash, int32(id))
	return int64(id)
}

const (
	// A dictionary up to smallDict entries is translated whole, and one up to
	// largeDict as its entries are met.
	smallDict    = 256
	largeDict    = 1 << 17
	untranslated = -2
)

// stringEncoder finds the codes of a column of spans.
type stringEncoder struct {
	key, dictScratch column.Vector
	hashes           []uint32
	codes            []int64

	dict, dictKey *column.Vector
	translation   []int64

	repeats       repeats
	distinct      column.Vector
	distinctCodes []int64
}

func (e *stringEncoder) encode(in *interner, v *column.Vector, insert bool) []int64 {
	e.codes = flow.Resize(e.codes, v.Len())
	if v.Dict == nil || v.Dict.Len() > largeDict {
		e.encodeUncoded(in, v, insert)
		return e.codes
	}
	if v.Dict != e.dict {
		e.learn(in, v.Dict, insert)
	}
	codes, translation := e.codes, e.translation
	for i, entry := range v.Words[:len(codes)] {
		codes[i] = translation[entry]
	}
	if len(translation) > smallDict {
		e.translateNew(in, v.Words, insert)
	}
	return codes
}

func (e *stringEncoder) encodeUncoded(in *interner, v *column.Vector, insert bool) {
	firsts, places := e.repeats.find(v.Words)
	if firsts == nil {
		e.encodeFlat(in, column.Key(v, &e.key), e.codes, insert)
		return
	}
	e.distinct.Gather(v, firsts)
	e.distinct.Nulls = nil // a null row's word may be another row's too
	e.distinctCodes = flow.Resize(e.distinctCodes, len(firsts))
	e.encodeFlat(in, column.Key(&e.distinct, &e.key), e.distinctCodes, insert)
	for i, place := range places {
		e.codes[i] = e.distinctCodes[place]
	}
}

func (e *stringEncoder) learn(in *interner, dict *column.Vector, insert bool) {
	e.dict, e.dictKey = dict, column.Key(dict, &e.dictScratch)
	e.translation = flow.Resize(e.translation, dict.Len())
	if dict.Len() <= smallDict {
		e.encodeFlat(in, e.dictKey, e.translation, insert)
		return
	}
	for i := range e.translation {
		e.translation[i] = untranslated
	}
}

func (e *stringEncoder) translateNew(in *interner, entries []int64, insert bool) {
	if insert {
		in.index.reserve(in.strings.Len() + len(entries))
	}
	for i, entry := range entries {
		if e.codes[i] != untranslated {
			continue
		}
		if e.translation[entry] == untranslated {
			s := e.dictKey.Bytes(int(entry))
			e.translation[entry] = in.code(s, uint32(xxh3.Hash(s)), insert)
		}
		e.codes[i] = e.translation[entry]
	}
}

func (e *stringEncoder) encodeFlat(in *interner, key *column.Vector, codes []int64, insert bool) {
	if insert {
		in.index.reserve(in.strings.Len() + len(codes))
	}
	e.hashes = flow.Resize(e.hashes, len(codes))
	for i := range e.hashes {
		e.hashes[i] = uint32(xxh3.Hash(key.Bytes(i)))
	}
	in.index.touch(e.hashes)
	for i, hash := range e.hashes {
		codes[i] = in.code(key.Bytes(i), hash, insert)
	}
}
