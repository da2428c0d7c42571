package function

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func declareArraySearches(t *table) {
	for _, element := range everyType() {
		array := arrayOf(element)
		pair, sought := takes(array, array), takes(array, element)
		t.scalar("@>", pair, tBool, nil, "Contains all elements of.").stateful(newArrayTest(0, true)).neverFails()
		t.scalar("<@", pair, tBool, nil, "Has only elements of.").stateful(newArrayTest(1, true)).neverFails()
		t.scalar("&&", pair, tBool, nil, "Shares an element with.").stateful(newArrayTest(0, false)).neverFails()
		search := func(name string, args []column.Type, result column.Type, row searchRow, doc string) {
			t.scalar(name, args, result, nil, doc).stateful(row.new).seesNulls()
		}
		search("array_position", sought, tInt4, firstPosition, "Finds an element.")
		search("array_position", takes(array, element, tInt4), tInt4, firstPosition,
			"Finds an element, from a subscript on.")
		search("array_positions", sought, arrayOf(tInt4), allPositions, "Finds all elements that equal a value.")
		search("array_remove", sought, array, removeMatches, "Drops the elements that equal a value.")
		search("array_replace", takes(array, element, element), array, replaceMatches,
			"Replaces the elements that equal a value.")
	}
}

// keyedArray is one row's elements and their keys, which it keeps while rows repeat a span.
type keyedArray struct {
	column.ArrayReader
	scratch column.Vector
	keys    *column.Vector
	span    int64
	// sorted lists the elements that are not null in order, once they have been searched often.
	sorted   []int
	searches int
}

// read must be called for each batch's row 0 first.
func (a *keyedArray) read(v *column.Vector, row int) {
	if row == 0 || v.Words[row] != a.span {
		a.Read(v, row)
		a.span, a.keys, a.sorted, a.searches = v.Words[row], column.Key(&a.Elements, &a.scratch), a.sorted[:0], 0
	}
}

// has reports whether an element equals a row of keys. Null equals nothing.
func (a *keyedArray) has(keys *column.Vector, row int) bool {
	const few = 16
	if keys.IsNull(row) {
		return false
	}
	a.searches++
	if a.searches < few || a.keys.Len() < few {
		for k := range a.keys.Words {
			if sameKey(a.keys, k, keys, row) {
				return true
			}
		}
		return false
	}
	if a.searches == few {
		for k := range a.keys.Words {
			if !a.keys.IsNull(k) {
				a.sorted = append(a.sorted, k)
			}
		}
		slices.SortFunc(a.sorted, func(i, j int) int { return column.CompareKeys(a.keys, i, a.keys, j) })
	}
	_, found := slices.BinarySearchFunc(a.sorted, row, func(k, row int) int {
		return column.CompareKeys(a.keys, k, keys, row)
	})
	return found
}

// sameKey is IS NOT DISTINCT FROM.
func sameKey(a *column.Vector, i int, b *column.Vector, j int) bool {
	switch {
	case a.IsNull(i) || b.IsNull(j):
		return a.IsNull(i) == b.IsNull(j)
	case a.Spans:
		return a.Text(i) == b.Text(j)
	}
	return a.Words[i] == b.Words[j]
}

// newArrayTest tells whether the argument at a position has all, or any, of the other's elements.
func newArrayTest(whole int, all bool) func() Kernel {
	return func() Kernel {
		var have, want keyedArray
		return func(args []*column.Vector, out *column.Vector) error {
			for i := range out.Words {
				have.read(args[whole], i)
				want.read(args[1-whole], i)
				k := 0
				for k < want.keys.Len() && have.has(want.keys, k) == all {
					k++
				}
				out.Words[i] = simd.Bit(k == want.keys.Len() == all)
			}
			return nil
		}
	}
}

// arraySearch looks for the second argument in the first.
type arraySearch struct {
	keyedArray
	sought *column.Vector
	args   []*column.Vector
}

func (s *arraySearch) matches(k, row int) bool { return sameKey(s.keys, k, s.sought, row) }

// searchRow sets one row of out, whose array is not null.
type searchRow func(s *arraySearch, out *column.Vector, row int) error

func (each searchRow) new() Kernel {
	var s arraySearch
	var bare, scratch column.Vector
	return func(args []*column.Vector, out *column.Vector) error {
		// Elements have no modifiers, and a numeric's key depends on them.
		bare.View(args[1], 0, out.Len())
		bare.Type = bare.Type.Bare()
		s.args, s.sought = args, column.Key(&bare, &scratch)
		for i := range out.Words {
			s.read(args[0], i)
			if args[0].IsNull(i) {
				out.SetNull(i)
			} else if err := each(&s, out, i); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *arraySearch) firstSubscript() (int64, error) {
	if len(s.Shape) > 1 {
		return 0, sqlerr.New(sqlerr.FeatureNotSupported,
			"searching for elements in multidimensional arrays is not supported")
	}
	first, _ := dimensionAt(s.Shape, 1)
	return int64(first.Lower), nil
}

func firstPosition(s *arraySearch, out *column.Vector, row int) error {
	lower, err := s.firstSubscript()
	if err != nil {
		return err
	}
	if len(s.args) > 2 && s.args[2].IsNull(row) {
		// PostgreSQL looks at the position only if the array could hold the value.
		if s.keys.Len() > 0 && (!s.args[1].IsNull(row) || slices.Contains(s.keys.Nulls, true)) {
			return nullNotAllowed("initial position must not be null")
		}
		out.SetNull(row)
		return nil
	}
	for k := int(max(wordOr(s.args, 2, row, lower)-lower, 0)); k < s.keys.Len(); k++ {
		if s.matches(k, row) {
			out.Words[row] = lower + int64(k)
			return nil
		}
	}
	out.SetNull(row)
	return nil
}

func allPositions(s *arraySearch, out *column.Vector, row int) error {
	lower, err := s.firstSubscript()
	if err != nil {
		return err
	}
	start := len(out.Data)
	for k := range s.keys.Words {
		if s.matches(k, row) {
			out.Data = column.AppendWordElement(out.Data, lower+int64(k))
		}
	}
	out.SetTail(row, start)
	return checkTail(out.Data, start)
}

func removeMatches(s *arraySearch, out *column.Vector, row int) error {
	if len(s.Shape) > 1 {
		return sqlerr.New(sqlerr.FeatureNotSupported, "removing elements from multidimensional arrays is not supported")
	}
	start := len(out.Data)
	if len(s.Header()) > 0 {
		kept := s.Shape[0]
		for k := range s.keys.Words {
			kept.Length -= int32(simd.Bit(s.matches(k, row)))
		}
		out.Data = column.Shape{kept}.AppendHeader(out.Data)
	}
	for k := range s.keys.Words {
		if !s.matches(k, row) {
			out.Data = column.AppendElement(out.Data, &s.Elements, k)
		}
	}
	return endSpan(out, row, start)
}

func replaceMatches(s *arraySearch, out *column.Vector, row int) error {
	start := len(out.Data)
	out.Data = append(out.Data, s.Header()...)
	for k := range s.keys.Words {
		if s.matches(k, row) {
			out.Data = column.AppendElement(out.Data, s.args[2], row)
		} else {
			out.Data = column.AppendElement(out.Data, &s.Elements, k)
		}
		if err := checkTail(out.Data, start); err != nil {
			return err
		}
	}
	out.SetTail(row, start)
	return nil
}
