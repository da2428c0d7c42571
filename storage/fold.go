package storage

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/chunk"
)

const (
	// A table within both of these is always sorted.
	smallTableRows  = 4096
	smallTableBytes = 1 << 20
	// Small segments are folded when there are this many, so that most writes fold none.
	foldWidth = 12
	// Rewriting this many rows costs no more than having a segment for them.
	trivialRows = 256
	// Such a fold rewrites no more than these, which bounds what it adds to a write.
	maxFoldRows  = 32 << 10
	maxFoldBytes = 4 << 20
)

// extended returns d with more segments and deleted rows.
func (d *DataSet) extended(segments []*segment, deleted rowSet) (*DataSet, error) {
	return d.restacked(len(d.layers), segments, d.deleted.union(deleted))
}

// restacked returns d with other segments after its first few, and other deleted rows.
func (d *DataSet) restacked(kept int, segments []*segment, deleted rowSet) (*DataSet, error) {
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
func (d *DataSet) follows(last *layer, s *segment) (bool, error) {
	if !last.sorted || len(s.layout.Order) == 0 || !sameLayout(last.layout, s.layout) {
		return false, nil
	}
	key := s.layout.Order[0]
	before, after := last.totals.columns[key.Column], s.totals.columns[key.Column]
	if d.rows.types[key.Column].IsOrdinal() && key.Direction == (column.Direction{}) && before.Nulls == 0 && before.Max < after.Min {
		return true, nil
	}
	if s.layout.Method != catalog.Ranges {
		return false, nil
	}
	return d.rows.claiming(s.layout).inOrder([]run{last.segment.groups, s.groups})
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

// foldFrom returns the first of the layers that a write should make into one, which is
// none of the frozen ones; or else the number of layers. A segment is taken while it has
// less than twice the rows after it, so that sizes fall by halves: there are few
// segments, and a row is rewritten only a few times.
func (d *DataSet) foldFrom(frozen int) int {
	n, contents := len(d.layers), &d.table.Contents
	if frozen == 0 && !contents.Sorted && contents.Rows <= int64(d.store.smallTableRows) && contents.Bytes <= smallTableBytes {
		return 0
	}
	if n-frozen < foldWidth {
		return n
	}
	from, rows, bytes := n, int64(0), int64(0)
	for ; from > frozen; from-- {
		s := d.layers[from-1].segment
		live := s.totals.rows - d.deleted.countIn(s.groups)
		if from < n && live >= max(2*rows, trivialRows) || rows+live > maxFoldRows || bytes+s.totals.bytes > maxFoldBytes {
			break
		}
		rows, bytes = rows+live, bytes+s.totals.bytes
	}
	if n-from < foldWidth {
		return n
	}
	return from
}

// folding is segments that follow each other, and the one that can take their place.
type folding struct {
	old []*segment
	// next is empty if all the rows were deleted.
	next  []*segment
	moves moves
}

// fold makes one segment of several, or of as many of the last ones as memory allows.
// It rewrites the groups that overlap, are small, or have lost more than a share of their rows.
func (d *DataSet) fold(t task, segments []*segment, wear float64) (*folding, error) {
	var rows, indexes []run
	for _, s := range segments {
		rows, indexes = append(rows, s.groups), append(indexes, s.index)
	}
	if width := t.mergeWidth(rows); len(segments) > width {
		return d.fold(t, segments[len(segments)-width:], wear)
	}
	layout, sketches := segments[0].layout, make([]chunk.Sketch, len(d.rows.types))
	for _, s := range slices.Backward(segments) {
		for i, c := range s.totals.columns {
			sketches[i] = sketches[i].Union(c.sketch)
		}
		if !sameLayout(layout, s.layout) {
			layout = catalog.Layout{}
		}
	}
	t.deleted, t.tracker = d.deleted, &tracker{moves: moves{}}
	groups, layout, err := t.join(d.rows.claiming(layout), rows, wear)
	var index run
	if err == nil && d.index != nil {
		index, _, err = t.join(d.index, indexes, wear)
	}
	if err != nil {
		return nil, err
	}
	f := &folding{old: segments, moves: t.tracker.moves}
	if len(groups) > 0 {
		f.next = []*segment{newSegment(groups, index, layout, sketches)}
	}
	return f, nil
}

// folded returns d after a folding, or nil if it no longer has those segments.
func (d *DataSet) folded(f *folding) (*DataSet, error) {
	segments := segmentsOf(d.layers)
	from := slices.Index(segments, f.old[0])
	if from < 0 || !slices.Equal(f.old, segments[from:min(from+len(f.old), len(segments))]) {
		return nil, nil
	}
	deleted, _ := f.moves.apply(d.deleted)
	return d.restacked(from, slices.Concat(f.next, segments[from+len(f.old):]), deleted)
}
