package segment

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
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
		keyTypes, layout.Order, key = append(keyTypes, types[col]), append(layout.Order, column.SortKey{Column: i}),
			append(key, i)
	}
	index = newShape(keyTypes, layout)
	index.enforced = index.enforceKey(t, key)
	return rows, index
}

// enforceKey makes s refuse equal keys, if its order brings them together.
func (s *shape) enforceKey(t *catalog.Table, key []int) bool {
	needed := len(s.keys) - len(s.layout.Order) + len(key)
	if needed > len(s.keys) ||
		slices.ContainsFunc(s.layout.Keys, func(col int) bool { return !slices.Contains(key, col) }) {
		return false
	}
	var positions []int
	for _, col := range key {
		positions = append(positions,
			slices.IndexFunc(s.keys[:needed], func(k column.SortKey) bool { return k.Column == col }))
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

// knowingLabelsOf returns s with any enum replaced by the version that some row groups were written under,
// if that has more labels. Another transaction may have added them, and s could not put them in order.
func (s *shape) knowingLabelsOf(groups []*RowGroup) *shape {
	if len(groups) == 0 {
		return s
	}
	for col, written := range groups[0].types {
		if len(written.Enumeration().Labels) > len(s.types[col].Enumeration().Labels) {
			s = new(*s)
			s.types, s.workTypes = slices.Clone(s.types), slices.Clone(s.workTypes)
			s.types[col], s.workTypes[col] = written, written
			s.setKeys(s.keys)
		}
	}
	return s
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
