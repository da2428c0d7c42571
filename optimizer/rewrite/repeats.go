package rewrite

import (
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// dropRepeatChecks stops looking for rows that share a key where no two can.
func (r *rewriter) dropRepeatChecks() {
	var memo props.Memo
	r.bottomUp(func(node plan.Node) plan.Node {
		switch n := node.(type) {
		case *plan.Limit:
			if len(n.Per) > 0 && n.Offset == 0 && n.Count != 0 && memo.Of(n.Input).IsKey(plan.SetOf(n.Per...)) {
				return n.Input
			}
		case *plan.ByKey:
			input := memo.Of(n.Input)
			if input.AtMostOneRow() {
				return n.Input
			}
			if input.IsKey(plan.SetOf(n.Keys...)) {
				n.Repeats, n.Order = plan.KeepRepeats, nil
			}
		}
		return node
	})
}
