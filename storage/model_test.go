package storage

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/segment"
	"github.com/tutti-sql/tutti/storage/txn"
)

// The model's table has an integer, a string, a small integer, and a row number.
var modelTypes = []column.Type{column.Int8.Type(), column.Text.Type(), column.Int4.Type(), column.Int8.Type()}

const serialColumn = 3

func drawColumns(t *rapid.T, least int, label string) []int {
	return rapid.SliceOfNDistinct(rapid.IntRange(0, 2), least, 3, rapid.ID).Draw(t, label)
}

func drawLayout(t *rapid.T) (l catalog.Layout) {
	l.Method = rapid.SampledFrom([]catalog.Method{catalog.Ranges, catalog.Ranges, catalog.Hash, catalog.Modulus}).
		Draw(t, "method")
	switch l.Method {
	case catalog.Hash:
		l.Keys, l.Buckets = drawColumns(t, 1, "hash keys"), 8
	case catalog.Modulus:
		l.Keys, l.Buckets = []int{0}, 4
	}
	for _, col := range drawColumns(t, 0, "order") {
		flags := rapid.SampledFrom([]int{0, 0, 0, 1, 2, 3}).Draw(t, "direction")
		l.Order = append(l.Order, column.SortKey{
			Column: col, Direction: column.Direction{Descending: flags&1 != 0, NullsFirst: flags&2 != 0},
		})
	}
	return l
}

func compareBy(keys []column.SortKey) func(a, b row) int {
	return func(a, b row) int {
		for _, k := range keys {
			x, y := a[k.Column], b[k.Column]
			outcome := cmp.Or(cmp.Compare(x.Word, y.Word), cmp.Compare(x.Bytes, y.Bytes))
			switch {
			case x.Null != y.Null && x.Null == k.NullsFirst:
				return -1
			case x.Null != y.Null:
				return 1
			case outcome != 0 && k.Descending:
				return -outcome
			case outcome != 0:
				return outcome
			}
		}
		return 0
	}
}

func bucketOf(l catalog.Layout, buckets int, r row) int {
	switch l.Method {
	case catalog.Modulus:
		return column.Modulus(r[l.Keys[0]].Word, buckets)
	case catalog.Hash:
		var keys []*column.Vector
		for _, col := range l.Keys {
			keys = append(keys, column.VectorOf(modelTypes[col], r[col]))
		}
		hash := make([]uint64, 1)
		new(column.Hasher).Hash(keys, hash)
		return column.Bucket(hash[0], buckets)
	}
	return 0
}

// model is a table beside a list of the rows that it should have.
type model struct {
	store  *Store
	table  *catalog.Table
	random *rand.Rand
	rows   []row
	keys   map[string]bool
	serial int64
	// thinned says that rows have been deleted, so that statistics are only bounds.
	thinned bool
}

func (m *model) keyOf(r row) (key string) {
	for _, col := range m.table.PrimaryKey {
		key += fmt.Sprint(r[col])
	}
	return key
}

// drawRows returns new rows that keep the constraints.
func (m *model) drawRows(t *rapid.T) (rows []row) {
	base := rapid.SampledFrom([]int64{0, 1000 * m.serial}).Draw(t, "base")
	for range rapid.SampledFrom([]int{0, 1, 2, 7, 40, 200}).Draw(t, "rows") {
		m.serial++
		r := row{
			column.WordValue(base + m.random.Int64N(400) - 200), column.TextValue(fmt.Sprint(m.random.IntN(300))),
			column.WordValue(m.random.Int64N(4)), column.WordValue(m.serial),
		}
		if col := m.random.IntN(20); col < serialColumn && !m.table.Columns[col].NotNull {
			r[col] = column.Null
		}
		if key := m.keyOf(r); key == "" || !m.keys[key] {
			m.keys[key], rows = true, append(rows, r)
		}
	}
	return rows
}

// write deals rows, in pieces and batches of random sizes, to Parts in random order.
func (m *model) write(tx *txn.Txn, arrives catalog.Layout, rows []row) error {
	w, err := tx.NewWriter(m.table.ID, arrives)
	if err != nil {
		return err
	}
	defer w.Abort()
	parts := []*segment.Part{w.NewPart(), w.NewPart(), w.NewPart()}
	pieces := slices.Collect(slices.Chunk(rows, 1+m.random.IntN(50)))
	for _, number := range m.random.Perm(len(pieces)) {
		var batches []*column.Batch
		for some := range slices.Chunk(pieces[number], 1+m.random.IntN(30)) {
			batches = append(batches, batchOf(m.table, some))
		}
		if err := writePiece(parts[m.random.IntN(len(parts))], 2*number, batches...); err != nil {
			return err
		}
	}
	_, err = w.Finish(context.Background(), 1+m.random.IntN(3))
	return err
}

