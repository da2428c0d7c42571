package storage

import (
	"slices"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

// DataSet is one version of a table. It never changes, so goroutines may share it.
type DataSet struct {
	store *Store
	// table is definition with the Contents filled in.
	definition, table *catalog.Table
	layers            []*layer
	// rows is the declared shape of the rows, and index that of segments' indexes, or nil.
	rows, index *shape
	edits       int
	deleted     rowSet
	era         *era
	// interleaved is every row in order, in a data set that Ordered made.
	interleaved Piece

	lazyMu  sync.Mutex
	sample  *column.Batch
	ordered *DataSet
}

// emptyDataSet returns a table without rows, in an epoch of its own.
func emptyDataSet(s *Store, definition *catalog.Table) *DataSet {
	d := &DataSet{store: s, definition: definition, era: new(era)}
	d.rows, d.index = shapesOf(definition)
	return d.withLayers(nil)
}

// withDefinition returns the same rows under a definition that has the same columns, key and layout.
func (d *DataSet) withDefinition(definition *catalog.Table) *DataSet {
	if definition == d.definition {
		return d
	}
	next := emptyDataSet(d.store, definition)
	next.edits, next.era = d.edits, d.era
	return next.with(d.layers, d.deleted)
}

// copyAs returns the stored rows as those of a table with another ID, and with other rows deleted.
func (d *DataSet) copyAs(id catalog.ID, deleted rowSet) *DataSet {
	next := d.withDeleted(deleted)
	next.definition = new(*d.definition)
	next.definition.ID, next.table.ID = id, id
	return next
}

// edited is extended for the version that is to follow a committed one, which may be nil.
func (d *DataSet) edited(committed *DataSet, added []*segment, deleted rowSet) (*DataSet, error) {
	next, err := d.extended(added, deleted)
	if err == nil && committed != nil {
		next.edits = committed.edits + 1
	}
	return next, err
}

// Edits counts the commits that have changed the rows, which compaction does not.
func (d *DataSet) Edits() int { return d.edits }

// Epoch returns the epoch of the data set's row IDs.
func (d *DataSet) Epoch() *era { return d.era }

// Deleted returns the rows, and index entries, that are stored but no longer there.
func (d *DataSet) Deleted() rowSet { return d.deleted }

// segmentsSince returns the segments after those that d has in common with an older version, which may be nil.
func (d *DataSet) segmentsSince(old *DataSet) []*segment {
	return segmentsOf(d.layers[sharedLayers(old, d):])
}

func (d *DataSet) withLayers(layers []*layer) *DataSet { return d.with(layers, d.deleted) }

func (d *DataSet) withDeleted(deleted rowSet) *DataSet { return d.with(d.layers, deleted) }

func (d *DataSet) with(layers []*layer, deleted rowSet) *DataSet {
	table := *d.definition
	next := &DataSet{
		store: d.store, definition: d.definition, table: &table, layers: layers, rows: d.rows, index: d.index,
		edits: d.edits, deleted: deleted, era: d.era,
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

// Table describes the data set.
func (d *DataSet) Table() *catalog.Table { return d.table }

// all returns every stored row.
func (d *DataSet) all() Piece { return slices.Concat(d.runs()...) }
