package storage

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/txn"
)

// BenchmarkSmallWrites measures the work of a commit without the wait for a disk.
func BenchmarkSmallWrites(b *testing.B) {
	const rows = 200_000
	for _, name := range []string{"insert", "update"} {
		b.Run(name, func(b *testing.B) {
			s := open(b, Options{})
			defer closeStore(b, s)
			id, k := create(b, s, pairs("t", 0)), rows
			require.NoError(b, insert(s, id, series(0, rows)...))
			for b.Loop() {
				tx := s.Begin()
				k++
				if name == "update" {
					k = rand.IntN(rows)
					deleteKey(b, tx, id, int64(k))
				}
				require.NoError(b, write(tx, id, catalog.Layout{}, []row{pair(k, k)}))
				require.NoError(b, tx.Commit())
			}
		})
	}
}

func deleteKey(t tester, tx *txn.Txn, id catalog.ID, k int64) {
	d, err := tx.NewDeleter(id)
	require.NoError(t, err)
	rows, err := tx.DataSet(id)
	require.NoError(t, err)
	found, err := rows.Between(k, k, false)
	require.NoError(t, err)
	d.NewPart().Delete(column.VectorOf(column.Int8.Type(),
		column.WordValue(found[0].Group.FirstID()+int64(found[0].From))))
	_, _, err = d.Finish(context.Background())
	require.NoError(t, err)
}
