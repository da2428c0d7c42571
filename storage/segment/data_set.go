package segment

import (
	"slices"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/rowset"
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
	deleted     rowset.Set
	epoch       *rowset.Epoch
	// interleaved is every row in order, in a data set that Ordered made.
	interleaved Piece

	lazyMu  sync.Mutex
	sample  *column.Batch
	ordered *DataSet
}

// NewDataSet returns a table without rows, in an epoch of its own.
func NewDataSet(s *Store, definition *catalog.Table) *DataSet {
	d := &DataSet{store: s, definition: definition, epoch: new(rowset.Epoch)}
	d.rows, d.index = shapesOf(definition)
	return d.withLayers(nil)
}

// WithDefinition returns the same rows under a definition that has the same columns, key and layout.
func (d *DataSet) WithDefinition(definition *catalog.Table) *DataSet {
	if definition == d.definition {
		return d
	}
	next := NewDataSet(d.store, definition)
	next.edits, next.epoch = d.edits, d.epoch
	return next.with(d.layers, d.deleted)
}

// CopyAs returns the stored rows as those of a table with another ID, and with other rows deleted.
func (d *DataSet) CopyAs(id catalog.ID, deleted rowset.Set) *DataSet {
	next := d.WithDeleted(deleted)
	next.definition = new(*d.definition)
	next.definition.ID, next.table.ID = id, id
	return next
}

// After returns d as the version that follows a committed one, which may be nil.
func (d *DataSet) After(committed *DataSet) *DataSet {
	if committed == nil {
		return d
	}
	return &DataSet{
		store: d.store, definition: d.definition, table: d.table, layers: d.layers, rows: d.rows, index: d.index,
		edits: committed.edits + 1, deleted: d.deleted, epoch: d.epoch,
	}
}

// Edits counts the commits that have changed the rows, which compaction does not.
func (d *DataSet) Edits() int { return d.edits }

// Epoch returns the epoch of the data set's row IDs.
func (d *DataSet) Epoch() *rowset.Epoch { return d.epoch }

// Deleted returns the rows, and index entries, that are stored but no longer there.
func (d *DataSet) Deleted() rowset.Set { return d.deleted }

// SegmentsSince returns the segments after those that d has in common with an older version, which may be nil.
func (d *DataSet) SegmentsSince(old *DataSet) []*Segment {
	return segmentsOf(d.layers[sharedLayers(old, d):])
}

func (d *DataSet) withLayers(layers []*layer) *DataSet { return d.with(layers, d.deleted) }

// WithDeleted returns the same stored rows with other rows deleted.
func (d *DataSet) WithDeleted(deleted rowset.Set) *DataSet { return d.with(d.layers, deleted) }

func (d *DataSet) with(layers []*layer, deleted rowset.Set) *DataSet {
	table := *d.definition
	next := &DataSet{
		store: d.store, definition: d.definition, table: &table, layers: layers, rows: d.rows, index: d.index,
		edits: d.edits, deleted: deleted, epoch: d.epoch,
	}
	if len(layers) == 0 {
		table.Contents = catalog.Contents{
			Layout: table.Declared, Sorted: true, Stats: make([]catalog.Stats, len(table.Columns)),
		}
		return next
	}
	top := layers[len(layers)-1]
	rows := top.totals.rows
	for _, l := range layers {
		rows -= countIn(deleted, l.segment.groups)
	}
	table.Contents = top.contents(&table, rows, len(layers))
	table.Contents.Sorted = next.outOfOrder() <= next.outOfOrderLimit()
	return next
}

// Table describes the data set.
func (d *DataSet) Table() *catalog.Table { return d.table }

// all returns every stored row.
func (d *DataSet) all() Piece { return slices.Concat(d.runs()...) }

// SegmentCount returns the number of segments.
func (d *DataSet) SegmentCount() int { return len(d.layers) }

// Segments returns a new list of the segments, oldest first.
func (d *DataSet) Segments() []*Segment { return segmentsOf(d.layers) }

// Groups returns all the row groups, those of the segments' indexes included.
func (d *DataSet) Groups() []*RowGroup { return groupsIn(d.layers) }

// Extended returns d with more segments and deleted rows.
func (d *DataSet) Extended(segments []*Segment, deleted rowset.Set) (*DataSet, error) {
	return d.restacked(len(d.layers), segments, d.deleted.Union(deleted))
}

// restacked returns d with other segments after its first few, and other deleted rows.
func (d *DataSet) restacked(kept int, segments []*Segment, deleted rowset.Set) (*DataSet, error) {
	layers := append(make([]*layer, 0, kept+len(segments)), d.layers[:kept]...)
	for _, s := range segments {
		follows := true
		if len(layers) > 0 {
			var err error
			if follows, err = d.follows(layers[len(layers)-1], s); err != nil {
				return nil, err
			}
		}
		layers = append(layers, d.newLayer(layers, s, follows))
	}
	return d.with(layers, deleted), nil
}

// follows reports whether each partition stays in order when s comes after last.
func (d *DataSet) follows(last *layer, s *Segment) (bool, error) {
	if !last.sorted || len(s.layout.Order) == 0 || !sameLayout(last.layout, s.layout) {
		return false, nil
	}
	key := s.layout.Order[0]
	before, after := last.totals.columns[key.Column], s.totals.columns[key.Column]
	if d.rows.types[key.Column].IsOrdinal() && key.Direction == (column.Direction{}) && before.Nulls == 0 &&
		before.Max < after.Min {
		return true, nil
	}
	if s.layout.Method != catalog.Ranges {
		return false, nil
	}
	return d.rows.claiming(s.layout).inOrder([]run{last.segment.groups, s.groups})
}
