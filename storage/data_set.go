package storage

import (
	"fmt"
	"math/bits"
	"slices"
	"sort"
	"sync"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// DefaultBuckets is how many buckets a table has if its definition does not say.
const DefaultBuckets = 64

// DataSet is one version of a table. It never changes, so goroutines may share it.
type DataSet struct {
	store  *Store
	table  *catalog.Table
	layers []*layer
	// rows is the declared shape of the rows, and index that of segments' indexes, or nil.
	rows, index *shape
	// revision counts the changes to the definition since the store was opened.
	revision int

	// edits counts the commits that changed the rows, which compaction does not.
	edits int
	// deleted has the rows, and index entries, that are stored but no longer there.
	deleted rowSet
	era     *era
	// interleaved is every row in order, in a data set that Ordered made.
	interleaved Piece

	lazyMu  sync.Mutex
	sample  *column.Batch
	ordered *DataSet
}

// newDataSet completes a table's definition and returns it without rows.
func newDataSet(s *Store, t catalog.Table) (*DataSet, error) {
	layout := &t.Declared
	t.Columns, t.PrimaryKey = slices.Clone(t.Columns), slices.Clone(t.PrimaryKey)
	layout.Keys, layout.Order = slices.Clone(layout.Keys), slices.Clone(layout.Order)
	if layout.Method != catalog.Ranges && layout.Buckets == 0 {
		layout.Buckets = DefaultBuckets
	}
	if len(layout.Order) == 0 {
		for _, col := range t.PrimaryKey {
			layout.Order = append(layout.Order, column.SortKey{Column: col})
		}
	}
	if err := checkLayout(*layout, t.Columns); err != nil {
		return nil, err
	}
	for _, col := range t.PrimaryKey {
		t.Columns[col].NotNull = true
	}
	if len(t.PrimaryKey) > 0 && t.KeyName == "" {
		t.KeyName = t.Name.Name + "_pkey"
	}
	return emptyDataSet(s, t), nil
}

func checkLayout(l catalog.Layout, columns []catalog.Column) error {
	outside := func(col int) bool { return col < 0 || col >= len(columns) }
	var fault string
	switch {
	case slices.ContainsFunc(l.Keys, outside), slices.ContainsFunc(l.Order, func(k column.SortKey) bool { return outside(k.Column) }):
		fault = "a key is not a column"
	case l.Method == catalog.Ranges:
	case len(l.Keys) == 0:
		fault = "partitioning needs a key"
	case l.Buckets <= 0 || bits.OnesCount(uint(l.Buckets)) != 1:
		fault = "the number of buckets must be a power of two"
	case l.Method == catalog.Modulus && (len(l.Keys) != 1 || !columns[l.Keys[0]].Type.IsOrdinal()):
		fault = "modulus needs one integer key"
	}
	if fault != "" {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "invalid layout: %s", fault)
	}
	return nil
}

func emptyDataSet(s *Store, t catalog.Table) *DataSet {
	d := &DataSet{store: s, table: &t, era: new(era)}
	d.rows, d.index = shapesOf(d.table)
	return d.withLayers(nil)
}

func (d *DataSet) withLayers(layers []*layer) *DataSet { return d.with(layers, d.deleted) }

func (d *DataSet) withDeleted(deleted rowSet) *DataSet { return d.with(d.layers, deleted) }

func (d *DataSet) with(layers []*layer, deleted rowSet) *DataSet {
	table := *d.table
	next := &DataSet{
		store: d.store, table: &table, layers: layers, rows: d.rows, index: d.index,
		revision: d.revision, edits: d.edits, deleted: deleted, era: d.era,
	}
	if len(layers) == 0 {
		table.Contents = catalog.Contents{Layout: table.Declared, Sorted: true, Stats: make([]catalog.Stats, len(table.Columns))}
		return next
	}
	top := layers[len(layers)-1]
	rows := top.totals.rows
	for _, l := range layers {
		rows -= deleted.countIn(l.segment.groups)
	}
	table.Contents = top.contents(&table, rows, len(layers))
	table.Contents.Sorted = next.strays() <= next.strayLimit()
	return next
}

