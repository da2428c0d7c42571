package storage

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/txn"
)

func groupSizes(t tester, tx *txn.Txn, id catalog.ID) (sizes []int) {
	for _, e := range dataSet(t, tx, id).Runs(1)[0] {
		sizes = append(sizes, e.Group.Rows())
	}
	return sizes
}

func TestPiecesInKeyOrderAreWrittenOnce(t *testing.T) {
	s := open(t, Options{ChunkRows: 100})
	defer closeStore(t, s)
	id, tx := create(t, s, pairs("t", 0)), s.Begin()
	require.NoError(t, write(tx, id, catalog.Layout{}, series(0, 80), series(80, 190), series(190, 250)))
	require.Equal(t, []int{80, 55, 55, 60}, groupSizes(t, tx, id))
	require.EqualValues(t, 4, lastGroup(t, tx, id))
	requireRows(t, series(0, 250), read(t, dataSet(t, tx, id).Runs(1)...))
}

func TestRowsInOrderOfTheLeadingKeyAreMergedOnlyAtSeams(t *testing.T) {
	s := open(t, Options{ChunkRows: 100})
	defer closeStore(t, s)
	id, tx := create(t, s, pairs("t", 0, 1)), s.Begin()
	var rows, want []row
	for i := range 240 {
		rows, want = append(rows, pair(i/4, 3-i%4)), append(want, pair(i/4, i%4))
	}
	require.NoError(t, write(tx, id, catalog.Layout{}, rows[:82], rows[82:162], rows[162:]))
	require.Equal(t, []int{4, 76, 4, 76, 4, 72, 4}, groupSizes(t, tx, id))
	require.EqualValues(t, 3*3+2, lastGroup(t, tx, id))
	requireRows(t, want, read(t, dataSet(t, tx, id).Runs(1)...))
}

func TestSmallPiecesAreJoinedInOrder(t *testing.T) {
	s := open(t, Options{ChunkRows: 100})
	defer closeStore(t, s)
	id, tx, rows := create(t, s, pairs("t")), s.Begin(), series(0, 250)
	slices.Reverse(rows)
	require.NoError(t, write(tx, id, catalog.Layout{}, slices.Collect(slices.Chunk(rows, 5))...))
	require.Equal(t, []int{100, 100, 50}, groupSizes(t, tx, id))
	requireRows(t, rows, read(t, dataSet(t, tx, id).Runs(1)...))
}

func TestWideRowsMakeShortGroups(t *testing.T) {
	s := open(t, Options{LoadBytes: 1 << 20})
	defer closeStore(t, s)
	id := create(t, s, catalog.Table{
		Name: named("t"), Columns: []catalog.Column{{Name: "s", Type: column.Text.Type()}},
	})
	rows := slices.Repeat([]row{{column.TextValue(strings.Repeat("x", 50_000))}}, 40)
	require.NoError(t, insert(s, id, rows...))
	require.LessOrEqual(t, slices.Max(groupSizes(t, s.Begin(), id)), 5)
	got, contents := committed(t, s, id)
	requireRows(t, rows, got)
	require.EqualValues(t, 50_000, contents.Stats[0].Width)
}

func TestTableWithoutColumns(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	id := create(t, s, catalog.Table{Name: named("t")})
	for range 3 {
		require.NoError(t, insert(s, id, nil, nil))
	}
	rows, _ := committed(t, s, id)
	require.Len(t, rows, 6)
}

func TestConstraintErrors(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	id := create(t, s, pairs("t", 1, 0))
	require.NoError(t, insert(s, id, pair(1, 2)))

	err := requireCode(t, sqlerr.UniqueViolation, insert(s, id, pair(5, 5), pair(1, 2)))
	require.Equal(t, `duplicate key value violates unique constraint "t_pkey"`, err.Message)
	require.Equal(t, "Key (v, k)=(2, 1) already exists.", err.Detail)

	err = requireCode(t, sqlerr.NotNullViolation, insert(s, id, pair(5, 5), row{column.WordValue(3), column.Null}))
	require.Equal(t, `null value in column "v" of relation "t" violates not-null constraint`, err.Message)
	require.Equal(t, "Failing row contains (3, null).", err.Detail)

	rows, _ := committed(t, s, id)
	require.Equal(t, []row{pair(1, 2)}, rows)
	requireNoGarbage(t, s)
}

