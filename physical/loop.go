package physical

import (
	"errors"
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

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

// Feedback gives the rows that the nearest Loop of that ID around it gave last.
type Feedback struct {
	Loop    int
	Columns []plan.ColumnID
}

// EndLoop hands a round's rows to its Loop. Columns may repeat.
type EndLoop struct{ Columns []plan.ColumnID }

// Kind implements Spec.
func (*Loop) Kind() string { return "Start Loop" }

// Kind implements Spec.
func (*Feedback) Kind() string { return "Feedback" }

// Kind implements Spec.
func (*EndLoop) Kind() string { return "End Loop" }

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
		return slices.ContainsFunc(spec.Round.Stages, func(s *Stage) bool { return readsFeedback(s, append(own, spec.ID)) })
	}
	return false
}

func (c *checker) checkLoop(s *Stage, loop *Loop) error {
	if err := Check(loop.Round, c.tables); err != nil {
		return err
	}
	end, ok := loop.Round.Stages[len(loop.Round.Stages)-1].Spec.(*EndLoop)
	return errors.Join(
		need(s.Sequential(), "to be sequential"),
		need(ok && len(end.Columns) == len(loop.Columns) && len(loop.Seed) == len(loop.Columns), "a seed and a round that give its columns"))
}
