// Package join runs the stages that join. They are Lookup, Sparse Lookup, Join and Merge. They differ
// in which right rows are held at a time, and share the matching itself.
package join

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// reference is right rows held in memory, with their indexes.
type reference struct {
	match   *physical.Match
	columns []plan.ColumnID
	rows    *column.Batch
	// lasting says that the rows never change, so they may serve as dictionaries.
	lasting bool

	main index
	// A null-aware mark also looks, by all keys but the last, among the rows whose
	// last key is null and among all rows.
	nullLast, anyLast index
}

func (r *reference) column(id plan.ColumnID) *column.Vector {
	return r.rows.Columns[flow.Position(r.columns, id)]
}

// needsPairs reports whether it matters which right rows a left row matches.
func needsPairs(m *physical.Match) bool {
	switch m.Kind {
	case plan.SemiJoin, plan.AntiJoin, plan.MarkJoin:
		return len(m.Conditions) > 0 || m.Test != nil && !m.NullAware
	default:
		return true
	}
}

// HasLastPiece reports whether a Lookup gives a piece of right rows at its end.
func HasLastPiece(spec *physical.Lookup) bool {
	return physical.GivesRightAlone(spec.Matches[len(spec.Matches)-1].Kind)
}

func (r *reference) buildIndexes(sorted bool) {
	m := r.match
	_, searched := m.Searched()
	all := flow.NewPicker(r.columns, slices.Concat(m.RightKeys, searched)).Pick(r.rows)
	if m.Alternatives != nil {
		r.main.buildAlternatives(all)
		return
	}
	keys := &column.Batch{Rows: all.Rows, Columns: all.Columns[:len(m.RightKeys)]}
	r.main.build(keys, matchableRows(all, m.NullsMatch), sorted, needsPairs(m))
	if m.Range != nil {
		r.main.addBands(all.Columns[len(m.RightKeys):], m.Range)
	}
	if !m.NullAware {
		return
	}
	last := len(keys.Columns) - 1
	others := &column.Batch{Rows: keys.Rows, Columns: keys.Columns[:last]}
	matchable := matchableRows(others, m.NullsMatch)
	r.anyLast.build(others, matchable, false, needsPairs(m))
	withNull := slices.DeleteFunc(flow.RowsWhere([]int32{}, keys.Columns[last].Nulls, true), func(row int32) bool {
		_, found := slices.BinarySearch(matchable, row)
		return matchable != nil && !found
	})
	r.nullLast.build(others, withNull, false, needsPairs(m))
}

// footprint returns about how many bytes rows take once indexed, with room for
// their buffers to grow. It is past any budget before row numbers can overflow.
func footprint(m *physical.Match, rows *column.Batch) int {
	const indexBytesPerRow, maxRows = 40, math.MaxInt32 / 2
	entries := rows.Rows * max(len(m.Alternatives), 1)
	if entries > maxRows {
		return math.MaxInt / 2
	}
	return 2*rows.Size() + indexBytesPerRow*entries
}
