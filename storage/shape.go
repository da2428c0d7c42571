package storage

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/storage/catalog"
	"github.com/tutti-sql/tutti/storage/chunk"
)

// shape is the columns and order of a run of row groups.
//
// While rows are written or merged, their bucket is an extra last column and the
// first sort key. Partitioning thus needs no logic besides that of sorting.
type shape struct {
	types  []column.Type
	layout catalog.Layout
	// enforced says that rows are put in the layout. Otherwise they stay as they
	// come, and the layout is a claim to check.
	enforced bool
	// table is set if rows with equal keys break its primary key, whose columns
	// are at primaryKey among the keys.
	table      *catalog.Table
	primaryKey []int

	// workTypes includes the bucket, and keys order batches of those types.
	workTypes []column.Type
	keys      []column.SortKey
	// tracked says that the last of workTypes is the ID that the row had.
	tracked bool
	// keyTypes and keyOrder are the same for a batch that has only the keys.
	keyTypes []column.Type
	keyOrder []column.SortKey
}

func newShape(types []column.Type, layout catalog.Layout) *shape {
	s := &shape{types: types, layout: layout, workTypes: types}
	if s.bucketed() {
		s.workTypes, s.keys = append(slices.Clip(types), column.Int8.Type()), []column.SortKey{{Column: len(types)}}
	}
	s.setKeys(append(s.keys, layout.Order...))
	return s
}

func (s *shape) setKeys(keys []column.SortKey) {
	s.keys, s.keyTypes, s.keyOrder = keys, nil, nil
	for i, k := range keys {
		s.keyTypes = append(s.keyTypes, s.workTypes[k.Column])
		s.keyOrder = append(s.keyOrder, column.SortKey{Column: i, Direction: k.Direction})
	}
}

func (s *shape) bucketed() bool { return s.layout.Method != catalog.Ranges }

// shapesOf returns the shape of a table's rows, and of its index if it needs one.
func shapesOf(t *catalog.Table) (rows, index *shape) {
	var types []column.Type
	for _, c := range t.Columns {
		types = append(types, c.Type)
	}
	rows = newShape(types, t.Declared)
	rows.enforced = len(rows.keys) > 0
	if len(t.PrimaryKey) == 0 || rows.enforceKey(t, t.PrimaryKey) {
		return rows, nil
	}
	var keyTypes []column.Type
	var layout catalog.Layout
	var key []int
	for i, col := range t.PrimaryKey {
		keyTypes, layout.Order, key = append(keyTypes, types[col]), append(layout.Order, column.SortKey{Column: i}), append(key, i)
	}
	index = newShape(keyTypes, layout)
	index.enforced = index.enforceKey(t, key)
	return rows, index
}

// enforceKey makes s refuse equal keys, if its order brings them together.
func (s *shape) enforceKey(t *catalog.Table, key []int) bool {
	needed := len(s.keys) - len(s.layout.Order) + len(key)
	if needed > len(s.keys) || slices.ContainsFunc(s.layout.Keys, func(col int) bool { return !slices.Contains(key, col) }) {
		return false
	}
	var positions []int
	for _, col := range key {
		positions = append(positions, slices.IndexFunc(s.keys[:needed], func(k column.SortKey) bool { return k.Column == col }))
	}
	if slices.Contains(positions, -1) {
		return false
	}
	s.table, s.primaryKey = t, positions
	s.setKeys(s.keys[:needed]) // later keys never decide anything
	return true
}

// claiming returns the shape in which to write rows that are thought to have a layout.
func (s *shape) claiming(layout catalog.Layout) *shape {
	if s.enforced {
		return s
	}
	return newShape(s.types, layout)
}

// withIDs returns the shape in which to rewrite rows and note where they go.
func (s *shape) withIDs() *shape {
	tracked := *s
	tracked.tracked, tracked.workTypes = true, append(slices.Clip(s.workTypes), column.Int8.Type())
	return &tracked
}

// keysOf points keys at the key columns of rows, and returns it.
func (s *shape) keysOf(rows, keys *column.Batch) *column.Batch {
	keys.Rows, keys.Columns = rows.Rows, keys.Columns[:0]
	for _, k := range s.keys {
		keys.Columns = append(keys.Columns, rows.Columns[k.Column])
	}
	return keys
}

func (s *shape) compare(a *column.Batch, i int, b *column.Batch, j int) int {
	return order.CompareRows(a, i, b, j, s.keyOrder)
}

// bucketer gives batches their bucket column.
type bucketer struct {
	rows    column.Batch
	buckets column.Vector
	keys    []*column.Vector
	hasher  column.Hasher
	hashes  []uint64
}

// extend returns rows in the shape's workTypes, valid until the next call.
func (b *bucketer) extend(s *shape, rows *column.Batch) *column.Batch {
	if !s.bucketed() {
		return rows
	}
	b.keys = b.keys[:0]
	for _, col := range s.layout.Keys {
		b.keys = append(b.keys, rows.Columns[col])
	}
	if s.layout.Method == catalog.Hash {
		b.hash(rows.Rows, s.layout.Buckets)
	} else {
		b.modulus(b.keys[0], s.layout.Buckets)
	}
	b.rows.Rows, b.rows.Columns = rows.Rows, append(append(b.rows.Columns[:0], rows.Columns...), &b.buckets)
	return &b.rows
}

func (b *bucketer) hash(rows, buckets int) {
	b.buckets.Reset(column.Int8.Type(), rows)
	b.hashes = slices.Grow(b.hashes[:0], rows)[:rows]
	b.hasher.Hash(b.keys, b.hashes)
	for i, hash := range b.hashes {
		b.buckets.Words[i] = int64(column.Bucket(hash, buckets))
	}
}

