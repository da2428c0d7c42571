package storage

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/txn"
)

func errOf[T any](_ T, err error) error { return err }

func viewOf(name string, reads ...catalog.ID) catalog.View {
	return catalog.View{
		Name: named(name), Query: &catalog.Expr{Source: "SELECT", Refs: catalog.RefsTo(reads)},
		Columns: pairs("").Columns,
	}
}

func createView(tx *txn.Txn, view catalog.View) error {
	view.ID = tx.Catalog.NewID()
	return tx.Catalog.Put(&view)
}

func drop(tx *txn.Txn, id catalog.ID) error {
	return errOf(tx.Catalog.Drop([]catalog.Ref{{Object: id}}, false, catalog.DefaultSpelling))
}

func TestPreparedTransactionWins(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	id, first, second := create(t, s, pairs("t")), s.Begin(), s.Begin()
	require.NoError(t, createView(first, viewOf("v", id)))
	require.NoError(t, drop(second, id))
	require.NoError(t, first.Prepare())
	var dropping errgroup.Group
	dropping.Go(second.Commit)
	require.NoError(t, insert(s, create(t, s, pairs("unrelated")), pair(1, 1)))
	require.NoError(t, first.Commit())
	requireCode(t, sqlerr.DependentObjectsStillExist, dropping.Wait())
}

func TestConflicts(t *testing.T) {
	type action func(tx *txn.Txn, id catalog.ID) error
	add := func(k int) action {
		return func(tx *txn.Txn, id catalog.ID) error { return write(tx, id, catalog.Layout{}, []row{pair(k, 0)}) }
	}
	table := func(tx *txn.Txn, _ catalog.ID) error { return errOf(tx.Catalog.CreateTable(pairs("u"))) }
	view := func(tx *txn.Txn, id catalog.ID) error { return createView(tx, viewOf("v", id)) }
	meta := func(tx *txn.Txn, _ catalog.ID) error { return tx.SetMeta("key", []byte("value")) }
	for name, c := range map[string]struct {
		first, second action
		want          sqlerr.Code
	}{
		"different keys":       {add(1), add(2), ""},
		"add after truncation": {func(tx *txn.Txn, id catalog.ID) error { return tx.Catalog.Truncate(id) }, add(1), ""},
		"drop after add":       {add(1), drop, ""},
		"add after drop":       {drop, add(1), sqlerr.UndefinedTable},
		"same name":            {table, table, sqlerr.DuplicateTable},
		"view after drop":      {drop, view, sqlerr.UndefinedObject},
		"drop after view":      {view, drop, sqlerr.DependentObjectsStillExist},
		"same meta key":        {meta, meta, sqlerr.SerializationFailure},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, Options{})
			defer closeStore(t, s)
			id := create(t, s, pairs("t", 0))
			require.NoError(t, insert(s, id, pair(0, 0)))
			first, second := s.Begin(), s.Begin()
			require.NoError(t, c.first(first, id))
			require.NoError(t, c.second(second, id))
			require.NoError(t, first.Commit())
			if err := second.Commit(); c.want == "" {
				require.NoError(t, err)
			} else {
				requireCode(t, c.want, err)
			}
			requireNoGarbage(t, s)
		})
	}
}

func TestSnapshotKeepsDroppedRows(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	id := create(t, s, pairs("t", 0))
	require.NoError(t, insert(s, id, series(0, 20_000)...))
	reader, dropper := s.Begin(), s.Begin()
	require.NoError(t, drop(dropper, id))
	require.NoError(t, dropper.Commit())
	s.groups.AwaitDeletes()
	requireRows(t, series(0, 20_000), read(t, dataSet(t, reader, id).Runs(3)...))
	require.Positive(t, s.CachedBytes())

	reader.Rollback()
	requireNoGarbage(t, s)
	require.Zero(t, s.CachedBytes())
	require.Zero(t, pebbleOf(t, s).Metrics().Total().TablesSize)
}

func TestOwnChangesAreSeenAndUndone(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	id := create(t, s, pairs("t", 0))
	require.NoError(t, insert(s, id, pair(1, 1)))
	for _, commit := range []bool{false, true} {
		tx := s.Begin()
		require.NoError(t, write(tx, id, catalog.Layout{}, []row{pair(2, 2)}))
		before := dataSet(t, tx, id)
		require.NoError(t, tx.Catalog.Truncate(id))
		require.NoError(t, write(tx, id, catalog.Layout{}, []row{pair(1, 3)}))
		require.Equal(t, []row{pair(1, 1), pair(2, 2)}, read(t, before.Runs(1)...))
		want := []row{pair(1, 1)}
		if commit {
			require.NoError(t, tx.Commit())
			want = []row{pair(1, 3)}
		}
		tx.Rollback()
		got, _ := committed(t, s, id)
		require.Equal(t, want, got)
		requireNoGarbage(t, s)
	}
}

func TestConcurrentWritersAndReaders(t *testing.T) {
	const writers, keys = 4, 150
	s := open(t, Options{ChunkRows: 16, CacheBytes: 4000})
	defer closeStore(t, s)
	id := create(t, s, pairs("t", 0))
	var group errgroup.Group
	for range writers {
		// All try every key, and exactly one must get each.
		group.Go(func() error {
			for i := range keys {
				k := i * 7 % keys
				err := insert(s, id, series(k, k+1)...)
				if err != nil && sqlerr.From(err).Code != sqlerr.UniqueViolation {
					return err
				}
			}
			return nil
		})
	}
	for range 50 {
		rows, contents := committed(t, s, id)
		require.Len(t, rows, int(contents.Rows))
		require.LessOrEqual(t, s.CachedBytes(), int64(4000))
	}
	require.NoError(t, group.Wait())
	rows, _ := committed(t, s, id)
	requireRows(t, series(0, keys), rows)
	requireNoGarbage(t, s)
}
