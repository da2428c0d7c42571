package physical

import "github.com/tutti-sql/tutti/sql/plan"

func init() { register(new(Copy), new(Switch), new(Buffer)) }

// Copy sends every row to each link that it feeds.
type Copy struct{}

// Kind implements Spec.
func (*Copy) Kind() string { return "Copy" }

func (*Copy) traits(*Stage) Traits { return Traits{Inputs: 1, Feeds: ManyLinks, Order: PassesOrder} }

func (*Copy) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (*Copy) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*Copy) delivers(in *Inputs) Properties {
	return Properties{forked: plan.SetOf(in.Stage.Output...)}
}

func (*Copy) check(*checking) error { return nil }

func (*Copy) describe(*description) {}

// Switch is a Copy that sends a row only to the links whose case it meets (R20).
type Switch struct {
	// Cases has an entry for each link, in the order of the consuming stages and
	// their inputs.
	Cases []*plan.Expr
}

// Kind implements Spec.
func (*Switch) Kind() string { return "Switch" }

func (*Switch) traits(*Stage) Traits { return Traits{Inputs: 1, Feeds: ManyLinks, Order: PassesOrder} }

func (w *Switch) reads() plan.ColumnSet { return plan.Reads(w.Cases...) }

func (*Switch) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*Switch) delivers(in *Inputs) Properties {
	return Properties{forked: plan.SetOf(in.Stage.Output...)}
}

func (w *Switch) check(in *checking) error {
	return need(in.consumers == len(w.Cases), "a case for each link")
}

func (w *Switch) describe(d *description) {
	for _, e := range w.Cases {
		d.add("case=%s", d.expr(e))
	}
}

// Buffer accepts its input at any pace, so that a fork that rejoins cannot
// deadlock. Compose inserts it.
type Buffer struct{}

// Kind implements Spec.
func (*Buffer) Kind() string { return "Buffer" }

func (*Buffer) traits(*Stage) Traits { return Traits{Inputs: 1, HoldsRows: true, Order: PassesOrder} }

func (*Buffer) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (*Buffer) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*Buffer) delivers(in *Inputs) Properties { return in.Properties[0] }

func (*Buffer) check(*checking) error { return nil }

func (*Buffer) describe(*description) {}
