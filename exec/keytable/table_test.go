package keytable

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/column"
)

func drawColumn(t *rapid.T, kind column.Kind, rows int) *column.Vector {
	word := rapid.OneOf(rapid.Int64Range(-3, 3), rapid.Int64Range(0, 1<<20),
		rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64, 1 << 40}))
	if rapid.Bool().Draw(t, "narrow") {
		word = rapid.Int64Range(-3, 3)
	}
	nullable := rapid.Bool().Draw(t, "nullable")
	values := make([]column.Value, rows)
	for i := range values {
		switch w := word.Draw(t, "word"); {
		case nullable && w%3 == 0:
			values[i] = column.Null
		case kind == column.Text:
			values[i] = column.TextValue(fmt.Sprint(w))
		default:
			values[i] = column.WordValue(w)
		}
	}
	v := column.VectorOf(kind.Type(), values...)
	if kind != column.Text || rapid.Bool().Draw(t, "flat") {
		for i, value := range values {
			v.Words[i] = v.Words[slices.Index(values, value)] // equal strings share a span
		}
		return v
	}
	coded := &column.Vector{Type: v.Type, Dict: v, Nulls: v.Nulls, Words: make([]int64, rows)}
	for i := range coded.Words {
		coded.Words[i] = int64(i)
	}
	return coded
}

func TestTableAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kinds := rapid.SliceOfN(rapid.SampledFrom([]column.Kind{column.Int8, column.Text}), 0, 3).Draw(t, "kinds")
		draw := func() (*column.Batch, []string) {
			b := &column.Batch{Rows: rapid.IntRange(1, 100).Draw(t, "rows")}
			spelled := make([]string, b.Rows)
			for _, kind := range kinds {
				v := drawColumn(t, kind, b.Rows)
				b.Columns = append(b.Columns, v)
				for i := range spelled {
					spelled[i] += fmt.Sprint(v.Value(i))
				}
			}
			return b, spelled
		}
		table := New(len(kinds))
		finder := table.NewFinder()
		for range 2 {
			table.Reset(rapid.IntRange(0, 1<<16).Draw(t, "expected"))
			model := map[string]int32{}
			for range rapid.IntRange(0, 5).Draw(t, "batches") {
				b, spelled := draw()
				ids, wantFresh := make([]int32, b.Rows), []int32{}
				fresh := table.Insert(b, ids)
				for i, key := range spelled {
					if _, ok := model[key]; !ok {
						model[key], wantFresh = int32(len(model)), append(wantFresh, int32(i))
					}
					require.Equal(t, model[key], ids[i])
				}
				require.Equal(t, wantFresh, fresh)
			}
			finder.Use(table)
			b, spelled := draw()
			ids := make([]int32, b.Rows)
			finder.Find(b, ids)
			for i, key := range spelled {
				want, ok := model[key]
				if !ok {
					want = -1
				}
				require.Equal(t, want, ids[i])
			}
		}
	})
}
