package physical

import "github.com/tutti-sql/tutti/sql/plan"

func init() { register(new(Export)) }

// Export hands the result to the client. It is sequential. Columns may repeat.
type Export struct{ Columns []plan.ColumnID }

// Kind implements Spec.
func (*Export) Kind() string { return "Sequential File" }

func (*Export) traits(*Stage) Traits {
	return Traits{Inputs: 1, Feeds: NoLink, Sequential: true, ServerOnly: true}
}

func (e *Export) reads() plan.ColumnSet { return plan.SetOf(e.Columns...) }

func (*Export) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*Export) delivers(in *Inputs) Properties { return in.Properties[0] }

func (*Export) check(in *checking) error { return in.checkLast() }

func (*Export) describe(*description) {}
