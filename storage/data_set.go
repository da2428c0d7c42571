package storage

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// defaultBuckets is how many buckets a table has if its definition does not say.
const defaultBuckets = 64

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
		layout.Buckets = defaultBuckets
	}
	if len(layout.Order) == 0 {
		layout.Order = t.KeyOrder()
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
	t.NumberColumns()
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
