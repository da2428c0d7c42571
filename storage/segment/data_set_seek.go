package segment

import (
	"fmt"
	"slices"
	"sort"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/rowset"
)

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

func (g *RowGroup) seek(layout catalog.Layout, keys []int64, deleted rowset.Set, into Piece) (Piece, error) {
	key := layout.Order[0]
	zone := g.Zone(key.Column)
	if zone.Nulls == g.Rows() || zone.Max < keys[0] || zone.Min > keys[len(keys)-1] {
		return into, nil
	}
	first, _ := slices.BinarySearch(keys, zone.Min)
	keys = keys[first:]
	keys = keys[:sort.Search(len(keys), func(i int) bool { return keys[i] > zone.Max })]
	if len(keys) == 0 {
		return into, nil
	}
	c, err := g.Chunk(key.Column)
	if err != nil {
		return nil, err
	}
	whole, runs, from := extentOf(g, deleted), g.record.Buckets, 0
	if layout.Method == catalog.Ranges {
		runs = []bucketRun{{End: g.Rows()}}
	}
	for _, run := range runs {
		c.Seek(from, run.End, key.Direction, keys, func(from, to int) { into = into.add(whole, from, to) })
		from = run.End
	}
	return into, nil
}

// Between returns the rows whose first sort key, which is ordinal and ascends, lies
// from low to high. With inOrder they are as Ordered would give them.
func (d *DataSet) Between(low, high int64, inOrder bool) (Piece, error) {
	col, err := d.rangeKey()
	if err != nil || low > high {
		return nil, err
	}
	var found []Piece
	for _, l := range d.layers {
		if c := &l.segment.totals.columns[col]; c.Max < low || c.Min > high {
			continue
		}
		rows := appendExtents(nil, l.segment.groups, d.deleted)
		from, err := rows.search(atLeast(col, d.rows.types[col], column.WordValue(low)))
		if err != nil {
			return nil, err
		}
		to := rows.end()
		if beyond := high + 1; beyond > high {
			if to, err = rows.search(atLeast(col, d.rows.types[col], column.WordValue(beyond))); err != nil {
				return nil, err
			}
		}
		if rows = rows.appendBetween(nil, from, to); len(rows) > 1 || len(rows) == 1 && !rows[0].isOneDeletedRow() {
			found = append(found, rows)
		}
	}
	if inOrder && d.overlaps() {
		return d.rows.interleave(found)
	}
	return slices.Concat(found...), nil
}
