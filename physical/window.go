package physical

import (
	"errors"
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

// Window adds a column for each call. Rows that agree on Partition share a piece,
// are adjacent, and are in Order. They keep their order.
type Window struct {
	Partition []plan.ColumnID
	Order     []plan.SortKey
	Calls     []plan.WindowCall
}

// Shortlist drops a row if its player has seen Count others with the same Keys that
// sort before it on By. It may keep rows that it could drop.
type Shortlist struct {
	Keys  []plan.ColumnID
	By    plan.SortKey
	Count int64
}

// Kind implements Spec.
func (*Window) Kind() string { return "Window" }

// Kind implements Spec.
func (*Shortlist) Kind() string { return "Shortlist" }

func (w *Window) node() *plan.Window {
	return &plan.Window{Partition: w.Partition, Order: w.Order, Calls: w.Calls}
}

func (w *Window) checkNeeds(in Properties) error {
	return errors.Join(
		need(in.Together(w.Partition), "equal keys to share a piece"),
		need(in.SortedWithin(w.Partition, w.Order), "equal keys to be adjacent and in order"))
}

// SortedWithin reports whether, in each piece, rows that agree on keys follow each
// other in the order.
func (p Properties) SortedWithin(keys []plan.ColumnID, order []plan.SortKey) bool {
	if !p.Adjacent(keys, nil) {
		return false
	}
	p.constant = p.constant.Union(plan.SetOf(keys...))
	return p.Sorted(slices.Clip(order)) == len(order)
}
