package physical

import (
	"errors"

	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(Sort)) }

// Sort orders each piece. It is stable.
type Sort struct {
	Order []plan.SortKey
	// Presorted is how many leading keys are in order already (R19).
	Presorted int
	// Unique, if not 0, keeps the first row for each value of that many leading keys.
	Unique int
	// Top, if not 0, keeps only that many rows.
	Top int64
	// Whole sorts all of a player's pieces together, into one piece.
	Whole bool
}

// Kind implements Spec.
func (*Sort) Kind() string { return "Sort" }

func (o *Sort) traits(s *Stage) Traits {
	t := Traits{Inputs: 1, HoldsRows: true, PiecePerPlayer: o.Whole}
	if o.Presorted == 0 && (o.Whole || s.Sequential()) {
		t.Order = IgnoresOrder
	}
	return t
}

func (o *Sort) reads() plan.ColumnSet { return plan.SetOf(OrderColumns(o.Order)...) }

func (*Sort) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (o *Sort) delivers(in *Inputs) Properties {
	p := in.Properties[0]
	if o.Whole {
		p = p.unordered()
	}
	p.Order, p.Consecutive = o.Order, p.RangesLead(o.Order)
	return p
}

func (o *Sort) check(in *checking) error {
	p := in.Properties[0]
	return errors.Join(
		need(p.Sorted(o.Order) >= o.Presorted, "its presorted keys to be in order"),
		need(o.Presorted == 0 || !o.Whole || in.Stage.Sequential(), "one piece at a time to reuse an order"),
		need(o.Unique == 0 || p.Together(OrderColumns(o.Order[:o.Unique])), "equal keys to share a piece"))
}

func (o *Sort) describe(d *description) {
	d.addIf(o.Presorted > 0, "don't sort, previously sorted=%s", d.order(o.Order[:o.Presorted]))
	d.addIf(o.Presorted < len(o.Order), "key=%s", d.order(o.Order[o.Presorted:]))
	d.addIf(o.Unique > 0, "unique=%s", d.order(o.Order[:o.Unique]))
	d.addIf(o.Top > 0, "top=%d", o.Top)
}
