package physical

import (
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

func init() { register(new(Loop), new(Feedback), new(EndLoop)) }

// Loop gives its input's rows, and then runs Round on the rows that it gave last,
// until there are none. It is sequential, but Round need not be. Columns[i] is Seed[i]
// of its input.
type Loop struct {
	ID            int
	Seed, Columns []plan.ColumnID
	// Distinct drops each row that has been given before.
	Distinct bool
	// Round ends in an EndLoop.
	Round *Score
}

// Kind implements Spec.
func (*Loop) Kind() string { return "Start Loop" }

func (*Loop) traits(*Stage) Traits {
	return Traits{Inputs: 1, Sequential: true, HoldsRows: true, ServerOnly: true}
}

func (l *Loop) reads() plan.ColumnSet { return plan.SetOf(l.Seed...) }

func (l *Loop) offers(*Inputs) plan.ColumnSet { return plan.SetOf(l.Columns...) }

func (*Loop) delivers(*Inputs) Properties { return Properties{} }

func (l *Loop) check(in *checking) error {
	if err := Check(l.Round, in.Tables); err != nil {
		return err
	}
	end, ok := l.Round.Stages[len(l.Round.Stages)-1].Spec.(*EndLoop)
	return need(ok && len(end.Columns) == len(l.Columns) && len(l.Seed) == len(l.Columns),
		"a seed and a round that give its columns")
}

func (l *Loop) describe(d *description) {
	d.add("seed=%s", d.names(l.Seed))
	d.addIf(l.Distinct, "distinct")
}

// Feedback gives the rows that the nearest Loop of that ID around it gave last.
type Feedback struct {
	Loop    int
	Columns []plan.ColumnID
}

// Kind implements Spec.
func (*Feedback) Kind() string { return "Feedback" }

func (*Feedback) traits(*Stage) Traits { return Traits{ServerOnly: true} }

func (*Feedback) reads() plan.ColumnSet { return plan.ColumnSet{} }

func (f *Feedback) offers(*Inputs) plan.ColumnSet { return plan.SetOf(f.Columns...) }

func (*Feedback) delivers(*Inputs) Properties { return Properties{} }

func (*Feedback) check(*checking) error { return nil }

func (*Feedback) describe(*description) {}

// EndLoop hands a round's rows to its Loop. Columns may repeat.
type EndLoop struct{ Columns []plan.ColumnID }

// Kind implements Spec.
func (*EndLoop) Kind() string { return "End Loop" }

func (*EndLoop) traits(*Stage) Traits {
	return Traits{Inputs: 1, Feeds: NoLink, Rowwise: true, ServerOnly: true}
}

func (e *EndLoop) reads() plan.ColumnSet { return plan.SetOf(e.Columns...) }

func (*EndLoop) offers(in *Inputs) plan.ColumnSet { return in.Columns[0] }

func (*EndLoop) delivers(in *Inputs) Properties { return in.Properties[0] }

func (*EndLoop) check(in *checking) error { return in.checkLast() }

func (e *EndLoop) describe(d *description) { d.add("next=%s", d.names(e.Columns)) }

// Varies reports whether a stage's rows may differ from one round of a loop to the next.
func (s *Score) Varies(id StageID) bool {
	for other, stage := range s.Stages {
		if readsFeedback(stage, nil) && Awaits(func(id StageID) *Stage { return s.Stages[id] }, id, StageID(other)) {
			return true
		}
	}
	return false
}

// readsFeedback reports whether a stage reads the rounds of a loop other than the given ones.
func readsFeedback(s *Stage, own []int) bool {
	switch spec := s.Spec.(type) {
	case *Feedback:
		return !slices.Contains(own, spec.Loop)
	case *Loop:
		return slices.ContainsFunc(spec.Round.Stages, func(s *Stage) bool {
			return readsFeedback(s, append(own, spec.ID))
		})
	}
	return false
}
