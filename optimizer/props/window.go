package props

import (
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

func ofWindow(n *plan.Window, input *Props) *Props {
	p := input.extended()
	p.Output = p.Output.Union(n.Defined())
	if p.keyed {
		p.depend(p.key, n.Defined())
	}
	for _, call := range n.Calls {
		if call.Func != 0 && call.Func <= function.CumeDist {
			p.NotNull = p.NotNull.Union(plan.SetOf(call.Column))
		}
	}
	return p
}
