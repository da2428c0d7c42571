package keytable

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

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
	sought           sought
	missing          []int32
	codes            []int64

	dict, dictKey *column.Vector
	translation   []int64

	numbers       numberRange
	repeats       repeats
	distinct      column.Vector
	distinctCodes []int64
}

func (e *stringEncoder) encode(in *interner, v *column.Vector, insert bool) []int64 {
	e.codes = column.Resize(e.codes, v.Len())
	if v.Dict == nil && !v.Spans && v.Len() >= smallDict {
		v = e.numbers.coded(v)
	}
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
	if v.Const && v.Nulls == nil && v.Len() > 0 {
		e.distinct.Gather(v, []int32{0})
		e.encodeFlat(in, column.EqualityKey(&e.distinct, &e.key), e.codes[:1], insert)
		for filled := 1; filled < len(e.codes); filled *= 2 {
			copy(e.codes[filled:], e.codes[:filled])
		}
		return
	}
	firsts, places := e.repeats.find(v.Words)
	if firsts == nil {
		e.encodeFlat(in, column.EqualityKey(v, &e.key), e.codes, insert)
		return
	}
	e.distinct.Gather(v, firsts)
	e.distinct.Nulls = nil // a null row's word may be another row's too
	e.distinctCodes = column.Resize(e.distinctCodes, len(firsts))
	e.encodeFlat(in, column.EqualityKey(&e.distinct, &e.key), e.distinctCodes, insert)
	for i, place := range places {
		e.codes[i] = e.distinctCodes[place]
	}
}

func (e *stringEncoder) learn(in *interner, dict *column.Vector, insert bool) {
	e.dict, e.dictKey = dict, column.EqualityKey(dict, &e.dictScratch)
	e.translation = column.Resize(e.translation, dict.Len())
	if dict.Len() <= smallDict {
		e.encodeFlat(in, e.dictKey, e.translation, insert)
		return
	}
	for i := range e.translation {
		e.translation[i] = untranslated
	}
}

// translateNew looks up the entries that are met for the first time.
func (e *stringEncoder) translateNew(in *interner, entries []int64, insert bool) {
	const pending = untranslated - 1
	codes, translation := e.codes, e.translation
	if least, _ := simd.MinMax(codes); least != untranslated {
		return
	}
	e.missing = e.missing[:0]
	for i, entry := range entries {
		if codes[i] == untranslated && translation[entry] == untranslated {
			translation[entry], e.missing = pending, append(e.missing, int32(entry))
		}
	}
	e.distinct.Gather(e.dictKey, e.missing)
	e.distinctCodes = column.Resize(e.distinctCodes, len(e.missing))
	e.encodeFlat(in, &e.distinct, e.distinctCodes, insert)
	for i, entry := range e.missing {
		translation[entry] = e.distinctCodes[i]
	}
	for i, entry := range entries {
		codes[i] = translation[entry]
	}
}

func (e *stringEncoder) encodeFlat(in *interner, key *column.Vector, codes []int64, insert bool) {
	e.sought.load(key)
	in.encode(&e.sought, codes, insert)
}
