package optimizer

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

// step is the join of two subsets, before its sides or its method are chosen. An
// attached input is always the second.
type step struct {
	sides [2]*subset
	kind  plan.JoinKind
	keys  []stepKey
	// conditions belong to the join. Those after it are tested on its result.
	conditions, after []*predicate
	// pairs is the number of pairs that agree on the keys, matched the rows that the
	// join gives, and rows those that are left of them.
	pairs, matched, rows float64
}

type stepKey struct {
	classes [2]*class
	// from is the condition that the key stands for, unless it is a shared class.
	from       *predicate
	nullsMatch bool
	// values is the number that the key's values are drawn from.
	values float64
}

// kept returns the share of one side's rows whose key is among the other's.
func (st *step) kept(key *stepKey, side int) float64 {
	other := 1 - side
	return min(st.sides[other].distinct[key.classes[other].index]/key.values, 1)
}

// connect sets s.step to the join of a and b. It reports false if they may not be
// joined, or if nothing relates them and cross is not set.
func (s *joinSearch) connect(a, b *subset, cross bool) bool {
	if a.attached != nil {
		a, b = b, a
	}
	if a.attached != nil || b.attached != nil && !a.inputs.has(b.attached.needs) ||
		!cross && a.neighbours&b.inputs == 0 {
		return false
	}
	st := &s.step
	*st = step{sides: [2]*subset{a, b}, keys: st.keys[:0], conditions: st.conditions[:0], after: st.after[:0]}
	if b.attached != nil {
		st.kind = b.attached.attached.Kind
		for _, pr := range b.attached.conditions {
			st.addCondition(pr)
		}
	}
	for _, c := range s.shared {
		if c.inputs&a.inputs != 0 && c.inputs&b.inputs != 0 {
			st.addKey(c, c, nil)
		}
	}
	for _, pr := range s.predicates {
		switch {
		case !(a.inputs | b.inputs).has(pr.inputs), a.inputs.has(pr.inputs):
		case b.attached != nil:
			st.after = append(st.after, pr)
		case !b.inputs.has(pr.inputs):
			st.addCondition(pr)
		}
	}
	if !cross && b.attached == nil && len(st.keys)+len(st.conditions) == 0 {
		return false
	}
	if len(st.keys) > 1 {
		st.dropComputedKeys()
	}
	s.estimate()
	return true
}

func (st *step) addCondition(pr *predicate) {
	if pr.sides[0] != nil {
		for first := range 2 {
			if st.sides[0].inputs.has(pr.sideInputs[first]) && st.sides[1].inputs.has(pr.sideInputs[1-first]) {
				st.addKey(pr.sides[first], pr.sides[1-first], pr)
				return
			}
		}
	}
	st.conditions = append(st.conditions, pr)
}

// addKey adds a key. The side with fewer values is taken to have only values that
// the other could have, and conditions to have chosen among them at random.
func (st *step) addKey(a, b *class, from *predicate) {
	values := max(min(a.domain, b.domain), 1)
	for side, c := range [2]*class{a, b} {
		values = max(values, st.sides[side].distinct[c.index], c.spreadIn(st.sides[side].inputs))
	}
	st.keys = append(st.keys, stepKey{[2]*class{a, b}, from, from != nil && from.expr.Op == plan.NotDistinct, values})
}

// computed reports whether a side of the key is an expression.
func (key stepKey) computed() bool {
	return key.classes[0].members[0].expr.Op != plan.Ref || key.classes[1].members[0].expr.Op != plan.Ref
}

// dropComputedKeys tests computed keys as conditions if a plain key leaves each
// row only a few others to try. They are then computed for those pairs alone.
func (st *step) dropComputedKeys() {
	fewer := min(st.sides[0].rows, st.sides[1].rows)
	if !slices.ContainsFunc(st.keys, func(key stepKey) bool {
		return !key.computed() && fewer <= fewPairs*key.values
	}) {
		return
	}
	st.keys = slices.DeleteFunc(st.keys, func(key stepKey) bool {
		if key.computed() {
			st.conditions = append(st.conditions, key.from)
		}
		return key.computed()
	})
}

func (s *joinSearch) estimate() {
	st := &s.step
	left, right := st.sides[0].rows, st.sides[1].rows
	st.pairs = left * right / s.keyValues()
	matches := st.pairs
	for _, pr := range st.conditions {
		share := pr.share
		if len(st.keys) > 0 {
			// Rows that have a key in common are more alike than any two.
			share = max(share, guessEqual)
		}
		matches *= share
	}
	found := min(matches/left, 1) // the share of left rows that have a match
	for i := range st.keys {
		found = min(found, st.kept(&st.keys[i], 0))
	}
	switch st.kind {
	case plan.InnerJoin:
		st.matched = matches
	case plan.LeftJoin:
		st.matched = matches + left*(1-found)
	case plan.FullJoin:
		st.matched = max(matches+left*(1-found), right)
	case plan.SemiJoin:
		st.matched = left * found
	case plan.AntiJoin:
		st.matched = left * max(1-found, guessRange)
	default:
		st.matched = left
	}
	st.matched = min(max(st.matched, 1), math.MaxFloat32)
	st.rows = st.matched
	for _, pr := range st.after {
		st.rows = max(st.rows*pr.share, 1)
	}
}

// keyValues returns the number that all the keys together are drawn from.
func (s *joinSearch) keyValues() float64 {
	st := &s.step
	product, most := 1.0, 1.0
	for _, key := range st.keys {
		product, most = min(product*key.values, math.MaxFloat32), max(most, key.values)
	}
	a, b := st.sides[0], st.sides[1]
	if b.attached != nil {
		return min(product, max(most, a.rows, b.rows))
	}
	values := product
	for _, c := range s.composites {
		if c.inputs&a.inputs == 0 || c.inputs&b.inputs == 0 {
			continue
		}
		part := 1.0
		for _, key := range st.keys {
			if slices.Contains(c.classes, key.classes[0]) {
				part *= key.values
			}
		}
		values = min(values, max(most, product*min(c.domain/part, 1)))
	}
	return values
}

// union returns the subset that s.step gives, without plans.
func (s *joinSearch) union() *subset {
	st := &s.step
	a, b := st.sides[0], st.sides[1]
	set := &subset{
		inputs: a.inputs | b.inputs, neighbours: a.neighbours | b.neighbours,
		rows: st.rows, width: a.width, bytes: a.bytes, distinct: make([]float64, len(s.classes)),
	}
	if st.kind != plan.SemiJoin && st.kind != plan.AntiJoin {
		set.width, set.bytes = a.width+b.width, a.bytes+b.bytes
	}
	for side, from := range st.sides {
		// However many rows the join gives, they come from no more than those that matched.
		survivors := min(from.rows, st.rows)
		for i := range st.keys {
			if st.kind == plan.InnerJoin {
				survivors = min(survivors, from.rows*st.kept(&st.keys[i], side))
			}
		}
		for i, c := range s.classes {
			if from.distinct[i] == 0 || set.inputs.has(c.users) {
				continue
			}
			if d := thinned(from.distinct[i], from.rows, survivors); set.distinct[i] == 0 || d < set.distinct[i] {
				set.distinct[i] = d
			}
		}
	}
	return set
}
