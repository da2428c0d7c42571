package eval

import "github.com/tutti-sql/tutti/column"

// attempt is plan.Try. It gives up on the whole batch, because whoever needs the
// value of a row computes it again.
type attempt struct {
	value     branch
	otherwise int
}

func (s *scope) newAttempt(t *term) *attempt {
	return &attempt{value: newBranch(s.terms, s, t.args[0]), otherwise: s.compile(t.args[1])}
}

func (a *attempt) run(values []*column.Vector, n int) (*column.Vector, error) {
	if v, err := a.value.all(values, n); err == nil {
		return v, nil
	}
	return values[a.otherwise], nil
}
