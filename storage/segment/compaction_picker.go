package segment

import "slices"

// This file decides which segments to compact. A compaction always takes a table's last segments,
// so each choice is the position of the first.

const (
	// A table within both of these is always sorted.
	smallTableRows  = 4096
	smallTableBytes = 1 << 20
	// A minor compaction waits for this many small segments, so that most writes make none.
	minorSegments = 12
	// Rewriting this many rows costs no more than having a segment for them.
	trivialRows = 256
	// A minor compaction rewrites no more than these, which bounds what it adds to a write.
	maxMinorRows  = 32 << 10
	maxMinorBytes = 4 << 20
	// A table may have this many segments before a major compaction joins them.
	tolerableSegments = 3 * minorSegments
)

// TolerableDeleted is the share of a group's rows that may be deleted before it is rewritten.
const TolerableDeleted = 1.0 / 8

// PickMinor picks a minor compaction, which follows a write. It returns the first segment to take,
// which is none of the first frozen ones, or else SegmentCount.
//
// The policy is size-tiered: a segment is taken while it has less than twice the rows that follow
// it. Sizes thus fall by halves, so there are few segments, and a row is rewritten only a few times.
func (d *DataSet) PickMinor(frozen int) int {
	n, contents := len(d.layers), &d.table.Contents
	if frozen == 0 && !contents.Sorted && contents.Rows <= int64(d.store.Limits.SmallTableRows) &&
		contents.Bytes <= smallTableBytes {
		return 0
	}
	if n-frozen < minorSegments {
		return n
	}
	from, rows, bytes := n, int64(0), int64(0)
	for ; from > frozen; from-- {
		s := d.layers[from-1].segment
		live := s.totals.rows - countIn(d.deleted, s.groups)
		if from < n && live >= max(2*rows, trivialRows) || rows+live > maxMinorRows ||
			bytes+s.totals.bytes > maxMinorBytes {
			break
		}
		rows, bytes = rows+live, bytes+s.totals.bytes
	}
	if n-from < minorSegments {
		return n
	}
	return from
}

// PickMajor picks a major compaction, which restores the table's order or removes deleted rows.
// It returns the first segment to take, or else SegmentCount. Until the table is quiet, a few rows
// that are out of order do not justify rewriting the groups that they fall in.
func (d *DataSet) PickMajor(quiet bool, maxDeleted float64) int {
	n := len(d.layers)
	if outOfOrder := d.outOfOrder(); outOfOrder > 0 && (quiet || outOfOrder > d.outOfOrderLimit()/2) || quiet && n > 1 {
		return 0
	}
	for i, l := range d.layers {
		// Small segments are soon joined by a minor compaction anyway.
		if (quiet || l.segment.totals.rows > maxMinorRows/2) &&
			slices.ContainsFunc(l.segment.groups, func(g *RowGroup) bool { return g.hasLost(d.deleted, maxDeleted) }) {
			return i
		}
	}
	if n > tolerableSegments {
		return 1
	}
	return n
}
