package accumulate

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// Unsorted is all the values of one group, none null, as they came.
type Unsorted struct {
	// Values is a flat vector of words, which the accumulator may overwrite.
	Values     *column.Vector
	Descending bool
	// Direct is the group's direct argument, if the aggregate has one, at Row.
	Direct *column.Vector
	Row    int
}

// CanSelect reports whether values of a type may come Unsorted, which takes keys that can be turned back into values.
func CanSelect(t column.Type) bool { return t.IsOrdinal() || t.Kind.IsFloat() }

// keys turns the values into integers that ascend in their order, and returns them.
func (u *Unsorted) keys() []int64 {
	words := u.Values.Words
	if u.Values.Type.Kind.IsFloat() {
		for i, w := range words {
			if column.FloatKey(w) == math.MaxInt64 { // a NaN is greatest, whatever its sign
				w &= math.MaxInt64
			}
			words[i] = flipNegative(w)
		}
	}
	for i := 0; u.Descending && i < len(words); i++ {
		words[i] = ^words[i]
	}
	return words
}

// restore turns one of the keys back into a value.
func (u *Unsorted) restore(key int64) int64 {
	key ^= -simd.Bit(u.Descending)
	if u.Values.Type.Kind.IsFloat() {
		return flipNegative(key)
	}
	return key
}

// flipNegative reverses the order of the bits of negative floats. It undoes itself.
func flipNegative(w int64) int64 { return w ^ w>>63&math.MaxInt64 }

// selectNth moves to position n the key that sorting would, with no greater key before
// it and no lesser one after. Its pivots are random, so that no input is slow.
func selectNth(keys []int64, n int) {
	const fewEnoughToSort = 8
	for n > 0 && len(keys) > fewEnoughToSort {
		a, b, c := keys[rand.IntN(len(keys))], keys[rand.IntN(len(keys))], keys[rand.IntN(len(keys))]
		pivot := max(min(a, b), min(max(a, b), c))
		below := moveBelow(keys, pivot)
		if n < below {
			keys = keys[:below]
			continue
		}
		if below == 0 { // the pivot is the least key, so its equals go instead
			if pivot == math.MaxInt64 {
				return
			}
			if below = moveBelow(keys, pivot+1); n < below {
				return
			}
		}
		keys, n = keys[below:], n-below
	}
	if n > 0 {
		slices.Sort(keys)
		return
	}
	least, _ := simd.MinMax(keys)
	at := slices.Index(keys, least)
	keys[0], keys[at] = least, keys[0]
}

// moveBelow moves the keys that are less than a limit to the front, and counts them.
func moveBelow(keys []int64, limit int64) int {
	n := 0
	for i, key := range keys {
		keys[i], keys[n] = keys[n], key
		n += int(simd.Bit(key < limit))
	}
	return n
}

// AddUnsorted selects the values that are wanted, without sorting the others.
func (p *Percentiles) AddUnsorted(group int32, u *Unsorted) error {
	if u.Direct.IsNull(u.Row) {
		return nil
	}
	keys, settled := u.keys(), 0
	if err := p.open(group, len(keys), u.Direct, u.Row); err != nil {
		return err
	}
	for _, w := range p.wanted {
		at := int(w.position)
		if at >= settled {
			selectNth(keys[settled:], at-settled)
			settled = at + 1
		}
		p.points[w.point].between[w.side] = int32(p.kept.Len())
		p.view.Fill(u.Values.Type, column.Value{Word: u.restore(keys[at]), Scale: u.Values.Scale}, 1)
		p.kept.Append(&p.view)
	}
	p.wanted = p.wanted[:0]
	return nil
}

// AddUnsorted counts the values in an array if they lie close together, and else sorts them.
func (m *Mode) AddUnsorted(group int32, u *Unsorted) error {
	keys := u.keys()
	least, greatest := simd.MinMax(keys)
	if uint64(greatest-least) < uint64(4*len(keys)) && !u.Values.Type.Kind.IsFloat() {
		m.counts = grown(m.counts[:0], int(greatest-least)+1)
		for _, key := range keys {
			m.counts[key-least]++
		}
		most := slices.Max(m.counts)
		word := u.restore(least + int64(slices.Index(m.counts, most)))
		m.groups[group] = commonest{column.Value{Word: word, Scale: u.Values.Scale}, int64(most)}
		return nil
	}
	m.cell.View(u.Values, 0, len(keys))
	m.cell.Type = column.Int8.Type()
	rows := m.sorter.Sort(&column.Batch{Rows: len(keys), Columns: []*column.Vector{&m.cell}}, []column.SortKey{{}})
	for i, key := range keys {
		keys[i] = u.restore(key)
	}
	m.sorted.Gather(u.Values, rows)
	return m.AddRuns(int(group), []int32{int32(len(keys))}, []*column.Vector{&m.sorted})
}
