package storage

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/backup"
	"github.com/tutti-sql/tutti/storage/segment"
	"github.com/tutti-sql/tutti/storage/txn"
)

func keyIs(k int64) func(row) bool { return func(r row) bool { return r[0].Word == k } }

func update(t tester, tx *txn.Txn, id catalog.ID, k, v int) error {
	if err := remove(t, tx, id, keyIs(int64(k))); err != nil {
		return err
	}
	return write(tx, id, catalog.Layout{}, []row{pair(k, v)})
}

func TestCompactionRewritesOnlyWhatItMust(t *testing.T) {
	s := open(t, Options{ChunkRows: 100, CompactionPause: time.Millisecond})
	defer closeStore(t, s)
	id, want := create(t, s, pairs("t", 0)), series(0, 1000)
	require.NoError(t, insert(s, id, want...))
	before, tx := s.LiveGroups(), s.Begin()
	require.NoError(t, update(t, tx, id, 450, 7))
	require.True(t, tx.Catalog.TableByID(id).Contents.Sorted)
	require.NoError(t, tx.Commit())

	require.Eventually(t, func() bool {
		return s.Catalog().TableByID(id).Contents.Segments == 1
	}, time.Minute, time.Millisecond)
	after := s.LiveGroups()
	require.Len(t, slices.DeleteFunc(after, func(g *segment.RowGroup) bool { return slices.Contains(before, g) }), 1)
	want[450] = pair(450, 7)
	got, _ := committed(t, s, id)
	requireRows(t, want, got)
}

func TestCompactionFailsNoTransaction(t *testing.T) {
	s := open(t, Options{ChunkRows: 8})
	defer closeStore(t, s)
	id := create(t, s, pairs("t", 0))
	require.NoError(t, insert(s, id, pair(1, 0), pair(3, 0), pair(5, 0)))
	require.NoError(t, insert(s, id, pair(2, 0), pair(4, 0)))
	early, late, loser := s.Begin(), s.Begin(), s.Begin()
	require.NoError(t, update(t, early, id, 3, 1))
	require.NoError(t, s.Vacuum(t.Context(), id, 1))
	require.NoError(t, update(t, late, id, 4, 2))

	// The lock has followed its row.
	loser.Locks.SetLockTimeout(time.Millisecond)
	requireCode(t, sqlerr.LockNotAvailable, update(t, loser, id, 3, 9))
	require.NoError(t, early.Commit())
	require.NoError(t, s.Vacuum(t.Context(), id, 1))
	require.NoError(t, late.Commit())
	requireCode(t, sqlerr.SerializationFailure, update(t, loser, id, 3, 9))
	require.True(t, loser.Stale())
	loser.Rollback()

	// A table that is given other columns meanwhile keeps the groups that it was read from.
	altering := s.Begin()
	require.NoError(t, altering.Catalog.Reshape(*altering.Catalog.TableByID(id), []int{0, 1}, nil))
	require.NoError(t, s.Vacuum(t.Context(), id, 1))
	require.NoError(t, altering.Commit())
	requireNoGarbage(t, s)
	got, _ := committed(t, s, id)
	require.Equal(t, []row{pair(1, 0), pair(2, 0), pair(3, 1), pair(4, 2), pair(5, 0)}, got)
}

func TestBackupAndRestore(t *testing.T) {
	s := open(t, Options{Disks: []string{"/a", "/b"}})
	defer closeStore(t, s)
	id := create(t, s, pairs("t", 0))
	require.NoError(t, insert(s, id, series(0, 20_000)...))
	tx := s.Begin()
	require.NoError(t, update(t, tx, id, 5, 5))
	want := contentsOf(t, tx)
	require.NoError(t, tx.Commit())

	copied, err := backup.Begin(s.Manager)
	require.NoError(t, err)
	tx = s.Begin()
	require.NoError(t, tx.Catalog.Truncate(id))
	require.NoError(t, tx.Commit())
	s.groups.AwaitDeletes()
	var archive bytes.Buffer
	require.NoError(t, backup.WriteArchive(t.Context(), &archive, map[string]*backup.Backup{".": copied}))
	copied.Close()

	files, whole := vfs.NewMem(), archive.Bytes()
	restore := func(archive []byte) error {
		return backup.Restore(t.Context(), files, bytes.NewReader(archive), "/data")
	}
	flipped := slices.Clone(whole)
	flipped[len(whole)/2]++
	for _, damaged := range [][]byte{nil, []byte("something else altogether"), whole[:len(whole)-1], flipped} {
		requireCode(t, sqlerr.DataCorrupted, restore(damaged))
	}
	require.NoError(t, restore(whole))
	requireCode(t, sqlerr.ObjectInUse, restore(whole))
	restored := open(t, Options{FS: files})
	defer closeStore(t, restored)
	require.Equal(t, want, contentsOf(t, restored.Begin()))
	requireNoGarbage(t, restored)
}
