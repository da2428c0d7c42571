package storage

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func errOf[T any](_ T, err error) error { return err }

func viewOf(name string, reads ...catalog.ID) catalog.View {
	return catalog.View{Name: named(name), Query: "SELECT", Reads: reads, Columns: pairs("").Columns}
}

func TestDefinitionChecks(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	id, txn := create(t, s, pairs("t")), s.Begin()
	v, err := txn.CreateView(viewOf("v", id), false)
	require.NoError(t, err)
	w, err := txn.CreateView(viewOf("w", v.ID), false)
	require.NoError(t, err)
	elsewhere, narrower := pairs("u"), viewOf("v", id)
	elsewhere.Schema, narrower.Columns = "nowhere", nil

	requireCode(t, sqlerr.DuplicateSchema, txn.CreateSchema("public"))
	requireCode(t, sqlerr.DuplicateTable, errOf(txn.CreateTable(pairs("v"))))
	requireCode(t, sqlerr.DuplicateTable, errOf(txn.CreateView(viewOf("v"), false)))
	requireCode(t, sqlerr.WrongObjectType, errOf(txn.CreateView(viewOf("t"), true)))
	requireCode(t, sqlerr.InvalidTableDefinition, errOf(txn.CreateView(narrower, true)))
	requireCode(t, sqlerr.InvalidObjectDefinition, errOf(txn.CreateView(viewOf("v", w.ID), true)))
	requireCode(t, sqlerr.InvalidSchemaName, errOf(txn.CreateTable(elsewhere)))
	requireCode(t, sqlerr.InvalidSchemaName, errOf(txn.DropSchema("nowhere", true)))
	requireCode(t, sqlerr.DependentObjectsStillExist, errOf(txn.DropSchema("public", false)))
	refusal := requireCode(t, sqlerr.DependentObjectsStillExist, errOf(txn.Drop(id, false)))
	require.Equal(t, "cannot drop table t because other objects depend on it", refusal.Message)
	require.Equal(t, "view v depends on table t\nview w depends on view v", refusal.Detail)
	require.Len(t, txn.Tables(), 1)
	require.Equal(t, []*catalog.View{v, w}, txn.Views())

	also, err := txn.Drop(id, true)
	require.NoError(t, err)
	require.Equal(t, []Dropped{{Kind: "view", Name: named("v")}, {Kind: "view", Name: named("w")}}, also)
	require.NoError(t, txn.Commit())
	require.Empty(t, s.Begin().Tables())
	require.Empty(t, s.Begin().Views())
}

func TestPreparedTransactionWins(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	id, first, second := create(t, s, pairs("t")), s.Begin(), s.Begin()
	require.NoError(t, errOf(first.CreateView(viewOf("v", id), false)))
	require.NoError(t, errOf(second.Drop(id, false)))
	require.NoError(t, first.Prepare())
	var dropping errgroup.Group
	dropping.Go(second.Commit)
	require.NoError(t, insert(s, create(t, s, pairs("unrelated")), pair(1, 1)))
	require.NoError(t, first.Commit())
	requireCode(t, sqlerr.DependentObjectsStillExist, dropping.Wait())
}

func TestConflicts(t *testing.T) {
	type action func(txn *Txn, id catalog.ID) error
	add := func(k int) action {
		return func(txn *Txn, id catalog.ID) error { return write(txn, id, catalog.Layout{}, []row{pair(k, 0)}) }
	}
	drop := func(txn *Txn, id catalog.ID) error { return errOf(txn.Drop(id, false)) }
	table := func(txn *Txn, _ catalog.ID) error { return errOf(txn.CreateTable(pairs("u"))) }
	view := func(txn *Txn, id catalog.ID) error { return errOf(txn.CreateView(viewOf("v", id), false)) }
	meta := func(txn *Txn, _ catalog.ID) error { return txn.SetMeta("key", []byte("value")) }
	for name, c := range map[string]struct {
		first, second action
		want          sqlerr.Code
	}{
		"different keys":       {add(1), add(2), ""},
		"add after truncation": {(*Txn).Truncate, add(1), ""},
		"drop after add":       {add(1), drop, ""},
		"add after drop":       {drop, add(1), sqlerr.UndefinedTable},
		"same name":            {table, table, sqlerr.DuplicateTable},
		"view after drop":      {drop, view, sqlerr.UndefinedTable},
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
	require.NoError(t, errOf(dropper.Drop(id, false)))
	require.NoError(t, dropper.Commit())
	s.reaper.wait()
	requireRows(t, series(0, 20_000), read(t, dataSet(t, reader, id).Runs(3)...))
	require.Positive(t, s.CachedBytes())

	reader.Rollback()
	requireNoGarbage(t, s)
	require.Zero(t, s.CachedBytes())
	require.Zero(t, s.disks[0].db.Metrics().Total().TablesSize)
}

func TestOwnChangesAreSeenAndUndone(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	id := create(t, s, pairs("t", 0))
	require.NoError(t, insert(s, id, pair(1, 1)))
	for _, commit := range []bool{false, true} {
		txn := s.Begin()
		require.NoError(t, write(txn, id, catalog.Layout{}, []row{pair(2, 2)}))
		before := dataSet(t, txn, id)
		require.NoError(t, txn.Truncate(id))
		require.NoError(t, write(txn, id, catalog.Layout{}, []row{pair(1, 3)}))
		require.Equal(t, []row{pair(1, 1), pair(2, 2)}, read(t, before.Runs(1)...))
		want := []row{pair(1, 1)}
		if commit {
			require.NoError(t, txn.Commit())
			want = []row{pair(1, 3)}
		}
		txn.Rollback()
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
				if err := insert(s, id, series(k, k+1)...); err != nil && sqlerr.From(err).Code != sqlerr.UniqueViolation {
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
