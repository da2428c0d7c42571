package plan

import (
	"iter"
	"math/bits"
	"slices"
)

// ColumnSet is a set of columns. Only Add changes one; the zero value is empty.
type ColumnSet struct{ words []uint64 }

// SetOf returns the set of the given columns.
func SetOf(ids ...ColumnID) ColumnSet {
	var s ColumnSet
	s.Add(ids...)
	return s
}

// Add puts columns in a set that the caller is building and has not shared.
func (s *ColumnSet) Add(ids ...ColumnID) {
	for _, id := range ids {
		for int(id>>6) >= len(s.words) {
			s.words = append(s.words, 0)
		}
		s.words[id>>6] |= 1 << (id & 63)
	}
}

func (s ColumnSet) word(i int) uint64 {
	if i < len(s.words) {
		return s.words[i]
	}
	return 0
}

// Has reports whether id is in s.
func (s ColumnSet) Has(id ColumnID) bool { return s.word(int(id>>6))>>(id&63)&1 != 0 }

// Len counts the columns.
func (s ColumnSet) Len() int {
	n := 0
	for _, w := range s.words {
		n += bits.OnesCount64(w)
	}
	return n
}

// Empty reports whether s has no columns.
func (s ColumnSet) Empty() bool { return !s.Intersects(s) }

// SubsetOf reports whether t has every column of s.
func (s ColumnSet) SubsetOf(t ColumnSet) bool {
	for i, w := range s.words {
		if w&^t.word(i) != 0 {
			return false
		}
	}
	return true
}

// Intersects reports whether s and t share a column.
func (s ColumnSet) Intersects(t ColumnSet) bool {
	for i, w := range s.words {
		if w&t.word(i) != 0 {
			return true
		}
	}
	return false
}

// Union returns the columns that are in either set.
func (s ColumnSet) Union(t ColumnSet) ColumnSet {
	words := make([]uint64, max(len(s.words), len(t.words)))
	for i := range words {
		words[i] = s.word(i) | t.word(i)
	}
	return ColumnSet{words}
}

// Intersect returns the columns that are in both sets.
func (s ColumnSet) Intersect(t ColumnSet) ColumnSet {
	words := slices.Clone(s.words)
	for i := range words {
		words[i] &= t.word(i)
	}
	return ColumnSet{words}
}

// Without returns the columns of s that are not in t.
func (s ColumnSet) Without(t ColumnSet) ColumnSet {
	words := slices.Clone(s.words)
	for i := range words {
		words[i] &^= t.word(i)
	}
	return ColumnSet{words}
}

// All yields the columns in ascending order.
func (s ColumnSet) All() iter.Seq[ColumnID] {
	return func(yield func(ColumnID) bool) {
		for i, w := range s.words {
			for ; w != 0; w &= w - 1 {
				if !yield(ColumnID(i<<6 + bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}

// List returns the columns in ascending order.
func (s ColumnSet) List() []ColumnID { return slices.Collect(s.All()) }

// AddAll puts the columns of t in a set as Add does.
func (s *ColumnSet) AddAll(t ColumnSet) {
	for len(s.words) < len(t.words) {
		s.words = append(s.words, 0)
	}
	for i, w := range t.words {
		s.words[i] |= w
	}
}

// AddReads puts the columns that e reads, outside subqueries, in a set as Add does.
func (s *ColumnSet) AddReads(e *Expr) {
	if e.Op == Ref {
		s.Add(e.Column)
	}
	for _, arg := range e.Args {
		s.AddReads(arg)
	}
}