func (m *model) load(t *rapid.T, tx *txn.Txn, arrives catalog.Layout) {
	rows := m.drawRows(t)
	if rapid.Bool().Draw(t, "in order") {
		keys := arrives.Order[:min(len(arrives.Order), rapid.SampledFrom([]int{3, 1}).Draw(t, "keys in order"))]
		slices.SortStableFunc(rows, func(a, b row) int {
			return cmp.Or(bucketOf(arrives, arrives.Buckets, a)-bucketOf(arrives, arrives.Buckets, b),
				compareBy(keys)(a, b))
		})
	}
	all := slices.Concat(m.rows, rows)
	if len(all) > 0 && len(m.table.PrimaryKey) > 0 && rapid.Bool().Draw(t, "duplicate") {
		duplicate := row{column.WordValue(7), column.TextValue("other"), column.WordValue(9), column.WordValue(0)}
		original := all[m.random.IntN(len(all))]
		for _, col := range m.table.PrimaryKey {
			duplicate[col] = original[col]
		}
		requireCode(t, sqlerr.UniqueViolation,
			m.write(tx, arrives, slices.Insert(slices.Clone(rows), m.random.IntN(len(rows)+1), duplicate)))
	}
	require.NoError(t, m.write(tx, arrives, rows))
	m.rows = append(m.rows, rows...)
}

// thin deletes some rows.
func (m *model) thin(t *rapid.T, tx *txn.Txn) {
	every := rapid.SampledFrom([]int64{1, 2, 9, 50}).Draw(t, "delete every")
	doomed := func(r row) bool { return (r[serialColumn].Word+m.serial)%every == 0 }
	deleted, repeated, err := deleterOf(t, tx, m.table.ID, doomed).Finish(context.Background())
	require.NoError(t, err)
	require.False(t, repeated)
	before := len(m.rows)
	m.rows = slices.DeleteFunc(m.rows, func(r row) bool {
		if doomed(r) {
			delete(m.keys, m.keyOf(r))
		}
		return doomed(r)
	})
	require.EqualValues(t, before-len(m.rows), deleted)
	m.thinned = true
}

// step does one thing to the table, or to the store behind the transaction's back.
func (m *model) step(t *rapid.T, tx *txn.Txn, arrives catalog.Layout) {
	switch rapid.IntRange(0, 6).Draw(t, "step") {
	case 0, 1:
		m.thin(t, tx)
	case 2:
		require.NoError(t, m.store.Vacuum(context.Background(), m.table.ID, 2))
	case 3:
		require.NoError(t, tx.Refresh())
	default:
		m.load(t, tx, arrives)
	}
}

func (m *model) requireAll(t *rapid.T, got []row) {
	bySerial := compareBy([]column.SortKey{{Column: serialColumn}})
	requireRows(t, slices.SortedFunc(slices.Values(m.rows), bySerial), slices.SortedFunc(slices.Values(got), bySerial))
}

// check tests every promise that a data set makes.
func (m *model) check(t *rapid.T, tx *txn.Txn) {
	d := dataSet(t, tx, m.table.ID)
	contents, stored := d.Table().Contents, read(t, d.Runs(1)...)
	m.requireAll(t, stored)
	requireRows(t, stored, read(t, d.Runs(5)...))
	require.EqualValues(t, len(m.rows), contents.Rows)
	m.checkStats(t, contents)
	sample, err := d.Sample([]int{0})
	require.NoError(t, err)
	require.Equal(t, min(len(m.rows), sampleSize), sample.Rows)
	layout := contents.Layout
	if declared := m.table.Declared; declared.Method != catalog.Ranges || len(declared.Order) > 0 {
		require.Equal(t, fmt.Sprint(declared), fmt.Sprint(layout))
		require.True(t, contents.Sorted || contents.Segments > 1)
	}
	switch {
	case layout.Method != catalog.Ranges:
		m.checkBuckets(t, d)
	case len(layout.Order) > 0:
		require.True(t, !contents.Sorted || slices.IsSortedFunc(stored, compareBy(layout.Order)))
		m.checkRanges(t, d)
	}
	if len(layout.Order) > 0 && modelTypes[layout.Order[0].Column].IsOrdinal() {
		keys := slices.Sorted(slices.Values(rapid.SliceOf(rapid.Int64Range(-200, 200)).Draw(t, "keys")))
		found, err := d.Seek(keys, nil)
		require.NoError(t, err)
		requireRows(t, slices.DeleteFunc(read(t, d.WithDeleted(d.Deleted()).Runs(1)...), func(r row) bool {
			key := r[layout.Order[0].Column]
			return key.Null || !slices.Contains(keys, key.Word)
		}), read(t, found))
	}
}

func (m *model) checkStats(t *rapid.T, contents catalog.Contents) {
	for col, got := range contents.Stats {
		want, seen := catalog.Stats{Width: got.Width}, map[column.Value]bool{}
		for _, r := range m.rows {
			switch v := r[col]; {
			case v.Null:
				want.Nulls++
			case len(seen) == 0:
				want.Min, want.Max, seen[v] = v.Word, v.Word, true
			default:
				want.Min, want.Max, seen[v] = min(want.Min, v.Word), max(want.Max, v.Word), true
			}
		}
		want.Distinct = float64(len(seen))
		if !m.thinned {
			require.Equal(t, want, got)
		}
		require.True(t, want.Nulls <= got.Nulls && (len(seen) == 0 || got.Min <= want.Min && want.Max <= got.Max))
	}
}

