// Package optimizer turns a logical plan into a score, in three steps.
//
// Choosing goes up the plan and gives a tree of relations, each with its estimated
// rows, cost and layout. It settles the order of joins and the kind of each.
//
// Building goes down that tree with a request for how rows should be cut, and comes
// back with stages. It trusts no estimate: wherever the physical.Properties of an
// input fall short of a need, it inserts a partitioner, a collector or a sort.
//
// Finishing numbers the stages, passes join keys to scans and drops needless columns.
//
// A job that could be worth other hosts goes through all three again, for their nodes,
// and each of its stages is then placed.
package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/optimizer/rewrite"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// Plan returns a checked score that makes q's changes and writes its rows to target,
// or exports them if target is nil. It may change q.
func Plan(q *plan.Query, target *catalog.Table, options Options) (score *physical.Score, err error) {
	defer sqlerr.Recover(&err)
	if target != nil {
		writeTo(q, target)
	}
	if err := rewrite.Normalize(q, options.Disabled...); err != nil {
		return nil, err
	}
	p := newPlanner(q, options)
	if score, err = p.score(q); err != nil || options.Cluster == nil {
		return score, err
	}
	return p.distribute(q, score)
}

func (p *planner) score(q *plan.Query) (*physical.Score, error) {
	score := p.finish(p.outputs(q))
	if p.gainsByPieces(score) {
		score = p.inPieces(q)
	}
	if p.failure != nil {
		return nil, p.failure
	}
	if p.hosts > 0 {
		score.Hosts = p.options.Cluster.Hosts
		p.place(score)
	}
	physical.Compose(score, !p.options.DisableCombination)
	if err := physical.Check(score, p.table); err != nil {
		return nil, err
	}
	return score, nil
}

// planner is the state of one call of Plan.
type planner struct {
	options Options
	// hosts counts those of the options' nodes, or is 0 if they are the server's.
	hosts   int
	columns *plan.Columns
	tables  map[catalog.ID]*catalog.Table
	facts   []*facts // by column
	// hasChoice says that better estimates could change the score.
	hasChoice bool
	memo      props.Memo
	chosen    map[plan.Node]*relation
	forks     map[*plan.CTE]*stage
	// rowByRow has the nodes whose side effects must be those of one row at a time.
	rowByRow map[plan.Node]bool
	// feedbackRows is the estimate for one round of each recursion.
	feedbackRows map[int]float64
	// finishes are the functions that finish split aggregates.
	finishes []*function.Scalar
	advice   []physical.Advice
	// failure is the first that came of a foreign table.
	failure error
}

func newPlanner(q *plan.Query, options Options) *planner {
	if len(options.Nodes) == 0 {
		options.Nodes = []string{"node1"}
	}
	p := &planner{
		options:      options,
		columns:      q.Columns,
		tables:       map[catalog.ID]*catalog.Table{},
		chosen:       map[plan.Node]*relation{},
		forks:        map[*plan.CTE]*stage{},
		rowByRow:     findRowByRow(q.Root),
		feedbackRows: map[int]float64{},
	}
	plan.Walk(q.Root, func(node plan.Node) {
		switch node.(type) {
		case *plan.Join, *plan.CTERef:
			p.hasChoice = true
		}
	})
	return p
}

func (p *planner) table(id catalog.ID) *catalog.Table { return p.tables[id] }

// export builds the stages that hand a result to the client.
func (p *planner) export(r *relation, q *plan.Query) *stage {
	s := p.build(r, p.towards(r, q.Order))
	return p.add(&physical.Export{Columns: q.Output}, s.Rows, p.inOrder(s, q.Order, 0))
}

// outputs builds the stages in which a job ends: one for each change, and then its Export.
func (p *planner) outputs(q *plan.Query) []*stage {
	var ends []*stage
	result := q.Root
	if effects, ok := q.Root.(*plan.Effects); ok {
		for i := range effects.Changes {
			ends = append(ends, p.change(&effects.Changes[i]))
		}
		if result = effects.Result; result == nil {
			return ends
		}
	}
	needed := plan.SetOf(slices.Concat(q.Output, physical.OrderColumns(q.Order))...)
	return append(ends, p.export(p.choose(result, goal{needed: needed}), q))
}
