package physical

import (
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(Generate)) }

// Generate gives a set-returning function's rows, in pieces that follow each other.
// With an input it is lateral: Args read the input's columns, and each input row
// is repeated for each of its results.
type Generate struct {
	Func    *function.Generator
	Args    []*plan.Expr
	Columns []plan.ColumnID
}

// Kind implements Spec.
func (*Generate) Kind() string { return "Row Generator" }

func (*Generate) traits(s *Stage) Traits { return Traits{Inputs: min(len(s.Inputs), 1), Rowwise: true} }

func (g *Generate) reads() plan.ColumnSet { return plan.Reads(g.Args...) }

func (g *Generate) offers(in *Inputs) plan.ColumnSet {
	return in.primaryColumns().Union(plan.SetOf(g.Columns...))
}

func (*Generate) delivers(in *Inputs) Properties {
	if len(in.Properties) == 0 {
		return Properties{}
	}
	return in.Properties[0]
}

func (*Generate) check(*checking) error { return nil }

func (g *Generate) describe(d *description) {
	d.add("%s(%s)", g.Func.Name, format.Join(g.Args, ", ", d.expr))
}
