package physical

import (
	"fmt"

	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(Join), new(Merge)) }

// Join matches co-partitioned inputs piece by piece, through a hash table (R15).
// Its inputs and order are as a Lookup's, but right rows on their own come at the
// end of their piece, in the order that they came in.
type Join struct{ Matches []Match }

// Kind implements Spec.
func (*Join) Kind() string { return "Join" }

func (j *Join) traits(*Stage) Traits { return piecewiseTraits(j.Matches) }

func (*Join) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (j *Join) offers(in *Inputs) plan.ColumnSet { return offeredByMatches(j.Matches, in.Columns) }

func (j *Join) delivers(in *Inputs) Properties { return deliveredByPieces(j.Matches, in.Properties) }

func (j *Join) check(in *checking) error { return in.checkPiecewise(j.Matches, false) }

func (j *Join) describe(d *description) { d.matches(j.Matches) }

func (j *Join) matches() []Match { return j.Matches }

func (j *Join) narrow(in *Inputs, output plan.ColumnSet) []plan.ColumnSet {
	return narrowMatches(j.Matches, in.Columns, output)
}

// Merge is a Join whose inputs are all ascending on the first key within each
// piece, so that it holds only one range of right keys at a time (R16).
type Merge struct {
	Matches []Match
	// CapturesChanges says that the one match is a full join on a key of both inputs.
	CapturesChanges bool
}

// Kind implements Spec.
func (m *Merge) Kind() string {
	if m.CapturesChanges {
		return "Change Capture"
	}
	return "Merge"
}

func (m *Merge) traits(*Stage) Traits { return piecewiseTraits(m.Matches) }

func (*Merge) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (m *Merge) offers(in *Inputs) plan.ColumnSet { return offeredByMatches(m.Matches, in.Columns) }

func (m *Merge) delivers(in *Inputs) Properties { return deliveredByPieces(m.Matches, in.Properties) }

func (m *Merge) check(in *checking) error { return in.checkPiecewise(m.Matches, true) }

func (m *Merge) describe(d *description) { d.matches(m.Matches) }

func (m *Merge) matches() []Match { return m.Matches }

func (m *Merge) narrow(in *Inputs, output plan.ColumnSet) []plan.ColumnSet {
	return narrowMatches(m.Matches, in.Columns, output)
}

func piecewiseTraits(matches []Match) Traits {
	return Traits{Inputs: max(len(matches), 1) + 1, HoldsRows: true, Rowwise: !AnyGivesRightAlone(matches)}
}

func deliveredByPieces(matches []Match, inputs []Properties) Properties {
	p := inputs[0]
	for i := range matches {
		p = p.afterMatch(inputs[i+1], &matches[i])
	}
	return p
}

func (c *checking) checkPiecewise(matches []Match, sorted bool) error {
	if err := c.checkMatches(matches, c.Columns); err != nil {
		return err
	}
	left := c.Properties[0]
	for i, m := range matches {
		right := c.Properties[i+1]
		if !CoPartitioned(left, right, &m) {
			return fmt.Errorf("it needs input %d to be co-partitioned with the primary", i+1)
		}
		if sorted && !Mergeable(left, right, &m) {
			return fmt.Errorf("it needs input %d and the primary to be sorted on the first key", i+1)
		}
		left = left.afterMatch(right, &m)
	}
	return nil
}
