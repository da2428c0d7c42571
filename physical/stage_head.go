package physical

import "github.com/tutti-sql/tutti/sql/plan"

func init() { register(new(Head)) }

// Head skips Offset rows and keeps Count (or plan.NoLimit). Each player counts for itself.
type Head struct{ Offset, Count int64 }

// Kind implements Spec.
func (*Head) Kind() string { return "Head" }

func (h *Head) traits(*Stage) Traits { return Traits{Inputs: 1, Sequential: h.Offset > 0} }

func (*Head) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (*Head) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*Head) delivers(in *Inputs) Properties { return in.Properties[0] }

func (*Head) check(*checking) error { return nil }

func (h *Head) describe(d *description) { d.limits(h.Offset, h.Count) }
