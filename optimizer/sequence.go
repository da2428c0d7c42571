package optimizer

import (
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

type sequenceOp struct{ *plan.Sequence }

func (p *planner) chooseSequence(n *plan.Sequence, g goal) *relation {
	r := p.choose(n.Input, g.reading(n)).above(sequenceOp{n}, costOutput)
	r.columns = r.columns.Union(plan.SetOf(n.Column))
	// A cut that a later stage asked for could change the order.
	if l := r.layout; !l.sorted || l.buckets > 0 || len(n.Order) > 0 {
		r.layout = layout{}
	}
	return r
}

func (op sequenceOp) build(p *planner, r *relation, want request) *stage {
	spec, input := &physical.SurrogateKey{Column: op.Column}, r.inputs[0]
	if len(op.Order) > 0 {
		return p.add(spec, r.rows, p.inOrder(p.build(input, p.towards(input, op.Order)), op.Order, 0))
	}
	want.natural = true
	return p.add(spec, r.rows, same(p.build(input, want)))
}
