package physical

import "github.com/tutti-sql/tutti/sql/plan"

func init() { register(new(Filter)) }

// Filter keeps the rows for which every condition is true, trying them in order.
type Filter struct{ Conditions []*plan.Expr }

// Kind implements Spec.
func (*Filter) Kind() string { return "Filter" }

func (*Filter) traits(*Stage) Traits { return Traits{Inputs: 1, Rowwise: true, Order: PassesOrder} }

func (f *Filter) reads() plan.ColumnSet { return plan.Reads(f.Conditions...) }

func (*Filter) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (f *Filter) delivers(in *Inputs) Properties {
	p := in.Properties[0]
	p.assume(f.Conditions)
	return p
}

func (*Filter) check(*checking) error { return nil }

func (f *Filter) describe(d *description) { d.where(f.Conditions) }
