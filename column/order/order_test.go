package order

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
)

var testTypes = []column.Type{
	column.Int4.Type(), column.Int8.Type(), column.Int8.Type(), column.Float8.Type(), column.Text.Type(),
	column.Text.Type(),
}

// randomRows returns columns of testTypes, with many ties, and then the row's number.
func randomRows(r *rand.Rand, n int) *column.Batch {
	words := []int64{math.MinInt64, -1, 0, 1, math.MaxInt64}
	floats := []float64{math.Inf(-1), -1.5, math.Copysign(0, -1), 0, 2, math.NaN()}
	text := func(prefix int) column.Value {
		b := []byte(strings.Repeat("p", prefix))
		for range r.IntN(10) {
			b = append(b, "\x00a\xff"[r.IntN(3)])
		}
		return column.TextValue(string(b))
	}
	draws := []func() column.Value{
		func() column.Value { return column.WordValue(r.Int64N(7) - 3) },
		func() column.Value { return column.WordValue(words[r.IntN(len(words))]) },
		func() column.Value { return column.WordValue(r.Int64() >> r.IntN(64)) },
		func() column.Value { return column.WordValue(int64(math.Float64bits(floats[r.IntN(len(floats))]))) },
		func() column.Value { return text(0) },
		func() column.Value { return text(20 + 5*r.IntN(3)) },
	}
	b := &column.Batch{Rows: n}
	for c, draw := range draws {
		values := make([]column.Value, n)
		for i := range values {
			values[i] = draw()
		}
		v := column.VectorOf(testTypes[c], values...)
		for range r.IntN(2) * n / 4 {
			v.EnsureNulls()[r.IntN(n)] = true // the word stays, and must not count
		}
		b.Columns = append(b.Columns, v)
	}
	numbers := column.NewVector(column.Int4.Type())
	for i := range n {
		numbers.Words = append(numbers.Words, int64(i))
	}
	b.Columns = append(b.Columns, numbers)
	return b
}

func randomKeys(r *rand.Rand) []column.SortKey {
	keys := make([]column.SortKey, r.IntN(5))
	for i := range keys {
		keys[i].Column = r.IntN(len(testTypes))
		keys[i].Descending, keys[i].NullsFirst = r.IntN(2) == 0, r.IntN(2) == 0
	}
	return keys
}

func stableOrder(b *column.Batch, from, to int, keys []column.SortKey) []int32 {
	rows := make([]int32, to-from)
	for i := range rows {
		rows[i] = int32(from + i)
	}
	slices.SortStableFunc(rows, func(i, j int32) int { return CompareRows(b, int(i), b, int(j), keys) })
	return rows
}

func gathered(b *column.Batch, rows []int32) *column.Batch {
	out := column.NewBatch(append(slices.Clone(testTypes), column.Int4.Type()))
	out.Gather(b, rows)
	return out
}

func TestSortMatchesStableComparisonSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var sorter Sorter
	for range 300 {
		b, keys := randomRows(r, r.IntN(1<<r.IntN(12))), randomKeys(r)
		want := stableOrder(b, 0, b.Rows, keys)
		require.True(t, slices.Equal(want, sorter.Sort(b, keys)), "%d rows by %v", b.Rows, keys)
		require.Equal(t, slices.IsSorted(want), IsSorted(b, keys))
		require.True(t, IsSorted(gathered(b, want), keys))
	}
}

func TestMergeMatchesStableSort(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		b, keys, batchRows := randomRows(r, r.IntN(400)), randomKeys(r), 1+r.IntN(40)
		var sources []Source
		for from := 0; from < b.Rows; {
			to := min(b.Rows, from+r.IntN(150))
			rows, lent := stableOrder(b, from, to, keys), gathered(b, nil)
			sources = append(sources, func() (*column.Batch, error) {
				if len(rows) == 0 {
					return nil, nil
				}
				n := min(len(rows), r.IntN(50))
				lent.Clear()
				lent.AppendRows(b, rows[:n])
				rows = rows[n:]
				return lent, nil
			})
			from = to
		}
		got := gathered(b, nil)
		got.Clear()
		types := append(slices.Clone(testTypes), column.Int4.Type())
		require.NoError(t, Merge(sources, types, keys, batchRows, func(out *column.Batch) error {
			require.True(t, out.Rows > 0 && out.Rows <= batchRows)
			got.Append(out)
			return nil
		}))
		require.Equal(t, b.Rows, got.Rows)
		for i, row := range stableOrder(b, 0, b.Rows, keys) {
			for c, v := range got.Columns {
				if want := b.Columns[c].Value(int(row)); want != v.Value(i) {
					require.Equal(t, want, v.Value(i), "row %d by %v", i, keys)
				}
			}
		}
	}
}

func TestMergeStopsAtAnError(t *testing.T) {
	broken := errors.New("broken")
	source := func() (*column.Batch, error) { return nil, broken }
	require.ErrorIs(t, Merge([]Source{source}, nil, nil, 8, nil), broken)
}

func BenchmarkSort(b *testing.B) {
	rows := randomRows(rand.New(rand.NewPCG(5, 6)), 1<<20)
	for name, keys := range map[string][]column.SortKey{
		"words": {{Column: 0}, {Column: 2}}, "spans": {{Column: 4}}, "sorted": {{Column: 6}},
	} {
		b.Run(name, func(b *testing.B) {
			var sorter Sorter
			for b.Loop() {
				sorter.Sort(rows, keys)
			}
		})
	}
}
