package optimizer

import (
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

type sequenceOp struct{ *plan.Sequence }

func (p *planner) chooseSequence(n *plan.Sequence, g goal) *relation {
	r := p.choose(n.Input, g).above(sequenceOp{n}, costOutput)
	r.columns = r.columns.Union(plan.SetOf(n.Column))
	// A cut that a later stage asked for could change the order.
	if l := r.layout; !l.sorted || l.buckets > 0 {
		r.layout = layout{}
	}
	return r
}

func (op sequenceOp) build(p *planner, r *relation, want request) *stage {
	want.natural = true
	return p.add(&physical.SurrogateKey{Column: op.Column}, r.rows, same(p.build(r.inputs[0], want)))
}
