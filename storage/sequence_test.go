package storage

import (
	"math"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
)

func TestSequenceNeverRepeatsAfterAPowerCut(t *testing.T) {
	files, name := vfs.NewCrashableMem(), catalog.Name{Schema: catalog.FirstSchemaName, Name: "s"}
	last := int64(0)
	for _, count := range []int{1, 32, 33, 5000, 2} {
		s, err := Open("data", Options{FS: files})
		require.NoError(t, err)
		if tx := s.Begin(); last == 0 {
			require.NoError(t, tx.Catalog.PutSequence(catalog.Sequence{
				ID: tx.Catalog.NewID(), Name: name, Increment: 3, Min: 1, Max: math.MaxInt64,
				Initial: catalog.Position{Last: 1},
			}))
			require.NoError(t, tx.Commit())
		}
		tx := s.Begin()
		q, value := tx.Catalog.Sequence(name), make([]int64, 1)
		for range count {
			require.NoError(t, tx.Catalog.Counter(q).Next(q, value))
			require.Greater(t, value[0], last)
			last = value[0]
		}
		files = files.CrashClone(vfs.CrashCloneCfg{})
		require.NoError(t, s.Close())
	}
}
