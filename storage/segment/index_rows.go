package segment

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/rowset"
)

// WithIndexRows adds to some rows their entries in the segments' indexes.
func (d *DataSet) WithIndexRows(ctx context.Context, rows rowset.Set) (rowset.Set, error) {
	if d.index == nil {
		return rows, nil
	}
	entries := rowset.Set{}
	for _, l := range d.layers {
		index := pieceOf(l.segment.index)
		for _, g := range l.segment.groups {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			if err := d.findEntries(g, rows[g.record.ID].List(), index, entries); err != nil {
				return nil, err
			}
		}
	}
	return rows.Union(entries), nil
}

func (d *DataSet) findEntries(g *RowGroup, rows []int32, index Piece, entries rowset.Set) error {
	if len(rows) == 0 {
		return nil
	}
	keys := column.NewBatch(d.index.keyTypes)
	for i, col := range d.table.PrimaryKey {
		c, err := g.Chunk(col)
		if err != nil {
			return err
		}
		c.As(d.rows.types[col]).ReadRows(0, rows, keys.Columns[i])
	}
	keys.Rows = len(rows)
	stored, ids := d.index.keyReader(), make([]int64, len(rows))
	for row := range rows {
		at, err := index.search(stored.reaches(keys, row, 0))
		if err != nil {
			return err
		}
		ids[row] = index[at.extent].Group.FirstID() + int64(at.row)
	}
	slices.Sort(ids)
	entries.AddIDs(ids)
	return nil
}

// LiveRows names every row and index entry that is not deleted, without reading any.
func (d *DataSet) LiveRows() rowset.Set {
	rows := rowset.Set{}
	for _, g := range groupsIn(d.layers) {
		if live := d.deleted[g.record.ID].Complement(g.Rows()); live.Count() > 0 {
			rows[g.record.ID] = live
		}
	}
	return rows
}
