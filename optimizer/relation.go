package optimizer

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
)

// relation is a plan node with its choices made and its estimates. It never changes.
type relation struct {
	op      operator
	inputs  []*relation
	columns plan.ColumnSet
	// name says in a few words where the rows come from.
	name string
	rows float64
	// cost includes the inputs'.
	cost   float64
	layout layout
	equal  plan.Equivalences
}

// operator is how a relation is computed.
type operator interface {
	build(p *planner, r *relation, want request) *stage
}

// layout is a partitioning that a relation can have at no cost. It guides choices
// and proves nothing.
type layout struct {
	keys []plan.ColumnID
	// table is the largest of the tables whose scans must be cut on request. Without
	// one the rows have crossed a Hash link.
	table *catalog.Table
	// buckets is the most that all those tables have, or 0 if they are cut into ranges.
	buckets int
	// sorted says that each piece is ascending on the first key.
	sorted bool
}

func (l layout) rows() float64 {
	if l.table == nil {
		return 0
	}
	return float64(l.table.Contents.Rows)
}

// goal is what the nodes above will do with a node's rows.
type goal struct {
	needed plan.ColumnSet
	// grouped are columns that it would help to be partitioned by.
	grouped plan.ColumnSet
}

func (g goal) reading(node plan.Node) goal {
	g.needed = g.needed.Union(plan.NodeReads(node))
	return g
}

// choose returns the best relation that it can find for a node.
func (p *planner) choose(node plan.Node, g goal) *relation {
	r, ok := p.chosen[node]
	if ok {
		return r
	}
	switch n := node.(type) {
	case *plan.Scan:
		r = p.chooseScan(n, nil, g)
	case *plan.Values:
		r = chooseValues(n)
	case *plan.Generate:
		r = chooseGenerate(n)
	case *plan.ByKey:
		r = p.chooseByKey(n, g)
	case *plan.Sequence:
		r = p.chooseSequence(n, g)
	case *plan.Serial:
		r = p.chooseSerial(n, g)
	case *plan.Fence:
		r = p.choose(n.Input, g)
	case *plan.CTERef:
		r = p.chooseReader(n, nil)
	case *plan.Filter:
		r = p.chooseFilter(n, g)
	case *plan.Project:
		r = p.projected(p.choose(n.Input, g.reading(n)), n.Definitions)
	case *plan.Join:
		r = p.chooseJoin(n, g)
	case *plan.Aggregate:
		r = p.chooseAggregate(n)
	case *plan.Window:
		r = p.chooseWindow(n, g)
	case *plan.Limit:
		r = p.chooseLimit(n, g)
	case *plan.Recursion:
		r = p.chooseRecursion(n)
	case *plan.Feedback:
		r = p.chooseFeedback(n)
	case *plan.Union:
		r = p.chooseUnion(n)
	default:
		panic(fmt.Sprintf("unknown node %T", node))
	}
	p.chosen[node] = r
	return r
}

// ownCost is the part of the cost that is not the inputs'. It is negative if the
// operator saves them more than it takes, as a key filter can.
func (r *relation) ownCost() float64 {
	own := r.cost
	for _, input := range r.inputs {
		own -= input.cost
	}
	return own
}

// above returns a relation that op makes of r, row by row, at the given cost for each.
func (r *relation) above(op operator, cost float64) *relation {
	next := *r
	next.op, next.inputs = op, []*relation{r}
	next.cost += r.rows * cost
	return &next
}

// layoutOn restates r's layout in the given columns, or returns none.
func (r *relation) layoutOn(columns plan.ColumnSet) layout {
	l := r.layout
	l.keys = slices.Clone(l.keys)
	for i, key := range l.keys {
		if columns.Has(key) {
			continue
		}
		others := r.equal.Of(key).Intersect(columns)
		if others.Empty() {
			return layout{}
		}
		l.keys[i] = others.List()[0]
	}
	return l
}
