package physical

import (
	"errors"

	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(LookupCreate), new(Lookup)) }

// LookupCreate gathers a Lookup's reference and indexes it. It feeds an Entire link.
type LookupCreate struct{}

// Kind implements Spec.
func (*LookupCreate) Kind() string { return "Lookup" }

func (*LookupCreate) traits(*Stage) Traits {
	return Traits{Inputs: 1, HoldsRows: true, Order: IgnoresOrder}
}

func (*LookupCreate) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (*LookupCreate) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*LookupCreate) delivers(in *Inputs) Properties { return in.Properties[0] }

func (*LookupCreate) check(*checking) error { return nil }

func (*LookupCreate) describe(*description) {}

// Lookup matches its primary input with references that are each held whole (R12).
// Matches[i] is for Inputs[i+1], and the last one's Output is the stage's.
//
// Left rows keep their order. A kind that gives right rows on their own gives them
// at the end, as one more piece, and may be only the last of the matches.
type Lookup struct{ Matches []Match }

// Kind implements Spec.
func (*Lookup) Kind() string { return "Lookup" }

func (l *Lookup) traits(*Stage) Traits {
	return Traits{Inputs: max(len(l.Matches), 1) + 1, Rowwise: !AnyGivesRightAlone(l.Matches), Order: PassesOrder}
}

func (*Lookup) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (l *Lookup) offers(in *Inputs) plan.ColumnSet { return offeredByMatches(l.Matches, in.Columns) }

func (l *Lookup) delivers(in *Inputs) Properties {
	p := in.Properties[0]
	for i := range l.Matches {
		p = p.afterMatch(in.Properties[i+1].unordered(), &l.Matches[i])
	}
	return p
}

func (l *Lookup) check(in *checking) error {
	return errors.Join(
		in.checkMatches(l.Matches, in.Columns),
		need(!AnyGivesRightAlone(l.Matches[:len(l.Matches)-1]), "a match that gives right rows alone to be its last"))
}

func (l *Lookup) describe(d *description) { d.matches(l.Matches) }

func (l *Lookup) matches() []Match { return l.Matches }

func (l *Lookup) narrow(in *Inputs, output plan.ColumnSet) []plan.ColumnSet {
	return narrowMatches(l.Matches, in.Columns, output)
}
