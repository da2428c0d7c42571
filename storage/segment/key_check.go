package segment

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/rowset"
)

func (s *shape) duplicateError(keys *column.Batch, row int) error {
	t := s.table
	var names, values []string
	for i, col := range t.PrimaryKey {
		name := string(format.AppendIdentifier(nil, t.Columns[col].Name))
		names = append(names, name)
		values = append(values, format.DetailText(t.Columns[col].Type, keys.Columns[s.primaryKey[i]].Value(row)))
	}
	err := sqlerr.New(sqlerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, t.KeyName).
		WithDetail("Key (%s)=(%s) already exists.", strings.Join(names, ", "), strings.Join(values, ", "))
	err.Schema, err.Table, err.Constraint = t.Schema, t.Name.Name, t.KeyName
	return err
}

// neighbours finds adjacent rows that are equal.
type neighbours struct {
	candidates []int32
	scratch    column.Vector
}

// firstEqual returns the first row of keys that equals the one before, or -1.
// No key is null.
func (n *neighbours) firstEqual(keys *column.Batch) int {
	rows := column.Resize(n.candidates, max(keys.Rows-1, 0))
	for i := range rows {
		rows[i] = int32(i + 1)
	}
	n.candidates = rows
	// In sorted rows the last key changes most often, so it leaves the fewest.
	for _, v := range slices.Backward(keys.Columns) {
		if rows = keepEqual(column.EqualityKey(v, &n.scratch), rows); len(rows) == 0 {
			return -1
		}
	}
	return int(rows[0])
}

func keepEqual(key *column.Vector, rows []int32) []int32 {
	kept, words := 0, key.Words
	if key.Spans {
		return slices.DeleteFunc(rows, func(r int32) bool {
			return !bytes.Equal(key.Bytes(int(r)), key.Bytes(int(r-1)))
		})
	}
	for _, r := range rows {
		rows[kept] = r
		if words[r] == words[r-1] {
			kept++
		}
	}
	return rows[:kept]
}

// CheckKeys fails if a segment has a primary key that a row of the others has, unless it is deleted.
func (d *DataSet) CheckKeys(ctx context.Context, s *Segment, others []*Segment, deleted rowset.Set) error {
	if len(d.table.PrimaryKey) == 0 {
		return nil
	}
	for _, other := range others {
		if d.apart(s, other) || countIn(deleted, other.groups) == other.totals.rows {
			continue
		}
		keys, a, b := d.rows, s.groups, other.groups
		if d.index != nil {
			keys, a, b = d.index, s.index, other.index
		}
		err := keys.knowingLabelsOf(b).knowingLabelsOf(a).checkDisjoint(ctx, pieceOf(a), appendExtents(nil, b, deleted))
		if err != nil {
			return err
		}
	}
	return nil
}

// apart reports whether the ranges of their columns prove that two segments share no key.
func (d *DataSet) apart(a, b *Segment) bool {
	return slices.ContainsFunc(d.table.PrimaryKey, func(col int) bool {
		x, y := &a.totals.columns[col], &b.totals.columns[col]
		return d.rows.types[col].IsDiscrete() && (x.Max < y.Min || y.Max < x.Min)
	})
}

// checkDisjoint fails if two sorted runs share a key.
func (s *shape) checkDisjoint(ctx context.Context, few, many Piece) error {
	// One search costs about as much as merging this many rows.
	const searchCost = 128
	if few.Rows() > many.Rows() {
		few, many = many, few
	}
	few, err := s.within(few, many)
	if err != nil || len(few) == 0 {
		return err
	}
	if rows := few.Rows(); rows == 1 || rows*searchCost < many.Rows() {
		return s.searchEach(ctx, few, many)
	}
	if many, err = s.within(many, few); err != nil {
		return err
	}
	var n neighbours
	last := column.NewBatch(s.keyTypes)
	sources := []order.Source{s.keyReader().source(few), s.keyReader().source(many)}
	return order.Merge(sources, s.keyTypes, s.keyOrder, column.BatchRows, func(keys *column.Batch) error {
		if last.Rows > 0 && s.compare(last, 0, keys, 0) == 0 {
			return s.duplicateError(keys, 0)
		}
		if row := n.firstEqual(keys); row >= 0 {
			return s.duplicateError(keys, row)
		}
		last.Clear()
		last.AppendRows(keys, []int32{int32(keys.Rows - 1)})
		return context.Cause(ctx)
	})
}

// within returns the rows of p whose keys lie between the first and last of bounds.
func (s *shape) within(p, bounds Piece) (Piece, error) {
	var ends [2]position
	stored, limits := s.keyReader(), s.keyReader()
	for outcome, at := range []position{bounds.start(), bounds.last()} {
		key, err := limits.at(bounds, at)
		if err != nil {
			return nil, err
		}
		if ends[outcome], err = p.search(stored.reaches(key, 0, outcome)); err != nil {
			return nil, err
		}
	}
	return p.appendBetween(nil, ends[0], ends[1]), nil
}

// searchEach fails if many has a key of few, none of which is beyond many's last.
func (s *shape) searchEach(ctx context.Context, few, many Piece) error {
	stored, next := s.keyReader(), s.keyReader().source(few)
	for ctx.Err() == nil {
		keys, err := next()
		if keys == nil {
			return err
		}
		for row := range keys.Rows {
			at, err := many.search(stored.reaches(keys, row, 0))
			if err != nil {
				return err
			}
			if many[at.extent].deleted.Has(at.row) {
				continue
			}
			found, err := stored.at(many, at)
			if err != nil {
				return err
			}
			if s.compare(found, 0, keys, row) == 0 {
				return s.duplicateError(keys, row)
			}
		}
	}
	return context.Cause(ctx)
}
