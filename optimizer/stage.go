package optimizer

import (
	"fmt"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// stage is a physical.Stage under construction. Its links lack their From, and it
// lacks its Output, until the score is finished.
type stage struct {
	physical.Stage
	id       physical.StageID
	inputs   []*stage
	arriving physical.Inputs
	// offers is all the columns that the stage could give.
	offers     plan.ColumnSet
	properties physical.Properties
	// natural says that the order of the pieces means something to a user: that of
	// a table, a file or a series.
	natural bool
	// scan is set if the stage is one.
	scan *scanOp
	// joins has an entry for each of the stage's matches.
	joins []builtJoin
	// reading is the condition under which the stage wants the rows of a fork.
	reading   *plan.Expr
	decisions []physical.Decision
}

// request is how a consumer would like its input. A relation meets it if it can do
// so at no cost.
type request struct {
	// players is the least number of players, or the exact one if there is a cut.
	players int
	// ranges or buckets is how to cut the scans behind the relation's layout.
	ranges  physical.RangeMap
	buckets int
	// grouped are the keys of a later grouping, with values enough to partition by.
	grouped []plan.ColumnID
	// order is the order that the rows will be put in.
	order []plan.SortKey
	// natural says that a user will see the rows in the order that they come.
	natural bool
}

func (r request) cut() bool { return r.ranges.Pieces > 0 || r.buckets > 0 }

func (p *planner) build(r *relation, want request) *stage {
	if r.layout.table == nil {
		want.ranges, want.buckets = physical.RangeMap{}, 0
	}
	before := p.work
	s := r.op.build(p, r, want)
	// The inputs that were built have charged their own stages.
	s.Work += r.cost - (p.work - before)
	p.work = before + r.cost
	return s
}

// buildApart is build for a relation whose cost is not part of its reader's.
func (p *planner) buildApart(r *relation) *stage {
	defer func(work float64) { p.work = work }(p.work)
	return p.build(r, request{})
}

// feed is a stage's rows on their way to a consumer that has so many players.
type feed struct {
	from    *stage
	link    physical.Link
	players int
}

func (f feed) properties() physical.Properties { return f.from.properties.Across(f.link) }

// source returns a stage without inputs.
func (p *planner) source(spec physical.Spec, rows float64, players int) *stage {
	s := &stage{Stage: physical.Stage{Partitions: players}, natural: true}
	return p.replace(s, spec, rows)
}

// add returns a stage that reads the feeds.
func (p *planner) add(spec physical.Spec, rows float64, feeds ...feed) *stage {
	s := &stage{Stage: physical.Stage{Partitions: feeds[0].players}}
	s.natural = feeds[0].from.natural && feeds[0].link.Method == physical.Same
	for _, f := range feeds {
		s.attach(f)
	}
	return p.replace(s, spec, rows)
}

func (s *stage) attach(f feed) {
	s.inputs = append(s.inputs, f.from)
	s.Inputs = append(s.Inputs, f.link)
}

// replace changes what a stage does, before any other reads it.
func (p *planner) replace(s *stage, spec physical.Spec, rows float64) *stage {
	s.Spec, s.Rows = spec, rows
	p.derive(s)
	return s
}

func (p *planner) derive(s *stage) {
	in := &s.arriving
	*in = physical.Inputs{Stage: &s.Stage, Columns: in.Columns[:0], Properties: in.Properties[:0], Tables: p.table}
	for i, input := range s.inputs {
		in.Columns = append(in.Columns, input.offers)
		in.Properties = append(in.Properties, input.properties.Across(s.Inputs[i]))
	}
	s.offers, s.properties = in.Offers(), in.Delivers()
}

// decide records a choice that concerns the stage.
func (s *stage) decide(subject string, rule int, format string, args ...any) {
	s.decisions = append(s.decisions,
		physical.Decision{Subject: subject, Rule: rule, Reason: fmt.Sprintf(format, args...)})
}

// noteOp records a decision and leaves the rows as they are.
type noteOp struct{ decision physical.Decision }

func (op noteOp) build(p *planner, r *relation, want request) *stage {
	s := p.build(r.inputs[0], want)
	s.decisions = append(s.decisions, op.decision)
	return s
}