// anew makes d, which nobody has seen, follow old without keeping the IDs of its rows.
func (d *DataSet) anew(old *DataSet) *DataSet {
	d.era, d.edits = new(era), old.edits+1
	return d
}

func (d *DataSet) definition() catalog.Table {
	table := *d.table
	table.Contents = catalog.Contents{}
	return table
}

// Table describes the data set.
func (d *DataSet) Table() *catalog.Table { return d.table }

// all returns every stored row.
func (d *DataSet) all() Piece { return slices.Concat(d.runs()...) }

// Runs cuts the rows into even pieces that follow each other in stored order.
// There are that many unless there are fewer rows, and always at least one.
func (d *DataSet) Runs(pieces int) []Piece {
	all := d.all()
	rows := all.Rows()
	runs := make([]Piece, max(min(pieces, rows), 1))
	from := all.start()
	for i := range runs {
		to := all.advance(from, (i+1)*rows/len(runs)-i*rows/len(runs))
		runs[i], from = all.appendBetween(nil, from, to), to
	}
	return runs
}

// rangeKey returns the column at whose values the rows can be cut.
func (d *DataSet) rangeKey() (int, error) {
	l := d.table.Contents.Layout
	if l.Method != catalog.Ranges || len(l.Order) == 0 || l.Order[0].Direction != (column.Direction{}) {
		return 0, fmt.Errorf("table %s is not stored in ascending ranges", d.table.Name.Name)
	}
	return l.Order[0].Column, nil
}

// Cuts returns fewer than pieces values of the first sort key, ascending, different
// and not null, that cut the rows about evenly.
func (d *DataSet) Cuts(pieces int) ([]column.Value, error) {
	if d.table.Contents.Rows == 0 || pieces <= 1 {
		return nil, nil
	}
	col, err := d.rangeKey()
	if err != nil {
		return nil, err
	}
	if cuts := d.cutsFromZones(col, pieces); cuts != nil {
		return cuts, nil
	}
	first := newShape(d.rows.types, catalog.Layout{Order: []column.SortKey{{Column: col}}})
	pivots, err := first.pivots(d.all(), pieces, d.strays() == 0 || d.interleaved != nil)
	if err != nil {
		return nil, err
	}
	var cuts []column.Value
	for i := range pivots.Rows {
		if value := pivots.Columns[0].Value(i); !value.Null {
			cuts = append(cuts, value)
		}
	}
	return cuts, nil
}

// cutsFromZones cuts between row groups, which spares each host from fetching all the
// keys from the bucket. It returns nil unless those cuts are about as good as any.
func (d *DataSet) cutsFromZones(col, pieces int) (cuts []column.Value) {
	all := d.all()
	if d.store.remote == nil || !d.rows.types[col].IsOrdinal() || 2*len(all) < pieces {
		return nil
	}
	var least []int64
	for _, e := range all {
		if zone := e.Group.Zone(col); zone.Nulls < e.Group.Rows() {
			least = append(least, zone.Min)
		}
	}
	slices.Sort(least)
	least = slices.Compact(least)
	pieces = min(pieces, len(least))
	for i := 1; i < pieces; i++ {
		cuts = append(cuts, column.WordValue(least[i*len(least)/pieces]))
	}
	return cuts
}

// Ranges returns len(cuts)+1 pieces. Piece i has the rows whose first sort key is at
// least cuts[i-1] and less than cuts[i], and the last has the nulls. The cuts ascend,
// and are of any type that has the same keys.
//
// A host that reads only some pieces says which are wanted. The others are then left empty.
func (d *DataSet) Ranges(cuts []column.Value, wanted func(piece int) bool) ([]Piece, error) {
	pieces := make([]Piece, len(cuts)+1)
	if len(d.layers) == 0 {
		return pieces, nil
	}
	col, err := d.rangeKey()
	if err != nil {
		return nil, err
	}
	for _, rows := range d.runs() {
		if err := rows.cut(pieces, func(i int) rowTest { return atLeast(col, cuts[i]) }, wanted); err != nil {
			return nil, err
		}
	}
	return pieces, nil
}

