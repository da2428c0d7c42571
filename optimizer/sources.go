package optimizer

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

type valuesOp struct{ *plan.Values }

func chooseValues(n *plan.Values) *relation {
	return &relation{
		op: valuesOp{n}, columns: plan.SetOf(n.Columns...), name: "values", rows: max(float64(len(n.Rows)), 1),
	}
}

func (op valuesOp) build(p *planner, r *relation, _ request) *stage {
	return p.source(&physical.Values{Columns: op.Columns, Rows: op.Rows, RowByRow: p.rowByRow[op.Values]}, r.rows, 1)
}

// generateOp calls a set-returning function: once, or for each row of its input.
type generateOp struct{ *plan.Generate }

func chooseGenerate(n *plan.Generate) *relation {
	return &relation{op: generateOp{n}, columns: plan.SetOf(n.Columns...), name: n.Func.Name, rows: generatedRows(n)}
}

func (p *planner) chooseLateral(n *plan.Join, generate *plan.Generate, g goal) *relation {
	r := p.choose(n.Left, g.reading(n).reading(generate)).above(generateOp{generate}, costExpression)
	r.columns = r.columns.Union(plan.SetOf(generate.Columns...))
	r.rows *= guessElements
	return p.filtered(r, n.Conditions)
}

// generatedRows asks the function how many rows it will give.
func generatedRows(n *plan.Generate) float64 {
	args := make([]*column.Vector, len(n.Args))
	for i, arg := range n.Args {
		if arg.Op != plan.Const || arg.Value.Null {
			return guessElements
		}
		args[i] = column.VectorOf(arg.Type, arg.Value)
	}
	count, err := n.Func.Count(args)
	if err != nil {
		return guessElements // the job will raise the error, if it gets that far
	}
	return max(float64(count), 1)
}

func (op generateOp) build(p *planner, r *relation, want request) *stage {
	spec := &physical.Generate{Func: op.Func, Args: op.Args, Columns: op.Columns}
	if len(r.inputs) > 0 {
		return p.add(spec, r.rows, same(p.build(r.inputs[0], want)))
	}
	// Each player computes the arguments for itself.
	if volatile(op.Args) {
		return p.source(spec, r.rows, 1)
	}
	return p.source(spec, r.rows, max(p.playersFor(r.rows), want.players))
}
