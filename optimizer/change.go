package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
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

// change builds the stages that change a table. They keep whatever layout the rows
// have, so that the next job finds it (R11).
func (p *planner) change(c *plan.Change, r *relation) *stage {
	target := c.Table
	if c.Delegated != nil {
		return p.delegate(c, r)
	}
	if deletesAll(c) {
		return p.deleteAll(c)
	}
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
		Spared: c.Spared, SparedLock: c.SparedLock,
	}, s.Rows, in)
	w.Name = target.Name.Name
	if len(arrives.Keys)+len(arrives.Order) > 0 && !declared {
		w.decide("Data Set", 11, "%s records that its rows arrive %s", w.Name, describeLayout(target, arrives))
	}
	if c.Old != 0 && c.New != nil && !p.memo.Of(c.Input).NotNull.Has(c.Old) {
		w.decide("Upsert", 25,
			"the rows that %s has already are found first, so inserts and updates are applied separately", w.Name)
	}
	return w
}

func deletesAll(c *plan.Change) bool {
	scan, ok := c.Input.(*plan.Scan)
	return ok && c.Lock == nil && c.New == nil && slices.Equal(scan.Positions, []int{catalog.RowID}) &&
		scan.Table().ID == c.Table.ID
}

// deleteAll builds a Write that needs no rows.
func (p *planner) deleteAll(c *plan.Change) *stage {
	none := p.source(&physical.Values{}, 1, 1)
	w := p.add(&physical.Write{Table: c.Table.ID, All: true, Command: c.Command, Counted: c.Counted}, 1, same(none))
	w.Name = c.Table.Name.Name
	return w
}

// delegate builds the stages that send a change to a source which makes it by itself.
func (p *planner) delegate(c *plan.Change, r *relation) *stage {
	spec := &physical.DelegatedWrite{Counted: c.Counted}
	if p.failure == nil {
		request := &source.WriteRequest{Change: c, Columns: p.columns, Remote: p.options.Remote}
		spec.Sink, spec.Columns, p.failure = c.Delegated.Target.(source.Writable).PlanWrite(request)
	}
	if p.failure != nil {
		return p.build(r, request{})
	}
	key := pick(c.New, c.Delegated.Key)
	order := append(physical.Ascending(key), c.Order...)
	in := p.inOrder(p.build(r, p.towards(r, order)), order, 0)
	// The target would not notice a key that comes again in a later batch.
	if len(key) > 0 && c.Delegated.Set != nil {
		in = same(p.add(&physical.RemoveDuplicates{Keys: key, Count: 1, NullsDiffer: true, Rejects: true}, r.rows, in))
	}
	w := p.add(spec, r.rows, in)
	w.Name = c.Table.Name.Name
	if len(key) > 0 {
		w.decide("Upsert", 25, "the rows for %s are sorted by its key, %s", w.Name, p.list(key))
	}
	return w
}
