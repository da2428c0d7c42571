package optimizer

import (
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// guessRounds is how many times its seed's rows a recursion is expected to give.
const guessRounds = 10

type recursionOp struct {
	*plan.Recursion
	step *relation
}

func (p *planner) chooseRecursion(n *plan.Recursion) *relation {
	seed := p.choose(n.Seed, goal{needed: plan.SetOf(n.Sources[0]...)})
	// What a round matches its rows with is built once if it is a Lookup's reference, and
	// is otherwise read in every round. So the feedback is taken to outweigh all of it.
	rows := guessRounds * seed.rows
	p.feedbackRows[n.Loop] = max(rows, guessRounds*p.largestSource(n.Step))
	step := p.choose(n.Step, goal{needed: plan.SetOf(n.Sources[1]...)})
	return &relation{
		op: &recursionOp{n, step}, inputs: []*relation{seed}, columns: plan.SetOf(n.Columns...),
		name: n.Name, rows: rows, cost: seed.cost + step.cost,
	}
}

// largestSource returns the most rows that a table, a file or a list of values in a tree has.
func (p *planner) largestSource(root plan.Node) (rows float64) {
	visit := func(node plan.Node) {
		switch n := node.(type) {
		case *plan.Scan:
			rows = max(rows, n.Source.Describe().Rows)
		case *plan.Values:
			rows = max(rows, float64(len(n.Rows)))
		case *plan.Generate:
			rows = max(rows, generatedRows(n))
		}
	}
	plan.Walk(root, visit)
	for _, cte := range plan.CTEs(root) {
		plan.Walk(cte.Root, visit)
	}
	return rows
}

func (op *recursionOp) build(p *planner, r *relation, want request) *stage {
	seed := collectedNaturally(p.build(r.inputs[0], request{natural: want.natural}))
	spec := &physical.Loop{
		ID: op.Loop, Seed: op.Sources[0], Columns: op.Columns, Distinct: op.Distinct, Round: p.round(op),
	}
	s := p.add(spec, r.rows, seed)
	s.Name = op.Name
	return s
}

// round returns the score that a Loop repeats. It shares no stage with the one around it.
func (p *planner) round(op *recursionOp) *physical.Score {
	forks, nodes := p.forks, p.nodes
	p.forks, p.nodes = map[*plan.CTE]*stage{}, len(p.options.Nodes) // a Loop stays on the server
	defer func() { p.forks, p.nodes = forks, nodes }()
	s := p.buildApart(op.step)
	score := p.finish([]*stage{p.add(&physical.EndLoop{Columns: op.Sources[1]}, s.Rows, same(s))})
	score.Advice = nil
	physical.Compose(score, !p.options.DisableCombination)
	return score
}

type feedbackOp struct{ *plan.Feedback }

func (p *planner) chooseFeedback(n *plan.Feedback) *relation {
	return &relation{
		op: feedbackOp{n}, columns: plan.SetOf(n.Columns...), name: "the last round",
		rows: max(p.feedbackRows[n.Loop], 1),
	}
}

// build asks for every node. The executor leaves all but one idle in a small round.
func (op feedbackOp) build(p *planner, r *relation, _ request) *stage {
	return p.source(&physical.Feedback{Loop: op.Loop, Columns: op.Columns}, r.rows, p.nodes)
}