func (b *bucketer) modulus(key *column.Vector, buckets int) {
	b.buckets.Reset(column.Int8.Type(), 0)
	b.buckets.Append(key)
	for i, word := range b.buckets.Words {
		if key.IsNull(i) {
			word = 0
		}
		b.buckets.Words[i] = int64(column.Modulus(word, buckets))
	}
	b.buckets.Nulls = nil
}

// reader reads stored rows back as batches: whole ones, or only their keys.
type reader struct {
	shape    *shape
	keysOnly bool
	columns  []int

	group    *RowGroup
	chunks   []*chunk.Chunk // group's, one for each of columns
	rows     *column.Batch
	keys     column.Batch
	bucketer bucketer

	live    []int32
	ids     column.Vector
	tracked column.Batch
}

func (s *shape) rowReader() *reader {
	r := &reader{shape: s, rows: column.NewBatch(s.types)}
	for col := range s.types {
		r.columns = append(r.columns, col)
	}
	return r
}

func (s *shape) keyReader() *reader {
	r := &reader{shape: s, keysOnly: true, columns: slices.Clone(s.layout.Keys)}
	for _, k := range s.keys {
		if k.Column < len(s.types) {
			r.columns = append(r.columns, k.Column)
		}
	}
	r.rows = &column.Batch{Columns: make([]*column.Vector, len(s.types))}
	for _, col := range r.columns {
		r.rows.Columns[col] = new(column.Vector)
	}
	return r
}

// read returns n rows of a group, valid until the next call.
func (r *reader) read(g *RowGroup, from, n int) (*column.Batch, error) {
	return r.readSome(g, from, n, nil)
}

// readSome is read for the listed rows, which count from the row from, if there is a list.
func (r *reader) readSome(g *RowGroup, from, n int, listed []int32) (*column.Batch, error) {
	if g != r.group {
		if err := r.open(g); err != nil {
			return nil, err
		}
	}
	r.rows.Rows = n
	for i, c := range r.chunks {
		if listed == nil {
			c.Read(from, n, r.rows.Columns[r.columns[i]])
		} else {
			c.ReadRows(from, listed, r.rows.Columns[r.columns[i]])
		}
	}
	rows := r.bucketer.extend(r.shape, r.rows)
	switch {
	case r.keysOnly:
		return r.shape.keysOf(rows, &r.keys), nil
	case r.shape.tracked:
		g.ReadIDs(from, n, listed, &r.ids)
		r.tracked.Rows, r.tracked.Columns = n, append(append(r.tracked.Columns[:0], rows.Columns...), &r.ids)
		return &r.tracked, nil
	}
	return rows, nil
}

// open fetches a group's chunks. Keys are searched again and again, but whole rows
// are read only to be rewritten, so they stay out of the cache.
func (r *reader) open(g *RowGroup) error {
	fetch := g.chunkOnce
	if r.keysOnly {
		fetch = g.Chunk
	}
	r.group, r.chunks = nil, r.chunks[:0]
	for _, col := range r.columns {
		c, err := fetch(col)
		if err != nil {
			return err
		}
		r.chunks = append(r.chunks, c)
	}
	r.group = g
	return nil
}

// at returns one row of a piece.
func (r *reader) at(p Piece, at position) (*column.Batch, error) {
	return r.read(p[at.extent].Group, at.row, 1)
}

// source returns the rows of a piece that are not deleted, batch by batch.
func (r *reader) source(p Piece) order.Source {
	at := p.start()
	return func() (*column.Batch, error) {
		for at != p.end() {
			e, from := p[at.extent], at.row
			n := min(e.To-from, column.BatchRows)
			if at = p.advance(at, n); !e.HasDeleted() {
				return r.read(e.Group, from, n)
			}
			if r.live = e.deleted.appendOthers(r.live[:0], from, n); len(r.live) > 0 {
				return r.readSome(e.Group, from, len(r.live), r.live)
			}
		}
		return nil, nil
	}
}

// reaches tests, with a key reader, for rows that compare with a row of keys as at
// least outcome: 0 finds those that are no less, and 1 those that are greater.
func (r *reader) reaches(keys *column.Batch, row, outcome int) rowTest {
	return func(g *RowGroup, at int) (bool, error) {
		stored, err := r.read(g, at, 1)
		return err == nil && r.shape.compare(stored, 0, keys, row) >= outcome, err
	}
}

// pivots returns fewer than n keys, ascending and different, that cut the rows about evenly.
func (s *shape) pivots(rows Piece, n int, sorted bool) (*column.Batch, error) {
	total, perPivot := rows.Rows(), 16
	if sorted {
		perPivot = 1
	}
	n = min(n, total)
	drawn, r, count := column.NewBatch(s.keyTypes), s.keyReader(), n*perPivot
	for i, at := 0, rows.start(); i < count; i++ {
		key, err := r.at(rows, at)
		if err != nil {
			return nil, err
		}
		drawn.Append(key)
		at = rows.advance(at, (i+1)*total/count-i*total/count)
	}
	ascending := new(order.Sorter).Sort(drawn, s.keyOrder)
	var chosen []int32
	for i, last := perPivot, ascending[0]; i < count; i += perPivot {
		if s.compare(drawn, int(last), drawn, int(ascending[i])) < 0 {
			last = ascending[i]
			chosen = append(chosen, last)
		}
	}
	pivots := column.NewBatch(s.keyTypes)
	pivots.AppendRows(drawn, chosen)
	return pivots, nil
}
