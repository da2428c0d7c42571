package storage

import (
	"context"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/segment"
	"github.com/tutti-sql/tutti/storage/txn"
)

type (
	tester = require.TestingT
	row    = []column.Value
)

func open(t tester, options Options) *Store {
	if options.FS == nil {
		options.FS = vfs.NewMem()
	}
	s, err := Open("/data", options)
	require.NoError(t, err)
	return s
}

func closeStore(t tester, s *Store) { require.NoError(t, s.Close()) }

func named(name string) catalog.Name { return catalog.Name{Schema: "public", Name: name} }

// pairs defines a table of two integers, k and v.
func pairs(name string, key ...int) catalog.Table {
	bigint := column.Int8.Type()
	return catalog.Table{
		Name: named(name), PrimaryKey: key,
		Columns: []catalog.Column{{Name: "k", Type: bigint}, {Name: "v", Type: bigint}},
	}
}

func pair(k, v int) row { return row{column.WordValue(int64(k)), column.WordValue(int64(v))} }

// series returns pairs with ascending keys, and values that do not compress.
func series(from, to int) (rows []row) {
	for k := from; k < to; k++ {
		rows = append(rows, pair(k, k*k*0x1e3779b97f4a7c15))
	}
	return rows
}

func create(t tester, s *Store, definition catalog.Table) catalog.ID {
	tx := s.Begin()
	table, err := tx.Catalog.CreateTable(definition)
	require.NoError(t, err)
	require.NoError(t, tx.Commit())
	return table.ID
}

func batchOf(table *catalog.Table, rows []row) *column.Batch {
	b := &column.Batch{Rows: len(rows)}
	for i, c := range table.Columns {
		values := make([]column.Value, len(rows))
		for r := range rows {
			values[r] = rows[r][i]
		}
		b.Columns = append(b.Columns, column.VectorOf(c.Type, values...))
	}
	return b
}

// write gives each piece to a Part of its own, last piece first.
func write(tx *txn.Txn, id catalog.ID, arrives catalog.Layout, pieces ...[]row) error {
	w, err := tx.NewWriter(id, arrives)
	if err != nil {
		return err
	}
	defer w.Abort()
	for number, rows := range slices.Backward(pieces) {
		if err := writePiece(w.NewPart(), number, batchOf(tx.Catalog.TableByID(id), rows)); err != nil {
			return err
		}
	}
	_, err = w.Finish(context.Background(), 2)
	return err
}

func writePiece(p *segment.Part, number int, batches ...*column.Batch) error {
	p.Begin(number)
	for _, b := range batches {
		if err := p.Append(b); err != nil {
			return err
		}
	}
	return p.End()
}

func insert(s *Store, id catalog.ID, rows ...row) error {
	tx := s.Begin()
	defer tx.Rollback()
	if err := write(tx, id, catalog.Layout{}, rows); err != nil {
		return err
	}
	return tx.Commit()
}

// read returns the rows that are not deleted.
func read(t tester, pieces ...segment.Piece) (rows []row) {
	rows, _ = readWithIDs(t, pieces...)
	return rows
}

func readWithIDs(t tester, pieces ...segment.Piece) (rows []row, ids []int64) {
	for _, e := range slices.Concat(pieces...) {
		require.Less(t, e.From, e.To)
		mask := make([]uint64, (e.To-e.From+63)/64)
		simd.FillMask(mask, e.To-e.From)
		e.ClearDeleted(mask)
		live, start := simd.MaskToRows(nil, mask), len(rows)
		if len(live) == 0 {
			continue
		}
		rows = append(rows, make([]row, len(live))...)
		var v column.Vector
		for col := range e.Group.Width() {
			c, err := e.Group.Chunk(col)
			require.NoError(t, err)
			c.ReadRows(e.From, live, &v)
			for i := range v.Len() {
				rows[start+i] = append(rows[start+i], v.Value(i))
			}
		}
		e.Group.ReadIDs(e.From, len(live), live, &v)
		ids = append(ids, v.Words...)
	}
	return rows, ids
}

// deleterOf returns a Deleter that has been given the rows that match.
func deleterOf(t tester, tx *txn.Txn, id catalog.ID, matches func(row) bool) *txn.Deleter {
	d, err := tx.NewDeleter(id)
	require.NoError(t, err)
	parts := []*txn.DeleterPart{d.NewPart(), d.NewPart()}
	rows, ids := readWithIDs(t, dataSet(t, tx, id).Runs(1)...)
	for i, r := range rows {
		if matches(r) {
			parts[i%2].Delete(column.VectorOf(column.Int8.Type(), column.WordValue(ids[i]), column.Null))
		}
	}
	return d
}

func remove(t tester, tx *txn.Txn, id catalog.ID, matches func(row) bool) error {
	_, _, err := deleterOf(t, tx, id, matches).Finish(context.Background())
	return err
}

func dataSet(t tester, tx *txn.Txn, id catalog.ID) *segment.DataSet {
	d, err := tx.DataSet(id)
	require.NoError(t, err)
	d, err = d.Ordered()
	require.NoError(t, err)
	return d
}

// committed returns a table's latest rows and description.
func committed(t tester, s *Store, id catalog.ID) ([]row, catalog.Contents) {
	tx := s.Begin()
	defer tx.Rollback()
	return read(t, dataSet(t, tx, id).Runs(1)...), tx.Catalog.TableByID(id).Contents
}

func requireRows(t tester, want, got []row) {
	if !slices.EqualFunc(want, got, slices.Equal) {
		require.Equal(t, want, got)
	}
}

func requireCode(t tester, code sqlerr.Code, err error) sqlerr.Error {
	require.Error(t, err)
	require.Equal(t, code, sqlerr.From(err).Code, "%v", err)
	return *sqlerr.From(err)
}

// requireNoGarbage checks that the disks hold the committed row groups and nothing else.
func requireNoGarbage(t tester, s *Store) {
	s.groups.AwaitDeletes()
	live := segment.ByDisk(s.LiveGroups())
	for _, d := range s.openDisks() {
		want, got := 0, 0
		for _, g := range live[d.Number()] {
			require.NoError(t, g.EachValue(func(_, _ []byte) error {
				want++
				return nil
			}))
		}
		require.NoError(t, d.Scan(nil, keys.Root, func(_, _ []byte) (bool, error) {
			got++
			return true, nil
		}))
		require.Equal(t, want, got)
		staged, err := s.options.FS.List(d.Dir() + "/staging")
		require.NoError(t, err)
		require.Empty(t, staged)
	}
}

// pebbleOf returns the Pebble store that has the catalog.
func pebbleOf(t tester, s *Store) (found *pebble.DB) {
	require.NoError(t, s.catalogDisk().Use(func(db *pebble.DB) error {
		found = db
		return nil
	}))
	return found
}

// sampleSize is the size of a large table's sample.
const sampleSize = 2048