// atLeast tests for a column that is null or no less than a value.
func atLeast(col int, value column.Value) rowTest {
	return func(g *RowGroup, row int) (bool, error) {
		t, zone := g.types[col], g.Zone(col)
		switch {
		case zone.Nulls == g.Rows(), t.IsOrdinal() && zone.Min >= value.Word:
			return true, nil
		case zone.Nulls == 0 && t.IsOrdinal() && zone.Max < value.Word:
			return false, nil
		}
		c, err := g.Chunk(col)
		switch {
		case err != nil || c.IsNull(row):
			return true, err
		case t.IsOrdinal():
			return c.Word(row) >= value.Word, nil
		}
		return column.CompareValues(t, c.Value(row), value) >= 0, nil
	}
}

// Buckets returns the rows of a Hash or Modulus layout in n buckets, where n is a power
// of two no greater than the stored number. If it is less, a piece is several stored
// buckets one after another, and so is not in the layout's order.
func (d *DataSet) Buckets(n int) []Piece {
	pieces, layout := make([]Piece, n), d.table.Contents.Layout
	if len(d.layers) > 0 && n > layout.Buckets {
		panic(fmt.Sprintf("table %s has %d buckets, not %d", d.table.Name.Name, layout.Buckets, n))
	}
	for _, e := range d.all() {
		for _, run := range e.Group.record.Buckets {
			bucket := run.Bucket / (layout.Buckets / n)
			if layout.Method == catalog.Modulus {
				bucket = column.Modulus(int64(run.Bucket), n)
			}
			pieces[bucket], e.From = pieces[bucket].add(e, e.From, run.End), run.End
		}
	}
	return pieces
}

// Seek returns the rows, in stored order, whose ordinal first sort key is among the
// ascending keys. It reuses the memory of into.
func (d *DataSet) Seek(keys []int64, into Piece) (Piece, error) {
	into = into[:0]
	if len(keys) == 0 || len(d.layers) == 0 {
		return into, nil
	}
	layout := d.table.Contents.Layout
	if len(layout.Order) == 0 || !d.rows.types[layout.Order[0].Column].IsOrdinal() {
		return nil, fmt.Errorf("table %s has no ordinal sort key", d.table.Name.Name)
	}
	for _, l := range d.layers {
		for _, g := range l.segment.groups {
			var err error
			if into, err = g.seek(layout, keys, d.deleted, into); err != nil {
				return nil, err
			}
		}
	}
	return into, nil
}

func (g *RowGroup) seek(layout catalog.Layout, keys []int64, deleted rowSet, into Piece) (Piece, error) {
	key := layout.Order[0]
	zone := g.Zone(key.Column)
	if zone.Nulls == g.Rows() || zone.Max < keys[0] || zone.Min > keys[len(keys)-1] {
		return into, nil
	}
	first, _ := slices.BinarySearch(keys, zone.Min)
	keys = keys[first:]
	if keys = keys[:sort.Search(len(keys), func(i int) bool { return keys[i] > zone.Max })]; len(keys) == 0 {
		return into, nil
	}
	c, err := g.Chunk(key.Column)
	if err != nil {
		return nil, err
	}
	whole, runs, from := deleted.extentOf(g), g.record.Buckets, 0
	if layout.Method == catalog.Ranges {
		runs = []bucketRun{{End: g.Rows()}}
	}
	for _, run := range runs {
		c.Seek(from, run.End, key.Direction, keys, func(from, to int) { into = into.add(whole, from, to) })
		from = run.End
	}
	return into, nil
}
