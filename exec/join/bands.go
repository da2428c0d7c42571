package join

import (
	"slices"
	"sort"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
)

// fewToSearch rows of a group are quicker to try than to search.
const fewToSearch = 4

// bands is the index of a range lookup, in which each group is in the order of its first bound.
// Each vector has a key for each place, ascending within a group, or is nil if that end is open.
type bands struct {
	lows *column.Vector
	// reach has the group's greatest upper bound so far, so no earlier row holds a greater value.
	reach *column.Vector
}

// addBands sorts the groups of an index, if they are large. Its rows have one or two bounds, none null.
func (x *index) addBands(bounds []*column.Vector, r *physical.RangeMatch) {
	if len(x.ends) == 0 || int(x.ends[len(x.ends)-1]) <= fewToSearch*len(x.ends) {
		return
	}
	first, last := column.Key(bounds[0], new(column.Vector)), column.Key(bounds[len(bounds)-1], new(column.Vector))
	groups, rows := column.NewVector(column.Int8.Type()), make([]int32, 0, x.ends[len(x.ends)-1])
	groups.Words = make([]int64, 0, cap(rows))
	for id := range int32(len(x.ends)) {
		for at, end := x.group(id); at < end; at++ {
			groups.Words, rows = append(groups.Words, int64(id)), append(rows, x.row(at))
		}
	}
	lows := new(column.Vector)
	lows.Gather(first, rows)
	sorted := new(order.Sorter).Sort(&column.Batch{Rows: len(rows), Columns: []*column.Vector{groups, lows}},
		[]column.SortKey{{Column: 0}, {Column: 1}})
	for i, at := range sorted {
		sorted[i] = rows[at]
	}
	x.bands, x.rows = new(bands), sorted
	if r.Low.Right != 0 {
		lows.Gather(first, x.rows)
		x.bands.lows = lows
	}
	if r.High.Right != 0 {
		highest := slices.Clone(x.rows)
		for i := 1; i < len(highest); i++ {
			if groups.Words[i] == groups.Words[i-1] &&
				column.CompareKeys(last, int(highest[i]), last, int(highest[i-1])) < 0 {
				highest[i] = highest[i-1]
			}
		}
		x.bands.reach = new(column.Vector)
		x.bands.reach.Gather(last, highest)
	}
}

// narrowToBands takes from each span the places at which no band holds its row's values.
func (p *prober) narrowToBands(b *column.Batch, spans []span) {
	values, bands := p.searched.Pick(b).Columns, p.index.bands
	first, last := column.Key(values[0], &p.scratch[0]), column.Key(values[len(values)-1], &p.scratch[1])
	for i := range spans {
		s := &spans[i]
		if first.IsNull(int(s.row)) || last.IsNull(int(s.row)) {
			s.to = s.from
			continue
		}
		if bands.lows != nil {
			s.to = s.from + countBelow(bands.lows, *s, first, true)
		}
		if bands.reach != nil && s.to > s.from {
			s.from += countBelow(bands.reach, *s, last, false)
		}
	}
}

// countBelow counts the keys of a span that are less than its row's value, or perhaps equal to it. It has some.
func countBelow(keys *column.Vector, s span, values *column.Vector, orEqual bool) int32 {
	words, word := keys.Words[s.from:s.to], values.Words[s.row]
	switch {
	case values.Spans:
		value := values.Text(int(s.row))
		return int32(sort.Search(len(words), func(i int) bool {
			key := keys.Text(int(s.from) + i)
			return key > value || !orEqual && key == value
		}))
	case word < words[0] || word == words[0] && !orEqual:
		return 0
	case word > words[len(words)-1]:
		return int32(len(words))
	case !orEqual:
		word--
	}
	return int32(flow.CountUpTo(words, word))
}
