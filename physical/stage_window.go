package physical

import (
	"errors"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(Window), new(Shortlist)) }

// Window adds a column for each call. Rows that agree on Partition share a piece,
// are adjacent, and are in Order. They keep their order.
type Window struct {
	Partition []plan.ColumnID
	Order     []plan.SortKey
	Calls     []plan.WindowCall
}

// Kind implements Spec.
func (*Window) Kind() string { return "Window" }

func (*Window) traits(*Stage) Traits { return Traits{Inputs: 1, HoldsRows: true} }

func (w *Window) reads() plan.ColumnSet { return plan.NodeReads(w.node()) }

func (w *Window) offers(in *Inputs) plan.ColumnSet { return in.Columns[0].Union(w.node().Defined()) }

func (*Window) delivers(in *Inputs) Properties { return in.Properties[0] }

func (w *Window) check(in *checking) error {
	return errors.Join(
		need(in.Properties[0].Together(w.Partition), "equal keys to share a piece"),
		need(in.Properties[0].SortedWithin(w.Partition, w.Order), "equal keys to be adjacent and in order"))
}

func (w *Window) describe(d *description) {
	d.addIf(len(w.Partition) > 0, "key=%s", d.names(w.Partition))
	d.addIf(len(w.Order) > 0, "order=%s", d.order(w.Order))
	d.add("%s", format.Join(w.Calls, ", ", func(c plan.WindowCall) string { return c.Describe(d.name) }))
}

func (w *Window) node() *plan.Window {
	return &plan.Window{Partition: w.Partition, Order: w.Order, Calls: w.Calls}
}

// Shortlist drops a row if its player has seen Count others with the same Keys that
// sort before it on By. It may keep rows that it could drop.
type Shortlist struct {
	Keys  []plan.ColumnID
	By    plan.SortKey
	Count int64
}

// Kind implements Spec.
func (*Shortlist) Kind() string { return "Shortlist" }

func (*Shortlist) traits(*Stage) Traits { return Traits{Inputs: 1, Order: PassesOrder} }

func (l *Shortlist) reads() plan.ColumnSet {
	return plan.SetOf(l.Keys...).Union(plan.SetOf(l.By.Column))
}

func (*Shortlist) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*Shortlist) delivers(in *Inputs) Properties { return in.Properties[0] }

func (*Shortlist) check(*checking) error { return nil }

func (l *Shortlist) describe(d *description) {
	d.addIf(len(l.Keys) > 0, "key=%s", d.names(l.Keys))
	d.add("top=%d by %s", l.Count, d.order([]plan.SortKey{l.By}))
}