func TestUndeclaredLayoutIsRecordedUntilBroken(t *testing.T) {
	byK, byV := []column.SortKey{{Column: 0}}, []column.SortKey{{Column: 1}}
	descending := catalog.Layout{Order: []column.SortKey{{Direction: column.Direction{Descending: true}}}}
	modulus := catalog.Layout{Method: catalog.Modulus, Keys: []int{0}, Buckets: 2}
	for name, c := range map[string]struct {
		arrives, want catalog.Layout
		rows, keeps   []row
	}{
		"found": {
			want: catalog.Layout{Order: byK}, rows: []row{pair(1, 1), pair(2, 2)}, keeps: []row{pair(2, 0)},
		},
		"not a constant": {
			want: catalog.Layout{Order: byV}, rows: []row{pair(1, 1), pair(1, 2)}, keeps: []row{pair(1, 3)},
		},
		"claimed":     {descending, descending, []row{pair(2, 1), pair(1, 2)}, []row{pair(0, 0)}},
		"false claim": {descending, catalog.Layout{Order: byK}, []row{pair(1, 1), pair(2, 2)}, []row{pair(3, 0)}},
		"partitioned": {modulus, modulus, []row{pair(4, 1), pair(1, 2)}, []row{pair(2, 0), pair(3, 0)}},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, Options{})
			defer closeStore(t, s)
			id, tx := create(t, s, pairs("t")), s.Begin()
			require.NoError(t, write(tx, id, c.arrives, c.rows[:1], c.rows[1:]))
			require.NoError(t, tx.Commit())
			require.NoError(t, insert(s, id, c.keeps...))
			_, contents := committed(t, s, id)
			require.Equal(t, c.want, contents.Layout)
			require.True(t, contents.Sorted)

			require.NoError(t, insert(s, id, pair(9, 9), pair(-8, -8)))
			_, contents = committed(t, s, id)
			require.Zero(t, contents.Layout)
		})
	}
}

func TestSingleRowInsertsLeaveFewSegments(t *testing.T) {
	const rows = 1000
	for name, keys := range map[string][]int{
		"ascending": slices.Sorted(slices.Values(rand.Perm(rows))),
		"shuffled":  rand.New(rand.NewPCG(1, 2)).Perm(rows),
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, Options{})
			defer closeStore(t, s)
			s.groups.Limits.SmallTableRows = 50
			id := create(t, s, pairs("t", 0))
			for _, k := range keys {
				require.NoError(t, insert(s, id, pair(k, k)))
			}
			requireCode(t, sqlerr.UniqueViolation, insert(s, id, pair(rows/2, 0)))
			got, contents := committed(t, s, id)
			require.Len(t, got, rows)
			require.LessOrEqual(t, contents.Segments, 24)
			require.True(t, name != "ascending" || contents.Sorted)
			requireNoGarbage(t, s)
		})
	}
}

func TestCancelledFinishLeavesNothing(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	id, tx := create(t, s, pairs("t", 0)), s.Begin()
	w, err := tx.NewWriter(id, catalog.Layout{})
	require.NoError(t, err)
	require.NoError(t, writePiece(w.NewPart(), 0, batchOf(tx.Catalog.TableByID(id), series(0, 20_000))))
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_, err = w.Finish(ctx, 2)
	requireCode(t, sqlerr.QueryCanceled, err)
	require.Zero(t, tx.Catalog.TableByID(id).Contents.Rows)
	requireNoGarbage(t, s)
}

func TestSampleOfLargeTable(t *testing.T) {
	const pieces, pieceRows = 8, 50_000
	s := open(t, Options{})
	defer closeStore(t, s)
	definition := pairs("t", 0)
	definition.Columns[1].Type = column.Text.Type()
	id, tx := create(t, s, definition), s.Begin()
	w, err := tx.NewWriter(id, catalog.Layout{})
	require.NoError(t, err)
	part, keys, labels := w.NewPart(), new(column.Vector), new(column.Vector)
	for piece := range pieces {
		keys.Reset(column.Int8.Type(), pieceRows)
		for i := range keys.Words {
			keys.Words[i] = int64(piece*pieceRows + i)
		}
		labels.Fill(column.Text.Type(), column.TextValue(fmt.Sprint(piece)), pieceRows)
		require.NoError(t,
			writePiece(part, piece, &column.Batch{Rows: pieceRows, Columns: []*column.Vector{keys, labels}}))
	}
	_, err = w.Finish(context.Background(), 2)
	require.NoError(t, err)

	d := dataSet(t, tx, id)
	sample, err := d.Sample([]int{1})
	require.NoError(t, err)
	require.Nil(t, sample.Columns[0])
	sample, err = d.Sample([]int{0})
	require.NoError(t, err)
	require.Equal(t, sampleSize, sample.Rows)
	require.NotNil(t, sample.Columns[1].Dict)
	require.Zero(t, s.CachedBytes())
	for i, key := range sample.Columns[0].Words {
		require.InDelta(t, i*pieces*pieceRows/sampleSize, key, 600)
		require.Equal(t, fmt.Sprint(key/pieceRows), sample.Columns[1].Value(i).Bytes)
	}
}

// lastGroup returns the ID of a table's newest row group, which counts all that were written before it.
func lastGroup(t tester, tx *txn.Txn, id catalog.ID) (last uint64) {
	for _, g := range dataSet(t, tx, id).Groups() {
		last = max(last, g.ID())
	}
	return last
}
