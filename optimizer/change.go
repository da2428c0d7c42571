package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// writeTo makes a query add its rows to a table instead of returning them.
func writeTo(q *plan.Query, target *catalog.Table) {
	effects, ok := q.Root.(*plan.Effects)
	if !ok {
		effects = &plan.Effects{Result: q.Root}
	}
	change := plan.Change{Input: effects.Result, Table: target, New: q.Output, Order: q.Order, Counted: true}
	q.Root = &plan.Effects{Changes: append(effects.Changes, change.Clone())}
	q.Output, q.Names, q.Order = nil, nil, nil
}

// outputs builds the stages in which a job ends: one for each change, and then its Export.
func (p *planner) outputs(q *plan.Query) []*stage {
	var ends []*stage
	result := q.Root
	if effects, ok := q.Root.(*plan.Effects); ok {
		for i := range effects.Changes {
			ends = append(ends, p.change(&effects.Changes[i]))
		}
		if result = effects.Result; result == nil {
			return ends
		}
	}
	needed := plan.SetOf(slices.Concat(q.Output, physical.OrderColumns(q.Order))...)
	return append(ends, p.export(p.choose(result, goal{needed: needed}), q))
}

// change builds the stages that change a table. They keep whatever layout the rows
// have, so that the next job finds it (R11).
func (p *planner) change(c *plan.Change) *stage {
	target := c.Table
	if c.Foreign != nil {
		return p.changeForeign(c)
	}
	if deletesAll(c) {
		return p.deleteAll(c)
	}
	r := p.choose(c.Input, goal{needed: c.Reads()})
	want := p.towards(r, c.Order)
	if stored := r.layoutOn(plan.SetOf(c.New...)); stored.buckets > 0 {
		want = p.cutBy(stored, p.playersFor(stored.rows()))
	}
	s := p.build(r, want)
	in := same(s)
	declared := target.Declared.Method != catalog.Ranges || len(target.Declared.Order) > 0
	if len(c.Order) > 0 && !declared && !s.inTotalOrder(c.Order) {
		in = p.inOrder(s, c.Order, 0)
	}
	arrives := in.properties().Layout(c.New)
	w := p.add(&physical.Write{
		Table: target.ID, Columns: c.New, Arrives: arrives,
		Old: c.Old, Lock: c.Lock, Adds: c.Adds, Command: c.Command, Counted: c.Counted, FreeKeys: c.FreeKeys,
	}, s.Rows, in)
	w.Name = target.Name.Name
	if len(arrives.Keys)+len(arrives.Order) > 0 && !declared {
		w.decide("Data Set", 11, "%s records that its rows arrive %s", w.Name, describeLayout(target, arrives))
	}
	if c.Old != 0 && c.New != nil && !p.memo.Of(c.Input).NotNull.Has(c.Old) {
		w.decide("Upsert", 25, "the rows that %s has already are found first, so inserts and updates are applied separately", w.Name)
	}
	return w
}

func deletesAll(c *plan.Change) bool {
	scan, ok := c.Input.(*plan.Scan)
	return ok && c.Lock == nil && c.New == nil && scan.Table.ID == c.Table.ID && slices.Equal(scan.Positions, []int{catalog.RowID})
}

// deleteAll builds a Write that needs no rows.
func (p *planner) deleteAll(c *plan.Change) *stage {
	none := p.source(&physical.Values{}, 1, 1)
	w := p.add(&physical.Write{Table: c.Table.ID, All: true, Command: c.Command, Counted: c.Counted}, 1, same(none))
	w.Name = c.Table.Name.Name
	return w
}

type byKeyOp struct {
	*plan.ByKey
	// follows says that the input is cut like the result, so that no row need move.
	follows bool
}

// chooseByKey offers the rows in the ranges of their table, so that a join with it can merge.
func (p *planner) chooseByKey(n *plan.ByKey, g goal) *relation {
	p.tables[n.Table.ID] = n.Table
	input := p.choose(n.Input, g.reading(n))
	own := input.layoutOn(plan.SetOf(n.Keys[0]))
	op := &byKeyOp{ByKey: n, follows: own.table != nil && own.buckets == 0}
	r := input.above(op, sortCost(1, 1))
	r.layout = layout{}
	if position, ok := physical.RangeKey(n.Table); ok && position == n.Positions[0] && n.Table.Contents.Rows > 0 {
		r.layout = layout{keys: n.Keys[:1], table: n.Table, sorted: true}
	}
	if op.follows && (r.layout.table == nil || own.rows() > r.layout.rows()) {
		r.layout, r.layout.sorted = own, true
	}
	return r
}

func (op *byKeyOp) build(p *planner, r *relation, want request) *stage {
	input := r.inputs[0]
	cut := p.cutFor(r.layout, want, input.scannedRows())
	var own request
	if op.follows {
		own = cut
	}
	s := p.build(input, own)
	in := same(s)
	switch ranged := s.properties.RangesLead(physical.Ascending(op.Keys)); {
	case cut.ranges.Pieces > 0 && (!ranged || s.properties.Partitioning.Ranges != cut.ranges):
		in = feed{s, physical.Link{Method: physical.Range, Order: physical.Ascending(op.Keys[:1]), Ranges: cut.ranges}, cut.players}
	case !s.properties.Together(op.Keys):
		in = p.together(s, op.Keys, nil, want)
	}
	order := append(physical.Ascending(op.Keys), op.Order...)
	if in = p.sortedPieces(in, order); in.from != s {
		in.from.decide("Upsert", 25, "the rows for %s are sorted by its key, %s", op.Table.Name.Name, p.list(op.Keys))
	}
	switch {
	case op.Repeats != plan.KeepRepeats:
		return p.add(&physical.RemoveDuplicates{Keys: op.Keys, Count: 1, NullsDiffer: !op.NullsMatch, Rejects: op.Repeats == plan.RejectRepeats}, r.rows, in)
	case in.link.Method != physical.Same:
		return p.add(&physical.Head{Count: plan.NoLimit}, r.rows, in)
	}
	return in.from
}

type sequenceOp struct{ *plan.Sequence }

func (p *planner) chooseSequence(n *plan.Sequence, g goal) *relation {
	r := p.choose(n.Input, g).above(sequenceOp{n}, costOutput)
	r.columns = r.columns.Union(plan.SetOf(n.Column))
	// A cut that a later stage asked for could change the order.
	if l := r.layout; !l.sorted || l.buckets > 0 {
		r.layout = layout{}
	}
	return r
}

func (op sequenceOp) build(p *planner, r *relation, want request) *stage {
	want.natural = true
	return p.add(&physical.SurrogateKey{Column: op.Column}, r.rows, same(p.build(r.inputs[0], want)))
}
