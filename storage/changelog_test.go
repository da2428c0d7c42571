package storage

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/backup"
	"github.com/tutti-sql/tutti/storage/changelog"
)

// replica applies commits to tables of rows.
type replica map[catalog.ID][]row

func (r replica) apply(t *testing.T, c *changelog.Commit) {
	for _, d := range c.Definitions {
		if d.New == nil {
			delete(r, d.ID)
		}
	}
	for _, change := range c.Tables {
		rows := r[change.Table.ID]
		if change.Reset {
			rows = nil
		}
		gone := map[[2]column.Value]bool{}
		for _, deleted := range read(t, change.Deleted) {
			gone[[2]column.Value(deleted)] = true
		}
		kept := slices.DeleteFunc(slices.Clone(rows), func(x row) bool { return gone[[2]column.Value(x)] })
		require.Len(t, kept, len(rows)-len(gone), "each deleted row was there")
		r[change.Table.ID] = append(kept, read(t, change.Added)...)
	}
}

func (r replica) contents(definitions *catalog.Snapshot) contents {
	all := contents{}
	for id, rows := range r {
		all[definitions.Get(id).Object().Name.Name] = digestOf(rows)
	}
	return all
}

func subscribe(t *testing.T, s *Store, name string) *changelog.Subscription {
	subscription, err := s.Subscribe(name)
	require.NoError(t, err)
	return subscription
}

func next(t *testing.T, s *changelog.Subscription) *changelog.Commit {
	c, err := s.Next(t.Context())
	require.NoError(t, err)
	return c
}

func TestAReplicaFollowsThroughCompactionsAndPowerCuts(t *testing.T) {
	for seed := range uint64(2) {
		files := vfs.NewCrashableMem()
		options := Options{FS: files, Disks: [][]string{nil, {"/a", "/b"}}[seed]}
		w := &workload{t, open(t, options), rand.New(rand.NewPCG(seed, 3))}
		subscription, copied := subscribe(t, w.store, "replica"), replica{}
		history, applied := []contents{{}}, changelog.Number(0)
		catchUp := func(to changelog.Number) {
			for ; applied < to; applied++ {
				c := next(t, subscription)
				require.Equal(t, applied+1, c.Number)
				copied.apply(t, c)
				require.Equal(t, history[c.Number], copied.contents(c.Catalog), "commit %d", c.Number)
			}
			require.NoError(t, subscription.Acknowledge(applied))
		}
		for range 6 {
			for range 15 {
				tx := w.store.Begin()
				for range 1 + w.random.IntN(3) {
					w.change(tx)
				}
				state := contentsOf(t, tx)
				require.NoError(t, tx.Commit())
				if int(tx.CommitNumber()) == len(history) {
					history = append(history, state)
				}
				require.EqualValues(t, len(history)-1, tx.CommitNumber())
			}
			// The replica stays behind, so that it reads some commits only after the restart.
			catchUp(applied + changelog.Number(w.random.IntN(len(history)-int(applied))))
			files = files.CrashClone(vfs.CrashCloneCfg{})
			closeStore(t, w.store)
			options.FS = files
			w.store = open(t, options)
			subscription = subscribe(t, w.store, "replica")
		}
		catchUp(changelog.Number(len(history) - 1))
		requireNoGarbage(t, w.store)
		closeStore(t, w.store)
	}
}

func TestACommitListsOnlyItsNetChanges(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	definition := pairs("t", 0)
	definition.Declared.Order = []column.SortKey{{Column: 1}} // so that the segments have an index
	id := create(t, s, definition)
	require.NoError(t, insert(s, id, pair(1, 1), pair(3, 3)))
	require.NoError(t, insert(s, id, pair(2, 2)))
	subscription, tx := subscribe(t, s, "s"), s.Begin()
	require.NoError(t, update(t, tx, id, 2, 20))
	require.NoError(t, update(t, tx, id, 2, 21))
	require.NoError(t, s.Vacuum(t.Context(), id, 1))
	require.NoError(t, tx.SetMeta("roles", []byte("x")))
	require.NoError(t, tx.Commit())
	require.NoError(t, s.Vacuum(t.Context(), id, 1))

	tx = s.Begin()
	wider := *tx.Catalog.TableByID(id).Clone()
	wider.Columns = append(wider.Columns, catalog.Column{Name: "w", Type: column.Int8.Type()})
	require.NoError(t, tx.Catalog.Reshape(wider, []int{0, 1}, []column.Value{column.WordValue(7)}))
	require.NoError(t, tx.Commit())

	c := next(t, subscription)
	require.EqualValues(t, 4, c.Number)
	require.Empty(t, c.Definitions)
	require.Equal(t, map[string][]byte{"roles": []byte("x")}, c.Meta)
	require.Equal(t, []row{pair(2, 2)}, read(t, c.Tables[0].Deleted))
	require.Equal(t, []row{pair(2, 21)}, read(t, c.Tables[0].Added))

	c = next(t, subscription)
	require.EqualValues(t, 5, c.Number, "compactions take no number")
	require.Len(t, c.Definitions[0].Old.(*catalog.Table).Columns, 2)
	require.Len(t, c.Definitions[0].New.(*catalog.Table).Columns, 3)
	require.True(t, c.Tables[0].Reset)
	require.Equal(t, append(pair(1, 1), column.WordValue(7)), read(t, c.Tables[0].Added)[0])

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, errOf(subscription.Next(cancelled)), context.Canceled)
	require.Error(t, subscription.Acknowledge(6))
	require.NoError(t, subscription.Drop())
	requireCode(t, sqlerr.UndefinedObject, errOf(subscription.Next(t.Context())))
	requireNoGarbage(t, s)
}

func TestTheSlowestSubscriptionKeepsTheRows(t *testing.T) {
	s := open(t, Options{})
	defer closeStore(t, s)
	id := create(t, s, pairs("t"))
	fast, slow := subscribe(t, s, "fast"), subscribe(t, s, "slow")
	var writers errgroup.Group
	for k := range 8 {
		writers.Go(func() error { return insert(s, id, pair(k, k)) })
	}
	copied := replica{}
	for range 8 {
		copied.apply(t, next(t, fast)) // it waits for the writers
	}
	require.NoError(t, writers.Wait())
	require.Len(t, copied[id], 8)
	tx := s.Begin()
	require.NoError(t, errors.Join(drop(tx, id), tx.Commit()))
	require.NoError(t, fast.Acknowledge(next(t, fast).Number))
	s.groups.AwaitDeletes()

	// A backup has the commit number, but no subscriptions.
	whole, err := backup.Begin(s.Manager)
	require.NoError(t, err)
	var archive bytes.Buffer
	require.NoError(t, backup.WriteArchive(t.Context(), &archive, map[string]*backup.Backup{".": whole}))
	whole.Close()
	files := vfs.NewMem()
	require.NoError(t, backup.Restore(t.Context(), files, &archive, "/data"))
	restored := open(t, Options{FS: files})
	defer closeStore(t, restored)
	position, err := subscribe(t, restored, "slow").Position()
	require.NoError(t, err)
	require.Equal(t, tx.CommitNumber(), position)

	for range 8 {
		require.Len(t, read(t, next(t, slow).Tables[0].Added), 1)
	}
	require.NoError(t, slow.Drop())
	requireNoGarbage(t, s)
}
