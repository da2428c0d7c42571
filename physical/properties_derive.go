package physical

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Across returns the properties that rows have after crossing a link.
func (p Properties) Across(link Link) Properties {
	after := p.unordered()
	switch link.Method {
	case Same, Entire:
		return p
	case Hash, Modulus:
		after.Partitioning = Partitioning{
			Method: link.Method, Keys: link.Keys, Buckets: link.Buckets, Heavy: link.Heavy, CopyHeavy: link.CopyHeavy,
		}
	case Range:
		after.Partitioning = Partitioning{Method: Range, Keys: OrderColumns(link.Order), Ranges: link.Ranges}
	case Sampled:
		after.Partitioning = Partitioning{Method: Sampled, By: link.Order[0]}
	case CollectAny:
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

// bucketMethod returns the partitioner that makes the buckets of a stored layout.
func bucketMethod(layout catalog.Layout) Method {
	if layout.Method == catalog.Modulus {
		return Modulus
	}
	return Hash
}

// afterMatch returns the properties of a match's rows. Nothing stays known of a
// side that may be extended with nulls.
func (p Properties) afterMatch(right Properties, m *Match) Properties {
	single := p.Single
	switch m.Kind {
	case plan.InnerJoin:
		p.equal = p.equal.Beside(right.equal)
		p.constant = p.constant.Union(right.constant)
		for i, key := range m.LeftKeys {
			p.equate(key, m.RightKeys[i])
		}
	case plan.RightSemiJoin, plan.RightAntiJoin:
		p = right
	case plan.RightJoin:
		p = right.unordered()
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
