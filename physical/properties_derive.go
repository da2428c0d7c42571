package physical

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// Tables finds a table that a score names, or returns nil.
type Tables = func(catalog.ID) *catalog.Table

// Across returns the properties that rows have after crossing a link.
func (p Properties) Across(link Link) Properties {
	after := p.facts()
	switch link.Method {
	case Same, Entire:
		return p
	case Hash, Modulus:
		after.Partitioning = Partitioning{Method: link.Method, Keys: link.Keys, Buckets: link.Buckets, Heavy: link.Heavy, CopyHeavy: link.CopyHeavy}
	case Range:
		after.Partitioning = Partitioning{Method: Range, Keys: OrderColumns(link.Order), Ranges: link.Ranges}
	case Sampled:
		after.Partitioning = Partitioning{Method: Sampled, By: link.Order[0]}
	case CollectAny, CollectRoundRobin:
		after.Single = true
	case CollectOrdered:
		after.Single = true
		if p.Single || p.Consecutive {
			after.Order = p.Order
		}
	case CollectSortMerge:
		after.Single, after.Order = true, link.Order
	}
	return after
}

// Delivers returns the properties of a stage's rows, given those of its inputs
// after their links.
func Delivers(s *Stage, inputs []Properties, tables Tables) Properties {
	var p Properties
	if len(inputs) > 0 {
		p = inputs[0]
	}
	switch spec := s.Spec.(type) {
	case *Scan:
		p = spec.delivers(tables(spec.Table), s.Sequential())
	case *Filter:
		p.assume(spec.Conditions)
	case *Transformer, *Modify:
		p.define(DefinitionsOf(spec))
	case *Copy, *Switch:
		p = Properties{forked: plan.SetOf(s.Output...)}
	case *Lookup:
		for i := range spec.Matches {
			p = p.afterMatch(inputs[i+1].facts(), &spec.Matches[i])
		}
	case *ForeignLookup:
		p = p.afterMatch(Properties{}, &spec.Match)
	case *SparseLookup:
		p = p.afterMatch(Properties{}, &spec.Match)
	case *Join, *Merge:
		for i, m := range MatchesOf(spec) {
			p = p.afterMatch(inputs[i+1], &m)
		}
	case *Aggregator:
		if spec.Partial {
			p = p.facts()
		} else if !spec.Sorted {
			p.Order, p.Consecutive = nil, false
		}
	case *Sort:
		if spec.Whole {
			p = p.facts()
		}
		p.Order, p.Consecutive = spec.Order, p.RangesLead(spec.Order)
	case *Loop:
		p = Properties{}
	case *Funnel:
		p = Properties{}
		if spec.Mode == SortFunnel {
			p.Order = spec.Order
		}
	}
	p.Single = s.Sequential()
	return p
}

// ColumnAt returns the column that holds the table's column at a position, or 0.
func (s *Scan) ColumnAt(position int) plan.ColumnID {
	if i := slices.Index(s.Positions, position); i >= 0 {
		return s.Columns[i]
	}
	return 0
}

// ColumnsAt is ColumnAt for several positions. It returns nil unless all are read.
func (s *Scan) ColumnsAt(positions []int) []plan.ColumnID {
	var columns []plan.ColumnID
	for _, position := range positions {
		c := s.ColumnAt(position)
		if c == 0 {
			return nil
		}
		columns = append(columns, c)
	}
	return columns
}

// bucketMethod returns the partitioner that makes the buckets of a stored layout.
func bucketMethod(layout catalog.Layout) Method {
	if layout.Method == catalog.Modulus {
		return Modulus
	}
	return Hash
}

func (s *Scan) delivers(table *catalog.Table, sequential bool) Properties {
	var p Properties
	p.assume(s.Conditions)
	layout := table.Contents.Layout
	switch {
	case sequential:
	case s.Ranges.Pieces > 0:
		if keys := s.ColumnsAt([]int{layout.Order[0].Column}); keys != nil {
			p.Partitioning = Partitioning{Method: Range, Keys: keys, Ranges: s.Ranges}
		}
	case s.Buckets > 0:
		if keys := s.ColumnsAt(layout.Keys); keys != nil {
			p.Partitioning = Partitioning{Method: bucketMethod(layout), Keys: keys, Buckets: s.Buckets}
		}
	}
	// Each bucket has an order of its own, which a piece of several buckets lacks.
	ranged := layout.Method == catalog.Ranges
	if !table.Contents.Sorted || !ranged && (sequential || s.Buckets != layout.Buckets) {
		return p
	}
	p.Consecutive = ranged
	for _, key := range layout.Order {
		c := s.ColumnAt(key.Column)
		if c == 0 {
			break
		}
		p.Order = append(p.Order, plan.SortKey{Column: c, Direction: key.Direction})
	}
	return p
}

// afterMatch returns the properties of a match's rows. Nothing stays known of a
// side that may be extended with nulls.
func (p Properties) afterMatch(right Properties, m *Match) Properties {
	single := p.Single
	switch m.Kind {
	case plan.InnerJoin:
		p.equal = slices.Concat(p.equal, right.equal)
		p.constant = p.constant.Union(right.constant)
		for i, key := range m.LeftKeys {
			p.equate(key, m.RightKeys[i])
		}
	case plan.RightSemiJoin, plan.RightAntiJoin:
		p = right
	case plan.RightJoin:
		p = right.facts()
		p.Partitioning = right.Partitioning
	case plan.FullJoin:
		p = Properties{}
	}
	p.Single = single
	return p
}

// Layout returns the layout that a table of the given columns would get from
// these rows as they are (R11).
func (p Properties) Layout(columns []plan.ColumnID) catalog.Layout {
	var layout catalog.Layout
	if keys := p.PartitionedBy(columns); keys != nil && p.Partitioning.Method != Range {
		layout = catalog.Layout{Method: catalog.Hash, Keys: keys, Buckets: p.Partitioning.Buckets}
		if p.Partitioning.Method == Modulus {
			layout.Method = catalog.Modulus
		}
	} else if !p.Single && !p.Consecutive {
		return layout
	}
	for _, key := range p.Order {
		position := slices.IndexFunc(columns, func(c plan.ColumnID) bool { return p.Equal(c, key.Column) })
		if position < 0 {
			break
		}
		layout.Order = append(layout.Order, column.SortKey{Column: position, Direction: key.Direction})
	}
	return layout
}
