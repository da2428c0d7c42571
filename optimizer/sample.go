package optimizer

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// sample returns some of a table's rows, or nil. Planning goes on without them.
func (p *planner) sample(table *catalog.Table, positions ...int) *column.Batch {
	if p.options.Sample == nil {
		return nil
	}
	rows, err := p.options.Sample(table.ID, positions)
	if err != nil || rows == nil || rows.Rows == 0 {
		return nil
	}
	return rows
}

// scanShare estimates the share of a scan's rows that meet its conditions, by trying
// them on a stored table's sample. That sees patterns and correlations, as statistics cannot.
func (p *planner) scanShare(scan *scanOp) float64 {
	conditions := scan.conditions
	guess := p.selectivity(conditions)
	if scan.table == nil || !p.hasChoice || len(conditions) == 0 ||
		slices.ContainsFunc(conditions, (*plan.Expr).Volatile) {
		return guess
	}
	sample := p.sample(scan.table, scan.Positions...)
	if sample == nil {
		return guess
	}
	in := &column.Batch{Rows: sample.Rows, Columns: make([]*column.Vector, len(scan.Positions))}
	for i, position := range scan.Positions {
		if position != catalog.RowID {
			in.Columns[i] = sample.Columns[position]
			continue
		}
		in.Columns[i] = new(column.Vector)
		in.Columns[i].Fill(column.Int8.Type(), column.WordValue(0), sample.Rows)
	}
	rows, err := eval.CompileFilter(scan.Columns, conditions).Select(in)
	if err != nil {
		return guess
	}
	met, tried := float64(len(rows)), float64(sample.Rows)
	const enough = 3
	if met >= enough {
		p.noteSpread(scan.Columns, in, rows)
	}
	if met >= enough || int64(sample.Rows) >= scan.table.Contents.Rows {
		return met / tried
	}
	// So few rows say little more than that the share is small. The guess counts as
	// one more row that was met, after as many tries as it would take.
	return (met + 1) / (tried + 1/guess)
}

// noteSpread records how widely the sampled rows that met the conditions lie. One
// month of every year and one whole year may be as many days, but only the second
// can all fall within the few years that another table has.
func (p *planner) noteSpread(columns []plan.ColumnID, sample *column.Batch, rows []int32) {
	for i, c := range columns {
		f, v := p.statsOf(c), sample.Columns[i]
		if !f.bounded || v.Dict != nil {
			continue
		}
		low, high := int64(math.MaxInt64), int64(math.MinInt64)
		for _, row := range rows {
			if !v.IsNull(int(row)) {
				low, high = min(low, v.Words[row]), max(high, v.Words[row])
			}
		}
		f.spread = max(float64(high)-float64(low)+1, 0) / f.span()
	}
}

// heavyValues returns the values that at least a given share of a stored column's rows have.
func (p *planner) heavyValues(c plan.ColumnID, share float64) []column.Value {
	f := p.statsOf(c)
	if f.table == nil {
		return nil
	}
	sample := p.sample(f.table, f.position)
	if sample == nil {
		return nil
	}
	counts := map[column.Value]int{}
	// A value that matters shows in a few hundred rows. An odd stride avoids short cycles.
	stride := sample.Rows/256 | 1
	threshold := max(int(share*float64(sample.Rows/stride)), 2)
	var heavy []column.Value
	for row := 0; row < sample.Rows; row += stride {
		value := sample.Columns[f.position].Value(row)
		counts[value]++
		if counts[value] == threshold && !value.Null {
			heavy = append(heavy, value)
		}
	}
	return heavy
}
