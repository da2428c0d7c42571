package eval

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// step computes one term for n rows, at least one, from its scope's earlier values.
type step interface {
	run(values []*column.Vector, n int) (*column.Vector, error)
}

// scope computes terms for one set of rows. Each term has a slot among the values,
// and is either imported from outside or computed by a step.
type scope struct {
	terms   *terms
	parent  *scope // nil if the outside is the input batch
	slots   map[*term]int
	imports []imported
	steps   []placedStep
	values  []*column.Vector
	// tabled is the term whose table the scope computes, if any.
	tabled *term
}

type imported struct {
	slot, from int
	gathered   *column.Vector
}

type placedStep struct {
	slot int
	step
}

func newScope(terms *terms, parent *scope) *scope {
	return &scope{terms: terms, parent: parent, slots: map[*term]int{}}
}

// has reports whether t is at hand without being computed.
func (s *scope) has(t *term) bool {
	if s == nil {
		return t.op == plan.Ref && t.position >= 0
	}
	_, ok := s.slots[t]
	return ok || s.parent.has(t)
}

// harmless reports whether t may be computed for rows that do not need it.
func (s *scope) harmless(t *term) bool { return !t.guarded || s.has(t) }

// compile arranges for t to be computed for all of the scope's rows, and returns its slot.
func (s *scope) compile(t *term) int {
	if slot, ok := s.slots[t]; ok {
		return slot
	}
	if t.op != plan.Const && s.parent.has(t) {
		from := t.position
		if s.parent != nil {
			from = s.parent.compile(t)
		}
		s.imports = append(s.imports, imported{s.place(t), from, new(column.Vector)})
	} else {
		step := s.newStep(t)
		s.steps = append(s.steps, placedStep{s.place(t), step})
	}
	return s.slots[t]
}

func (s *scope) place(t *term) int {
	s.slots[t] = len(s.values)
	s.values = append(s.values, nil)
	return s.slots[t]
}

func (s *scope) newStep(t *term) step {
	// A table that sees nulls is of no use for a batch that has some, though those of its parts are.
	if t.source != nil && t.laborious && (s.tabled == nil || s.tabled.seesNulls && !t.seesNulls) {
		return s.newTable(t)
	}
	switch t.op {
	case plan.Const:
		return &constant{term: t}
	case plan.Call:
		return s.newCall(t.function, t.typ, t.args)
	case plan.And, plan.Or:
		return s.newConnective(t)
	case plan.Not:
		return s.newCall(&negation, t.typ, t.args)
	case plan.IsNull:
		return &isNull{arg: s.compile(t.args[0])}
	case plan.NotDistinct:
		return s.newNotDistinct(t)
	case plan.In:
		return s.newIn(t)
	case plan.Case:
		return s.newCase(t)
	case plan.Coalesce:
		return s.newCoalesce(t)
	case plan.Try:
		return s.newAttempt(t)
	case plan.Ref:
		return failure{sqlerr.New(sqlerr.InternalError, "an expression reads a column that its input lacks")}
	}
	return failure{sqlerr.New(sqlerr.InternalError, "an expression still holds a subquery or a parameter")}
}

// runAll computes the values for all n rows of the outside.
func (s *scope) runAll(outside []*column.Vector, n int) error {
	for _, in := range s.imports {
		s.values[in.slot] = outside[in.from]
	}
	return s.runSteps(n)
}

// runSome computes the values for some rows of the outside.
func (s *scope) runSome(outside []*column.Vector, rows []int32) error {
	for _, in := range s.imports {
		in.gathered.Gather(outside[in.from], rows)
		s.values[in.slot] = in.gathered
	}
	return s.runSteps(len(rows))
}

func (s *scope) runSteps(n int) (err error) {
	for _, step := range s.steps {
		if s.values[step.slot], err = step.run(s.values, n); err != nil {
			return err
		}
	}
	return nil
}

// branch is a term that is computed for chosen rows only.
type branch struct {
	scope *scope
	slot  int
	// cheap says that computing it for other rows too is harmless and quick.
	cheap    bool
	volatile bool
}

func newBranch(terms *terms, parent *scope, t *term) branch {
	s := newScope(terms, parent)
	return branch{scope: s, slot: s.compile(t), cheap: !t.guarded && !t.costly, volatile: t.volatile}
}

// branches returns a branch for each term. The first is needed for every row, so
// it is computed in s, where others can share it.
func (s *scope) branches(terms []*term) []branch {
	s.compile(terms[0])
	branches := make([]branch, len(terms))
	for i, t := range terms {
		branches[i] = newBranch(s.terms, s, t)
	}
	return branches
}

// all computes the branch for all n rows of the outside.
func (b branch) all(outside []*column.Vector, n int) (*column.Vector, error) {
	err := b.scope.runAll(outside, n)
	return b.scope.values[b.slot], err
}

// some computes the branch for ascending rows, at least one, among the n of the outside.
func (b branch) some(outside []*column.Vector, n int, rows []int32) (*column.Vector, error) {
	if len(rows) == n {
		return b.all(outside, n)
	}
	err := b.scope.runSome(outside, rows)
	return b.scope.values[b.slot], err
}

type constant struct {
	term *term
	out  column.Vector
}

func (c *constant) run(_ []*column.Vector, n int) (*column.Vector, error) {
	return c.term.view(&c.out, n), nil
}

// alias is the value of another slot.
type alias int

func (a alias) run(values []*column.Vector, _ int) (*column.Vector, error) { return values[a], nil }

// failure stands for an expression that cannot be compiled.
type failure struct{ err error }

func (f failure) run([]*column.Vector, int) (*column.Vector, error) { return nil, f.err }
