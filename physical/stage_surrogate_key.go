package physical

import "github.com/tutti-sql/tutti/sql/plan"

func init() { register(new(SurrogateKey)) }

// SurrogateKey adds a bigint that grows within each piece, and from piece to piece.
type SurrogateKey struct{ Column plan.ColumnID }

// Kind implements Spec.
func (*SurrogateKey) Kind() string { return "Surrogate Key" }

func (*SurrogateKey) traits(*Stage) Traits { return Traits{Inputs: 1} }

func (*SurrogateKey) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (k *SurrogateKey) offers(in *Inputs) plan.ColumnSet {
	return in.Columns[0].Union(plan.SetOf(k.Column))
}

func (*SurrogateKey) delivers(in *Inputs) Properties { return in.Properties[0] }

func (*SurrogateKey) check(*checking) error { return nil }

func (k *SurrogateKey) describe(d *description) { d.add("column=%s", d.name(k.Column)) }
