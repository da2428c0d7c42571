package segment

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/chunk"
	"github.com/tutti-sql/tutti/storage/rowset"
)

// RowsRecord is the stored form of some rows that lie in row groups of a Store. It does not keep
// the groups from being deleted.
type RowsRecord []groupRows

// groupRows is rows of one group. At most one of the bitmaps is set.
type groupRows struct {
	Group   groupRecord `json:"group"`
	Only    []byte      `json:"only,omitzero"`
	Without []byte      `json:"without,omitzero"`
}

// RecordSegments describes the rows of some of d's segments that are not deleted.
func (d *DataSet) RecordSegments(segments []*Segment) (rows RowsRecord) {
	for _, s := range segments {
		for _, g := range s.groups {
			if deleted := d.deleted[g.record.ID]; deleted.Count() < g.Rows() {
				rows = append(rows, groupRows{Group: g.record, Without: deleted.AppendSince(nil, rowset.Bitmap{})})
			}
		}
	}
	return rows
}

// RecordRows describes those of some rows that d stores, without their index entries.
func (d *DataSet) RecordRows(named rowset.Set) (rows RowsRecord) {
	for i := 0; i < len(d.layers) && len(named) > 0; i++ {
		for _, g := range d.layers[i].segment.groups {
			if chosen := named[g.record.ID]; chosen.Count() > 0 {
				rows = append(rows, groupRows{Group: g.record, Only: chosen.AppendSince(nil, rowset.Bitmap{})})
			}
		}
	}
	return rows
}

// OpenRows returns recorded rows, which have the columns. In the result, the other rows of their
// groups count as deleted.
func (s *Store) OpenRows(rows RowsRecord, columns []catalog.Column) (Piece, error) {
	types := make([]column.Type, len(columns))
	for i, c := range columns {
		types[i] = c.Type
	}
	var p Piece
	for _, r := range rows {
		g := newRowGroup(s, types, r.Group)
		omitted, err := rowset.DecodeBitmap(slices.Concat(r.Only, r.Without))
		if err != nil || len(r.Group.Columns) != len(columns) {
			return nil, chunk.ErrDamaged
		}
		if r.Only != nil {
			omitted = omitted.Complement(g.Rows())
		}
		p = append(p, Extent{g, 0, g.Rows(), omitted})
	}
	return p, nil
}

// GroupsOf returns the groups that recorded rows lie in. They can be kept or deleted, but not read.
func (s *Store) GroupsOf(rows RowsRecord) (groups []*RowGroup) {
	for _, r := range rows {
		groups = append(groups, newRowGroup(s, make([]column.Type, len(r.Group.Columns)), r.Group))
	}
	return groups
}
