package link

import (
	"cmp"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

func TestSampledPiecesFollowEachOther(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.Int64(), 0, 300).Draw(t, "words")
		descending := rapid.Bool().Draw(t, "descending")
		types := []column.Type{column.Int8.Type()}
		l := New(ctx, Config{
			Link: physical.Link{
				Method: physical.Sampled, Buckets: 8,
				Order: []plan.SortKey{{Column: 1, Direction: column.Direction{Descending: descending}}},
			},
			Columns: []plan.ColumnID{1}, Types: types, Producers: 1, Consumers: 2, BatchRows: 2,
			Memory: new(memory.Account),
		})
		pieces := make([][]int64, l.Pieces())
		var consumers sync.WaitGroup
		for range l.Consumers {
			consumers.Go(func() {
				for r := l.NewReader(); ; {
					piece, ok, err := r.Claim()
					if !assert.NoError(t, err) || !ok {
						return
					}
					assert.NoError(t, r.Read(piece, func(b *column.Batch) error {
						pieces[piece] = append(pieces[piece], b.Columns[0].Words...)
						return nil
					}))
				}
			})
		}
		w := l.NewWriter(0, new(physical.Counts))
		for _, word := range words {
			require.NoError(t, w.Push(&column.Batch{
				Rows: 1, Columns: []*column.Vector{column.VectorOf(types[0], column.WordValue(word))},
			}))
		}
		require.NoError(t, w.Finish())
		l.ProducerLeft()
		consumers.Wait()

		compare := cmp.Compare[int64]
		if descending {
			compare = func(a, b int64) int { return cmp.Compare(b, a) }
		}
		for _, piece := range append(pieces, words) {
			slices.SortFunc(piece, compare)
		}
		require.True(t, slices.Equal(words, slices.Concat(pieces...)), "pieces %v", pieces)
	})
}
