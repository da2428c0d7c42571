// Package segment stores the rows of tables in immutable, sorted segments.
//
// A DataSet is one version of a table: a list of Segments, plus the set of rows that are deleted.
// A Segment is a sorted run of RowGroups, and a RowGroup has one chunk for each column. A Builder
// makes a Segment of new rows, and a Compaction makes one Segment of several.
//
// Nothing here changes once it is shared, and nothing here knows of transactions. A change returns
// a new DataSet, and package txn decides which one is current.
package segment

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/chunk"
	"github.com/tutti-sql/tutti/storage/rowset"
)

// Segment is rows that are in one order from first to last: by bucket, if the
// layout has buckets, and then by the layout's keys. It never changes.
type Segment struct {
	groups []*RowGroup
	// index has the rows' primary keys, sorted, if the rows' own order does not
	// bring equal keys together.
	index  []*RowGroup
	layout catalog.Layout
	totals totals
}

func newSegment(groups, index []*RowGroup, layout catalog.Layout, sketches []chunk.Sketch) *Segment {
	s := &Segment{groups: groups, index: index, layout: layout}
	for _, g := range groups {
		s.totals = s.totals.plus(totalsOf(g))
	}
	for _, g := range index {
		s.totals.bytes += int64(g.record.Bytes)
	}
	for i, sketch := range sketches {
		s.totals.columns[i].sketch = sketch
	}
	return s
}

// layer is a segment in its place in a table. It sums up the table as far as
// itself, so that adding a segment costs the same however many came before.
type layer struct {
	segment *Segment
	// follows says that the segment's keys come after those of all before it.
	follows bool

	totals totals
	// layout is the one that all segments so far were checked to have.
	layout catalog.Layout
	sorted bool
	// longest is the most rows that are known to be in order: a segment, or the first few.
	longest int64
}

func (d *DataSet) newLayer(below []*layer, s *Segment, follows bool) *layer {
	l := &layer{segment: s, follows: follows, totals: s.totals, layout: s.layout, sorted: true, longest: s.totals.rows}
	if len(below) == 0 {
		return l
	}
	last := below[len(below)-1]
	l.totals, l.sorted = last.totals.plus(s.totals), last.sorted && follows
	switch {
	case !sameLayout(last.layout, s.layout):
		l.layout = catalog.Layout{}
	case !l.sorted && !d.rows.enforced:
		l.layout.Order = nil
	}
	l.sorted = l.sorted || len(l.layout.Order) == 0
	if l.sorted {
		l.longest = l.totals.rows
	}
	l.longest = max(l.longest, last.longest)
	return l
}

func sameLayout(a, b catalog.Layout) bool {
	return a.Method == b.Method && a.Buckets == b.Buckets && slices.Equal(a.Keys, b.Keys) &&
		slices.Equal(a.Order, b.Order)
}

func segmentsOf(layers []*layer) []*Segment {
	segments := make([]*Segment, len(layers))
	for i, l := range layers {
		segments[i] = l.segment
	}
	return segments
}

func groupsIn(layers []*layer) (groups []*RowGroup) {
	for _, l := range layers {
		groups = append(append(groups, l.segment.groups...), l.segment.index...)
	}
	return groups
}

// totals describes some rows. The totals of adjacent rows add up.
type totals struct {
	rows, bytes int64
	columns     []columnTotals
}

type columnTotals struct {
	chunk.Summary
	sketch chunk.Sketch
}

func totalsOf(g *RowGroup) totals {
	t := totals{rows: int64(g.Rows()), bytes: int64(g.record.Bytes), columns: make([]columnTotals, len(g.types))}
	for i, c := range g.record.Columns {
		t.columns[i].Summary = c
	}
	return t
}

// plus returns the totals of t's rows followed by u's.
func (t totals) plus(u totals) totals {
	if t.rows == 0 {
		return u
	}
	sum := totals{rows: t.rows + u.rows, bytes: t.bytes + u.bytes, columns: slices.Clone(t.columns)}
	for i, b := range u.columns {
		a := &sum.columns[i]
		a.Ascending = a.Ascending && b.Ascending && a.Max <= b.Min
		if int64(a.Nulls) == t.rows {
			a.Min, a.Max = b.Min, b.Max
		} else if int64(b.Nulls) < u.rows {
			a.Min, a.Max = min(a.Min, b.Min), max(a.Max, b.Max)
		}
		a.Nulls, a.Bytes, a.sketch = a.Nulls+b.Nulls, a.Bytes+b.Bytes, a.sketch.Union(b.sketch)
	}
	return sum
}

// contents describes a table whose last layer is l, and which has so many rows left.
func (l *layer) contents(table *catalog.Table, rows int64, segments int) catalog.Contents {
	c := catalog.Contents{Rows: rows, Bytes: l.totals.bytes, Segments: segments, Layout: l.layout}
	c.Stats = make([]catalog.Stats, 0, len(l.totals.columns))
	for i, total := range l.totals.columns {
		stats := total.stats(table.Columns[i].Type, l.totals.rows)
		stats.Nulls, stats.Distinct = min(stats.Nulls, rows), min(stats.Distinct, float64(rows))
		if slices.Equal(table.PrimaryKey, []int{i}) {
			stats.Distinct = float64(c.Rows)
		}
		c.Stats = append(c.Stats, stats)
		// A constant column is in order too, but no ranges can be cut from it.
		if total.Ascending && total.Min < total.Max && sameLayout(c.Layout, catalog.Layout{}) {
			c.Layout.Order = []column.SortKey{{Column: i}}
		}
	}
	return c
}

func (c columnTotals) stats(t column.Type, rows int64) catalog.Stats {
	const wordBytes = 8
	values := float64(rows - int64(c.Nulls))
	s := catalog.Stats{
		Nulls: int64(c.Nulls), Min: c.Min, Max: c.Max, Distinct: min(c.sketch.Distinct(), values), Width: wordBytes,
	}
	if t.IsDiscrete() {
		s.Distinct = min(s.Distinct, float64(uint64(c.Max-c.Min))+1)
	}
	if c.Bytes > 0 {
		s.Width = float64(c.Bytes) / values
	}
	return s
}

// Rows returns the number of stored rows.
func (s *Segment) Rows() int64 { return s.totals.rows }

// HasAny reports whether any of the rows lies in the segment.
func (s *Segment) HasAny(rows rowset.Set) bool { return countIn(rows, s.groups) > 0 }
