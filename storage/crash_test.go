package storage

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/txn"
)

var powerCuts = flag.Int("power-cuts", 40, "how many power cuts to simulate")

// contents sums up each table's rows, by its name.
type contents map[string]digest

type digest struct{ rows, sum int64 }

func digestOf(rows []row) (d digest) {
	for _, r := range rows {
		d.rows, d.sum = d.rows+1, d.sum+(r[0].Word*0x1e3779b97f4a7c15^r[1].Word)
	}
	return d
}

func contentsOf(t tester, tx *txn.Txn) contents {
	all := contents{}
	for _, table := range tx.Catalog.Tables() {
		d := digestOf(read(t, dataSet(t, tx, table.ID).Runs(1)...))
		require.Equal(t, table.Contents.Rows, d.rows)
		all[table.Name.Name] = d
	}
	return all
}

// workload commits loads, upserts, deletes, DDL and compactions at random.
type workload struct {
	*testing.T
	store  *Store
	random *rand.Rand
}

func (w *workload) change(tx *txn.Txn) {
	name := fmt.Sprint("t", w.random.IntN(2))
	table := tx.Catalog.Table(named(name))
	if table == nil {
		require.NoError(w, errOf(tx.Catalog.CreateTable(pairs(name, 0))))
		return
	}
	from := w.random.IntN(8000)
	to := from + []int{1, 1, 30, 30, 9000}[w.random.IntN(5)]
	switch kind := w.random.IntN(12); kind {
	case 0:
		require.NoError(w, drop(tx, table.ID))
	case 1:
		require.NoError(w, tx.Catalog.Truncate(table.ID))
	case 2, 3:
		require.NoError(w, w.store.Vacuum(context.Background(), table.ID, 2))
	default:
		require.NoError(w, remove(w, tx, table.ID, func(r row) bool {
			return int64(from) <= r[0].Word && r[0].Word < int64(to)
		}))
		if kind > 4 {
			var rows []row
			for k := from; k < to; k++ {
				rows = append(rows, pair(k, w.random.Int()))
			}
			require.NoError(w, write(tx, table.ID, catalog.Layout{}, rows))
		}
	}
}

// powerCut is a disk as a cut left it, and the states that it may be in.
type powerCut struct {
	files   *vfs.MemFS
	allowed []contents
}

func TestPowerCuts(t *testing.T) {
	for seed, done := uint64(0), 0; done < *powerCuts; seed++ {
		options := Options{Disks: [][]string{nil, {"/a", "/b"}}[seed%2]}
		for _, cut := range cutPower(t, options, seed, min(20, *powerCuts-done)) {
			options.FS = cut.files
			s := open(t, options)
			tx := s.Begin()
			require.Contains(t, cut.allowed, contentsOf(t, tx), "seed %d", seed)
			tx.Rollback()
			requireNoGarbage(t, s)
			closeStore(t, s)
			done++
		}
	}
}

// cutPower runs a workload, and copies the disk just before some of its writes.
func cutPower(t *testing.T, options Options, seed uint64, count int) (cuts []powerCut) {
	var mu sync.Mutex
	var allowed []contents
	files, chance := vfs.NewCrashableMem(), rand.New(rand.NewPCG(seed, 1))
	options.FS = errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		if allowed != nil && len(cuts) < count && op.Kind.ReadOrWrite() == errorfs.OpIsWrite && chance.IntN(8) == 0 {
			clone := files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: chance.IntN(3) * 50, RNG: chance})
			cuts = append(cuts, powerCut{clone, slices.Clone(allowed)})
		}
		return nil
	}))
	allow := func(states ...contents) (more bool) {
		mu.Lock()
		defer mu.Unlock()
		allowed = states
		return len(cuts) < count
	}
	w := &workload{t, open(t, options), rand.New(rand.NewPCG(seed, 2))}
	defer closeStore(t, w.store)
	for acknowledged := (contents{}); allow(acknowledged); {
		tx := w.store.Begin()
		for range 1 + w.random.IntN(3) {
			w.change(tx)
		}
		next := contentsOf(t, tx)
		allow(acknowledged, next)
		require.NoError(t, tx.Commit())
		acknowledged = maps.Clone(next)
	}
	return cuts
}