func (m *model) checkBuckets(t *rapid.T, d *segment.DataSet) {
	contents := d.Table().Contents
	for _, n := range []int{2, contents.Layout.Buckets} {
		pieces := d.Buckets(n)
		m.requireAll(t, read(t, pieces...))
		for bucket, p := range pieces {
			rows := read(t, p)
			require.False(t, slices.ContainsFunc(rows, func(r row) bool {
				return bucketOf(contents.Layout, n, r) != bucket
			}))
			require.True(t, !contents.Sorted || n < contents.Layout.Buckets ||
				slices.IsSortedFunc(rows, compareBy(contents.Layout.Order)))
		}
	}
}

func (m *model) checkRanges(t *rapid.T, d *segment.DataSet) {
	key := d.Table().Contents.Layout.Order[0]
	if key.Direction != (column.Direction{}) {
		return
	}
	cuts, err := d.Cuts(rapid.IntRange(1, 9).Draw(t, "pieces"))
	require.NoError(t, err)
	pieces, err := d.Ranges(cuts, nil)
	require.NoError(t, err)
	require.Len(t, pieces, len(cuts)+1)
	m.requireAll(t, read(t, pieces...))
	less := func(a, b column.Value) bool { return compareBy([]column.SortKey{{}})(row{a}, row{b}) < 0 }
	for i, p := range pieces {
		require.True(t, i == 0 || i == len(cuts) || less(cuts[i-1], cuts[i]))
		for _, r := range read(t, p) {
			require.True(t, (i == 0 || !less(r[key.Column], cuts[i-1])) &&
				(i == len(cuts) || less(r[key.Column], cuts[i])))
		}
	}
}

func TestRandomWritesKeepEveryPromise(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := vfs.NewCrashableMem()
		options := Options{
			FS: files, ChunkRows: rapid.SampledFrom([]int{3, 16, 0}).Draw(t, "chunk rows"),
			LoadBytes:  rapid.SampledFrom([]int64{8000, 0}).Draw(t, "load bytes"),
			CacheBytes: rapid.SampledFrom([]int64{3000, 0}).Draw(t, "cache bytes"),
			Disks:      rapid.SampledFrom([][]string{nil, nil, {"/a", "/b"}}).Draw(t, "disks"),
		}
		m := &model{
			store: open(t, options), random: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)),
			keys: map[string]bool{},
		}
		defer func() { closeStore(t, m.store) }()
		m.store.groups.Limits.SmallTableRows = rapid.SampledFrom([]int{0, m.store.groups.Limits.SmallTableRows}).Draw(t,
			"small table")
		arrives := m.create(t)
		for range rapid.IntRange(1, 4).Draw(t, "transactions") {
			tx := m.store.Begin()
			for range rapid.IntRange(1, 4).Draw(t, "steps") {
				m.step(t, tx, arrives)
			}
			m.check(t, tx)
			require.NoError(t, tx.Commit())
		}
		requireNoGarbage(t, m.store)
		_, before := committed(t, m.store, m.table.ID)
		// With next to no memory, a compaction takes only two segments at a time.
		require.True(t, before.Sorted || m.store.groups.Limits.SmallTableRows == 0 || options.LoadBytes > 0)

		options.FS = files.CrashClone(vfs.CrashCloneCfg{})
		closeStore(t, m.store)
		m.store = open(t, options)
		tx := m.store.Begin()
		after := tx.Catalog.TableByID(m.table.ID).Contents
		after.Sorted = before.Sorted // it depends on smallTableRows
		require.Equal(t, before, after)
		m.check(t, tx)
		tx.Rollback()
		require.NoError(t, m.store.Vacuum(context.Background(), m.table.ID, 1))
		tx = m.store.Begin()
		m.check(t, tx)
		d := dataSet(t, tx, m.table.ID)
		require.True(t, d.SegmentCount() <= 1 && d.Runs(1)[0].Rows() == len(m.rows))
		requireNoGarbage(t, m.store)
	})
}

// create makes the table, and returns the layout that its rows may arrive in.
func (m *model) create(t *rapid.T) catalog.Layout {
	definition := catalog.Table{Name: named("t")}
	for i, typ := range modelTypes {
		definition.Columns = append(definition.Columns, catalog.Column{Name: fmt.Sprint("c", i), Type: typ})
	}
	if rapid.Bool().Draw(t, "has key") {
		definition.PrimaryKey = drawColumns(t, 1, "key")
	}
	if rapid.Bool().Draw(t, "has layout") {
		definition.Declared = drawLayout(t)
	}
	tx := m.store.Begin()
	var err error
	m.table, err = tx.Catalog.CreateTable(definition)
	require.NoError(t, err)
	require.NoError(t, tx.Commit())
	if m.table.Declared.Method == catalog.Ranges && len(m.table.Declared.Order) == 0 {
		return drawLayout(t)
	}
	return m.table.Declared
}
