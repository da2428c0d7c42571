package segment

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/chunk"
	"github.com/tutti-sql/tutti/storage/rowset"
)

// Compaction is the result of a compaction: segments that follow each other, and the one that can take their place.
type Compaction struct {
	Old []*Segment
	// Next is empty if all the rows were deleted.
	Next []*Segment
	// Moves says where the rows have gone.
	Moves rowset.Moves
}

// Compact makes one segment of several, or of as many of the last ones as memory allows.
// It rewrites the groups that overlap, are small, or have lost more than a share of their rows.
func (d *DataSet) Compact(
	ctx context.Context, set *GroupSet, workers int, segments []*Segment, maxDeleted float64,
) (*Compaction, error) {
	t := newTask(ctx, set, workers)
	var rows, indexes []run
	for _, s := range segments {
		rows, indexes = append(rows, s.groups), append(indexes, s.index)
	}
	if width := t.mergeWidth(rows); len(segments) > width {
		return d.Compact(ctx, set, workers, segments[len(segments)-width:], maxDeleted)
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
	t.deleted, t.tracker = d.deleted, &rowset.Tracker{Moves: rowset.Moves{}}
	groups, layout, err := t.join(d.rows.claiming(layout), rows, maxDeleted)
	var index run
	if err == nil && d.index != nil {
		index, _, err = t.join(d.index, indexes, maxDeleted)
	}
	if err != nil {
		return nil, err
	}
	f := &Compaction{Old: segments, Moves: t.tracker.Moves}
	if len(groups) > 0 {
		f.Next = []*Segment{newSegment(groups, index, layout, sketches)}
	}
	return f, nil
}

// compacted returns d after a compaction, or nil if it no longer has those segments.
func (d *DataSet) compacted(f *Compaction) (*DataSet, error) {
	segments := segmentsOf(d.layers)
	from := slices.Index(segments, f.Old[0])
	if from < 0 || !slices.Equal(f.Old, segments[from:min(from+len(f.Old), len(segments))]) {
		return nil, nil
	}
	deleted, _ := f.Moves.Apply(d.deleted)
	return d.restacked(from, slices.Concat(f.Next, segments[from+len(f.Old):]), deleted)
}

// CompactOwn makes a minor compaction, if one is due, of the segments after the first frozen ones.
// It is for segments that no other transaction can see, as their rows move within the same epoch.
func (d *DataSet) CompactOwn(ctx context.Context, set *GroupSet, workers, frozen int) (*DataSet, *Compaction, error) {
	from := d.PickMinor(frozen)
	if from == len(d.layers) {
		return d, nil, nil
	}
	f, err := d.Compact(ctx, set, workers, segmentsOf(d.layers[from:]), TolerableDeleted)
	if err == nil {
		d, err = d.compacted(f)
	}
	return d, f, err
}

// NextEpoch returns a committed table after a compaction, or nil if it no longer has those segments.
// Rows that were deleted while the compaction ran are deleted in their new places. The caller calls
// link once the new version is certain to follow d.
func (d *DataSet) NextEpoch(f *Compaction) (next *DataSet, link func(), err error) {
	next, err = d.compacted(f)
	if next == nil {
		return nil, nil, err
	}
	next.epoch = new(rowset.Epoch)
	return next, func() { d.epoch.End(f.Moves, next.epoch) }, nil
}
