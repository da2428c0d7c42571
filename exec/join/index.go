package join

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/keytable"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
)

// indexBatchRows is how many rows are indexed at a time.
const indexBatchRows = 2048

// index groups right rows by key. Once built, any number of probers may read it.
type index struct {
	table *keytable.Table
	// sorted, if set, stands in for the table.
	sorted *sortedKeys
	// members does so if hasMembers is set, when only the keys are wanted. All are in group 0.
	members    dynamic.KeySet
	hasMembers bool
	// alternatives, if set, does so for a match without keys. There are no groups then.
	alternatives []alternative
	// bands, if set, narrows each group.
	bands *bands

	// rows lists the indexed rows group by group, and group g ends at ends[g].
	// rows is nil if that is all rows in their own order, and ends is nil if each
	// group has one row.
	rows, ends []int32

	ids, spareRows, spareEnds []int32
}

// build indexes the chosen rows of keys, or all if chosen is nil. If sorted is set,
// they are ascending on the first key. Without grouped, only the keys are wanted.
func (x *index) build(keys *column.Batch, chosen []int32, sorted, grouped bool) {
	if chosen != nil {
		all := keys
		keys = column.NewUntypedBatch(len(all.Columns))
		keys.Gather(all, chosen)
	}
	if x.table == nil {
		x.table = keytable.New(len(keys.Columns))
	}
	x.table.Reset(keys.Rows)
	x.rows, x.ends, x.sorted, x.bands = chosen, nil, nil, nil
	x.hasMembers = !grouped && suitsMembers(keys) && x.members.FillExactly(keys.Columns[0].Words, 0)
	if x.hasMembers {
		return
	}
	x.table.Foresee(keys)
	if sorted && len(keys.Columns) == 1 && !slices.Contains(keys.Columns[0].Nulls, true) &&
		(!keys.Columns[0].Type.IsOrdinal() || !x.table.Dense()) {
		x.sorted, x.ends = newSortedKeys(keys)
		return
	}
	x.ids = column.Resize(x.ids, keys.Rows)
	window := column.NewUntypedBatch(len(keys.Columns))
	for from := 0; from < keys.Rows; from += indexBatchRows {
		window.View(keys, from, min(from+indexBatchRows, keys.Rows))
		x.table.Insert(window, x.ids[from:])
	}
	if x.table.Len() == keys.Rows || !grouped {
		return
	}
	x.spareEnds = column.Resize(x.spareEnds, x.table.Len())
	x.spareRows = flow.GroupByPiece(x.spareRows, x.ids, x.spareEnds)
	x.rows, x.ends = x.spareRows, x.spareEnds
	if chosen != nil {
		for i, row := range x.rows {
			x.rows[i] = chosen[row]
		}
	}
}

func suitsMembers(keys *column.Batch) bool {
	if len(keys.Columns) != 1 || keys.Rows == 0 {
		return false
	}
	v := keys.Columns[0]
	return v.Type.IsOrdinal() && v.Dict == nil && !slices.Contains(v.Nulls, true)
}

// group returns where a group's rows lie in the index's order.
func (x *index) group(id int32) (from, to int32) {
	switch {
	case id < 0:
		return 0, 0
	case x.ends == nil:
		return id, id + 1
	case id == 0:
		return 0, x.ends[0]
	}
	return x.ends[id-1], x.ends[id]
}

// row returns the row at a place in the index's order.
func (x *index) row(at int32) int32 {
	if x.rows == nil {
		return at
	}
	return x.rows[at]
}

// resolve turns places in the index's order into row numbers, and leaves -1 as it is.
func (x *index) resolve(places []int32) {
	if x.rows == nil {
		return
	}
	for i, at := range places {
		if at >= 0 {
			places[i] = x.rows[at]
		}
	}
}

// matchableRows returns the rows that have no null in a key whose nulls match
// nothing, or nil if that is all of them.
func matchableRows(keys *column.Batch, nullsMatch []bool) []int32 {
	var excluded []bool
	for k, v := range keys.Columns {
		if k < len(nullsMatch) && nullsMatch[k] || !slices.Contains(v.Nulls, true) {
			continue
		}
		if excluded == nil {
			excluded = make([]bool, keys.Rows)
		}
		for i, null := range v.Nulls {
			excluded[i] = excluded[i] || null
		}
	}
	if excluded == nil {
		return nil
	}
	return flow.RowsWhere(nil, excluded, false)
}
