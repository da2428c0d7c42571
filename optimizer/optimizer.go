// Package optimizer turns a logical plan into a score. It rewrites the plan (see package rewrite),
// and then takes four steps, once each. docs/optimizer.md describes them at more length.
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
// Staffing gives the stages their players, on the server or on other hosts. Rows travel
// in pieces that players claim, so the stages are right for any number of players.
package optimizer

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/optimizer/rewrite"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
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
	outputs := p.chooseOutputs(q)
	p.nodes = p.nodesFor(outputs)
	score = p.finish(p.buildOutputs(outputs, q))
	if p.failure != nil {
		return nil, p.failure
	}
	score.Assumptions = q.Assumptions
	p.staff(score)
	physical.Compose(score, !options.DisableCombination)
	return score, physical.Check(score, p.table)
}

// planner is the state of one call of Plan.
type planner struct {
	options Options
	// nodes is the most players that a stage is planned for. Staffing may give it fewer.
	nodes int
	// hosts counts the other hosts that the job is planned for.
	hosts int
	// work is the cost of the relations that have been built.
	work    float64
	columns *plan.Columns
	tables  map[catalog.ID]*catalog.Table
	stats   []*columnStats // by column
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
	// failure is the first that came of asking a source.
	failure error
}

func newPlanner(q *plan.Query, options Options) *planner {
	if len(options.Nodes) == 0 {
		options.Nodes = []string{"node1"}
	}
	p := &planner{
		options:      options,
		nodes:        len(options.Nodes),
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
	if c := options.Cluster; c != nil && (c.Force || p.readsEnoughForHosts(q.Root)) {
		p.planForHosts()
	}
	return p
}

func (p *planner) table(id catalog.ID) *catalog.Table { return p.tables[id] }
