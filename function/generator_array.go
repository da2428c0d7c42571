package function

import (
	"cmp"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function/regex"
)

func declareArrayGenerators(t *table) {
	for _, element := range everyType() {
		array := arrayOf(element)
		t.setReturning("unnest", takes(array), element, newUnnest, "Returns the elements as rows.")
		for _, args := range [][]column.Type{takes(array, tInt4), takes(array, tInt4, tBool)} {
			t.setReturning("generate_subscripts", args, tInt4, newSubscripts,
				"Returns a dimension's subscripts, perhaps in reverse.")
		}
	}
	for _, args := range [][]column.Type{takes(tText, tText), takes(tText, tText, tText)} {
		t.setReturning("string_to_table", args, tText, newStringToTable, "Cuts a string into rows at a delimiter.")
		t.setReturning("regexp_split_to_table", args, tText, newRegexpSplitToTable,
			"Cuts a string into rows at each match.")
		t.setReturning("regexp_matches", args, arrayOf(tText), newRegexpMatches,
			"Returns the groups of the first match, or with flag g of all.")
	}
}

func newUnnest() Expander {
	return newLister(1, func(args, lists []*column.Vector, end func(int)) error {
		lists[0].ResetElements(args[0])
		for row := range args[0].Words {
			if !args[0].IsNull(row) {
				lists[0].PushElements(args[0], row)
			}
			end(row)
		}
		return nil
	})
}

func newSubscripts() Expander {
	var array column.ArrayReader
	return &progressions{of: func(args []*column.Vector, row int) (wordSeries, error) {
		array.Read(args[0], row)
		d, _ := dimensionAt(array.Shape, args[1].Words[row])
		if wordOr(args, 2, row, 0) != 0 {
			return wordSeries{d.Upper(), -1, int64(d.Length)}, nil
		}
		return wordSeries{int64(d.Lower), 1, int64(d.Length)}, nil
	}}
}

func newStringToTable() Expander {
	unnest, arrays := newUnnest(), []*column.Vector{{}}
	return &prepared{unnest, func(args []*column.Vector) ([]*column.Vector, error) {
		arrays[0].Reset(arrayOf(tText), args[0].Len())
		return arrays, stringToArray(args, arrays[0])
	}}
}

// prepared is an Expander whose arguments are computed from the function's.
type prepared struct {
	Expander
	prepare func(args []*column.Vector) ([]*column.Vector, error)
}

func (p *prepared) Expand(args []*column.Vector, counts []int64) error {
	args, err := p.prepare(args)
	if err != nil {
		return err
	}
	return p.Expander.Expand(args, counts)
}

// regexpLister lists the results of each row that has no nulls.
func regexpLister(
	result column.Type, each func(re *regex.Regexp, s string, global bool, list *column.Vector) error,
) Expander {
	var cache regex.Cache
	return newLister(1, func(args, lists []*column.Vector, end func(int)) error {
		lists[0].Reset(result, 0)
		for row := range args[0].Words {
			if !anyNull(args, row) {
				flags := textOr(args, 2, row, "")
				re, err := cache.Compile(args[1].Text(row), flags)
				if err == nil {
					err = each(re, args[0].Text(row), strings.Contains(flags, "g"), lists[0])
				}
				if err != nil {
					return err
				}
			}
			end(row)
		}
		return nil
	})
}

func newRegexpSplitToTable() Expander {
	return regexpLister(tText, func(re *regex.Regexp, s string, global bool, list *column.Vector) error {
		if global {
			return notGlobal("regexp_split_to_table")
		}
		return splitAtMatches(re, s, list)
	})
}

func newRegexpMatches() Expander {
	var groups column.Vector
	return regexpLister(arrayOf(tText), func(re *regex.Regexp, s string, global bool, list *column.Vector) error {
		var tooLarge error
		err := re.Each(s, 0, func(match []int) bool {
			start := len(list.Data)
			if list.Data, tooLarge = appendGroups(list.Data, s, match, &groups); tooLarge != nil {
				return false
			}
			list.Push(column.Span(start, len(list.Data)-start))
			return global
		})
		return cmp.Or(err, tooLarge)
	})
}
