package storage

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/catalog"
	"github.com/tutti-sql/tutti/storage/chunk"
)

const (
	// A table within both of these is kept as one segment.
	smallTableRows  = 4096
	smallTableBytes = 1 << 20
	// A fold rewrites no more than these, which bounds what it adds to a write.
	maxFoldGroups = 4
	maxFoldBytes  = 16 << 20
)

// add returns d with more segments. It checks their keys against the layers in
// unchecked, and may fold them with any layers but the first frozen ones.
func (d *DataSet) add(t task, segments []*segment, unchecked []*layer, frozen int) (*DataSet, error) {
	layers := slices.Clone(d.layers)
	for _, s := range segments {
		err := d.checkKeys(t.ctx, s, unchecked)
		if err == nil {
			layers, err = d.push(layers, s)
		}
		if err != nil {
			return nil, err
		}
	}
	if from := max(d.foldFrom(layers), frozen); from < len(layers)-1 {
		folded, err := d.fold(t, layers[from:])
		if err == nil {
			layers, err = d.push(layers[:from], folded)
		}
		if err != nil {
			return nil, err
		}
	}
	return d.withLayers(layers), nil
}

func (d *DataSet) push(layers []*layer, s *segment) (_ []*layer, err error) {
	follows := true
	if len(layers) > 0 {
		follows, err = d.follows(layers[len(layers)-1], s)
	}
	return append(layers, d.newLayer(layers, s, follows)), err
}

// follows reports whether each partition stays in order when s comes after last.
func (d *DataSet) follows(last *layer, s *segment) (bool, error) {
	if len(s.layout.Order) == 0 || !sameLayout(last.layout, s.layout) {
		return false, nil
	}
	if s.layout.Method == catalog.Ranges {
		return d.rows.claiming(s.layout).inOrder([]run{last.segment.groups, s.groups})
	}
	key := s.layout.Order[0]
	before, after := last.totals.columns[key.Column], s.totals.columns[key.Column]
	return d.rows.types[key.Column].IsOrdinal() && key.Direction == column.Direction{} &&
		before.Nulls == 0 && before.Max < after.Min, nil
}

// inOrder reports whether the runs, one after another, are one run.
func (s *shape) inOrder(runs []run) (bool, error) {
	ends, starts := s.keyReader(), s.keyReader()
	for i := 1; i < len(runs) && len(s.keys) > 0; i++ {
		g := runs[i-1][len(runs[i-1])-1]
		last, err := ends.read(g, g.Rows()-1, 1)
		if err != nil {
			return false, err
		}
		first, err := starts.read(runs[i][0], 0, 1)
		if err != nil || s.compare(last, 0, first, 0) > 0 {
			return false, err
		}
	}
	return true, nil
}

// foldFrom returns the first of the layers to make into one. A segment is taken
// while it has less than twice the rows after it, so that sizes fall by halves: there
// are few segments, and a row is rewritten only a few times.
func (d *DataSet) foldFrom(layers []*layer) int {
	from := len(layers) - 1
	if top := layers[from]; !top.sorted && top.totals.rows <= int64(d.store.smallTableRows) && top.totals.bytes <= smallTableBytes {
		return 0
	}
	rows, bytes := layers[from].segment.totals.rows, layers[from].segment.totals.bytes
	maxRows := int64(max(maxFoldGroups*d.store.options.ChunkRows, d.store.smallTableRows))
	for ; from > 0; from-- {
		below := layers[from-1].segment.totals
		if below.rows >= 2*rows || rows+below.rows > maxRows || bytes+below.bytes > maxFoldBytes {
			break
		}
		rows, bytes = rows+below.rows, bytes+below.bytes
	}
	return from
}

// fold makes one segment of the layers' segments.
func (d *DataSet) fold(t task, layers []*layer) (*segment, error) {
	var rows, indexes []run
	layout, sketches := layers[0].segment.layout, make([]chunk.Sketch, len(d.rows.types))
	for _, l := range layers {
		rows, indexes = append(rows, l.segment.groups), append(indexes, l.segment.index)
		for i, c := range l.segment.totals.columns {
			sketches[i] = sketches[i].Union(c.sketch)
		}
		if !sameLayout(layout, l.segment.layout) {
			layout = catalog.Layout{}
		}
	}
	groups, layout, err := t.join(d.rows.claiming(layout), rows)
	var index run
	if err == nil && d.index != nil {
		index, _, err = t.join(d.index, indexes)
	}
	if err != nil {
		return nil, err
	}
	return newSegment(groups, index, layout, sketches), nil
}

// join makes one run of several, and returns the layout that it has.
func (t task) join(s *shape, runs []run) (run, catalog.Layout, error) {
	inOrder, err := s.inOrder(runs)
	switch {
	case err != nil:
		return nil, s.layout, err
	case inOrder:
	case s.enforced || s.bucketed():
		merged, err := t.merge(s, runs)
		return merged, s.layout, err
	default:
		s = s.claiming(catalog.Layout{})
	}
	joined, err := t.coalesce(s, slices.Concat(runs...))
	return joined, s.layout, err
}
