package segment

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

// Runs cuts the rows into even pieces that follow each other in stored order.
// There are that many unless there are fewer rows, and always at least one.
func (d *DataSet) Runs(pieces int) []Piece {
	all := d.all()
	rows := all.Rows()
	runs := make([]Piece, max(min(pieces, rows), 1))
	from := all.start()
	for i := range runs {
		to := all.advance(from, (i+1)*rows/len(runs)-i*rows/len(runs))
		runs[i], from = all.appendBetween(nil, from, to), to
	}
	return runs
}

// rangeKey returns the column at whose values the rows can be cut.
func (d *DataSet) rangeKey() (int, error) {
	col, ok := d.table.RangeKey()
	if !ok {
		return 0, fmt.Errorf("table %s is not stored in ascending ranges", d.table.Name.Name)
	}
	return col, nil
}

// Cuts returns fewer than pieces values of the first sort key, ascending, different
// and not null, that cut the rows about evenly.
func (d *DataSet) Cuts(pieces int) ([]column.Value, error) {
	if d.table.Contents.Rows == 0 || pieces <= 1 {
		return nil, nil
	}
	col, err := d.rangeKey()
	if err != nil {
		return nil, err
	}
	if cuts := d.cutsFromZones(col, pieces); cuts != nil {
		return cuts, nil
	}
	first := newShape(d.rows.types, catalog.Layout{Order: []column.SortKey{{Column: col}}})
	pivots, err := first.pivots(d.all(), pieces, d.outOfOrder() == 0 || d.interleaved != nil)
	if err != nil {
		return nil, err
	}
	var cuts []column.Value
	for i := range pivots.Rows {
		if value := pivots.Columns[0].Value(i); !value.Null {
			cuts = append(cuts, value)
		}
	}
	return cuts, nil
}

// cutsFromZones cuts between row groups, which spares each host from fetching all the
// keys from the bucket. It returns nil unless those cuts are about as good as any.
func (d *DataSet) cutsFromZones(col, pieces int) (cuts []column.Value) {
	all := d.all()
	if d.store.Remote == nil || !d.rows.types[col].IsOrdinal() || 2*len(all) < pieces {
		return nil
	}
	var least []int64
	for _, e := range all {
		if zone := e.Group.Zone(col); zone.Nulls < e.Group.Rows() {
			least = append(least, zone.Min)
		}
	}
	slices.Sort(least)
	least = slices.Compact(least)
	pieces = min(pieces, len(least))
	for i := 1; i < pieces; i++ {
		cuts = append(cuts, column.WordValue(least[i*len(least)/pieces]))
	}
	return cuts
}

// Ranges returns len(cuts)+1 pieces. Piece i has the rows whose first sort key is at
// least cuts[i-1] and less than cuts[i], and the last has the nulls. The cuts ascend,
// and are of any type that has the same keys.
//
// A host that reads only some pieces says which are wanted. The others are then left empty.
func (d *DataSet) Ranges(cuts []column.Value, wanted func(piece int) bool) ([]Piece, error) {
	pieces := make([]Piece, len(cuts)+1)
	if len(d.layers) == 0 {
		return pieces, nil
	}
	col, err := d.rangeKey()
	if err != nil {
		return nil, err
	}
	for _, rows := range d.runs() {
		if err := rows.cut(pieces, func(i int) rowTest {
			return atLeast(col, d.rows.types[col], cuts[i])
		}, wanted); err != nil {
			return nil, err
		}
	}
	return pieces, nil
}

// atLeast tests for a column that is null or no less than a value.
func atLeast(col int, t column.Type, value column.Value) rowTest {
	ordinal := t.IsOrdinal()
	return func(g *RowGroup, row int) (bool, error) {
		zone := g.Zone(col)
		switch {
		case zone.Nulls == g.Rows(), ordinal && zone.Min >= value.Word:
			return true, nil
		case zone.Nulls == 0 && ordinal && zone.Max < value.Word:
			return false, nil
		}
		c, err := g.Chunk(col)
		switch {
		case err != nil || c.IsNull(row):
			return true, err
		case ordinal:
			return c.Word(row) >= value.Word, nil
		}
		return column.CompareValues(t, c.Value(row), value) >= 0, nil
	}
}

// Buckets returns the rows of a Hash or Modulus layout in n buckets, where n is a power
// of two no greater than the stored number. If it is less, a piece is several stored
// buckets one after another, and so is not in the layout's order.
func (d *DataSet) Buckets(n int) []Piece {
	pieces, layout := make([]Piece, n), d.table.Contents.Layout
	if len(d.layers) > 0 && n > layout.Buckets {
		panic(fmt.Sprintf("table %s has %d buckets, not %d", d.table.Name.Name, layout.Buckets, n))
	}
	for _, e := range d.all() {
		for _, run := range e.Group.record.Buckets {
			bucket := run.Bucket / (layout.Buckets / n)
			if layout.Method == catalog.Modulus {
				bucket = column.Modulus(int64(run.Bucket), n)
			}
			pieces[bucket], e.From = pieces[bucket].add(e, e.From, run.End), run.End
		}
	}
	return pieces
}
