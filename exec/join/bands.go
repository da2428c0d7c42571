package join

import (
	"slices"
	"sort"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
)

// bands is the index of a range lookup: the right rows in the order of their first bound.
// Each vector has ascending keys, or is nil if that end is open.
type bands struct {
	lows *column.Vector
	// reach has the greatest upper bound up to each row, so no earlier row holds a greater value.
	reach *column.Vector
}

// buildBands makes x list the rows whose bounds, of which there are one or two, are not null.
func (x *index) buildBands(bounds *column.Batch, r *physical.RangeMatch) {
	keys := &column.Batch{Rows: bounds.Rows}
	for _, v := range bounds.Columns {
		keys.Columns = append(keys.Columns, column.Key(v, new(column.Vector)))
	}
	first, last := keys.Columns[0], keys.Columns[len(keys.Columns)-1]
	x.bands, x.rows = new(bands), slices.DeleteFunc(new(order.Sorter).Sort(keys, []column.SortKey{{Column: 0}}), func(row int32) bool {
		return first.IsNull(int(row)) || last.IsNull(int(row))
	})
	if r.Low.Right != 0 {
		x.bands.lows = new(column.Vector)
		x.bands.lows.Gather(first, x.rows)
	}
	if r.High.Right != 0 {
		highest := slices.Clone(x.rows)
		for i := 1; i < len(highest); i++ {
			if column.CompareKeys(last, int(highest[i]), last, int(highest[i-1])) < 0 {
				highest[i] = highest[i-1]
			}
		}
		x.bands.reach = new(column.Vector)
		x.bands.reach.Gather(last, highest)
	}
}

// bandSpans returns for each left row the places outside which no band holds its values.
func (p *prober) bandSpans(b *column.Batch) []span {
	values, bands := p.keys.Pick(b).Columns, p.index.bands
	first, last := column.Key(values[0], &p.scratch[0]), column.Key(values[len(values)-1], &p.scratch[1])
	p.spans = p.spans[:0]
	for row := range b.Rows {
		if first.IsNull(row) || last.IsNull(row) {
			continue
		}
		s := span{row: int32(row), to: int32(len(p.index.rows))}
		if bands.lows != nil {
			s.to = countBelow(bands.lows, first, row, true)
		}
		if bands.reach != nil && s.to > 0 {
			s.from = countBelow(bands.reach, last, row, false)
		}
		if s.from < s.to {
			p.spans = append(p.spans, s)
		}
	}
	return p.spans
}

// countBelow counts the ascending keys that are less than a row of values, or perhaps equal to it.
func countBelow(keys, values *column.Vector, row int, orEqual bool) int32 {
	words, word := keys.Words, values.Words[row]
	switch {
	case values.Spans:
		value := values.Text(row)
		return int32(sort.Search(len(words), func(i int) bool { return keys.Text(i) > value || !orEqual && keys.Text(i) == value }))
	case len(words) == 0 || word < words[0] || word == words[0] && !orEqual:
		return 0
	case word > words[len(words)-1]:
		return int32(len(words))
	case !orEqual:
		word--
	}
	return int32(flow.CountUpTo(words, word))
}
