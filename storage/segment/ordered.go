package segment

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
)

// outOfOrderShare is the inverse of the share of a table's rows that may lie out of order
// while it still counts as sorted.
const outOfOrderShare = 128

// outOfOrder counts the stored rows outside the longest stretch that is known to be in order.
func (d *DataSet) outOfOrder() int64 {
	if len(d.layers) == 0 {
		return 0
	}
	top := d.layers[len(d.layers)-1]
	return top.totals.rows - top.longest
}

// outOfOrderLimit returns how many rows out of order Ordered is willing to put in their places.
func (d *DataSet) outOfOrderLimit() int64 {
	if !d.rows.enforced || d.table.Declared.Method != catalog.Ranges || len(d.layers) == 0 {
		return 0
	}
	return max(int64(d.store.Limits.SmallTableRows), d.layers[len(d.layers)-1].totals.rows/outOfOrderShare)
}

// overlaps reports whether the table counts as sorted only thanks to Ordered.
func (d *DataSet) overlaps() bool { return d.table.Contents.Sorted && d.outOfOrder() > 0 }

// Ordered returns the data set to cut if the pieces must have the order that
// Contents.Sorted promises. Their extents take turns between the segments that overlap.
func (d *DataSet) Ordered() (*DataSet, error) {
	if !d.overlaps() || d.interleaved != nil {
		return d, nil
	}
	d.lazyMu.Lock()
	defer d.lazyMu.Unlock()
	if d.ordered == nil {
		rows, err := d.rows.interleave(d.runs())
		if err != nil {
			return nil, err
		}
		d.ordered = d.withLayers(d.layers)
		d.ordered.interleaved = rows
	}
	return d.ordered, nil
}

// runs returns all the rows, as pieces that are each in order.
func (d *DataSet) runs() (runs []Piece) {
	if d.interleaved != nil {
		return []Piece{d.interleaved}
	}
	for i, l := range d.layers {
		if i == 0 || !l.sorted {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = appendExtents(runs[len(runs)-1], l.segment.groups, d.deleted)
	}
	return runs
}

// interleave makes one sorted piece of several. It takes a search for each change
// from one to another, and reads no other keys.
func (s *shape) interleave(runs []Piece) (rows Piece, err error) {
	slices.SortStableFunc(runs, func(a, b Piece) int { return cmp.Compare(a.Rows(), b.Rows()) })
	for _, r := range runs {
		if rows, err = s.interleaveTwo(rows, r); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (s *shape) interleaveTwo(a, b Piece) (rows Piece, err error) {
	if len(a) == 0 {
		return b, nil
	}
	type cursor struct {
		rows   Piece
		at     position
		reader *reader
	}
	taking, waiting := &cursor{a, a.start(), s.keyReader()}, &cursor{b, b.start(), s.keyReader()}
	for ; waiting.at != waiting.rows.end(); taking, waiting = waiting, taking {
		key, err := waiting.reader.at(waiting.rows, waiting.at)
		if err != nil {
			return nil, err
		}
		end, err := taking.rows.gallop(taking.at, taking.reader.reaches(key, 0, 1))
		if err != nil {
			return nil, err
		}
		rows, taking.at = taking.rows.appendBetween(rows, taking.at, end), end
	}
	return taking.rows.appendBetween(rows, taking.at, taking.rows.end()), nil
}
