// Package regex matches PostgreSQL's advanced regular expressions.
//
// The parser makes two trees. An expr says which strings match, and becomes automata that are built as
// they run. A part says how a match is divided among the groups. Lookarounds are worked out for every
// position of a subject in one pass each, so that only back references ever need a search by trial.
package regex

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// A search with back references may take so many steps, and so many more for each byte of its subject.
const baseWork, workPerByte = 2_000_000_000, 1000

var errExhausted = sqlerr.New(sqlerr.ProgramLimitExceeded,
	"regular expression with back references takes too many steps").
	WithHint("Narrow what its groups can match, or anchor it.")

// Regexp is a compiled expression, for one goroutine.
type Regexp struct {
	root  *part
	looks []lookaround
	// atStart and atEnd say that a match can only be at that end of a subject.
	atStart, atEnd bool
	width          int
	// search finds where the first match to end does. searchBack finds where all matches start.
	search, searchBack automaton

	dissector
	// wasted is the work spent on positions of this subject where no match starts. Once that is much,
	// starts has those where one does.
	wasted int
	starts positions
	// reached has the ends that exploring has found.
	reached []int
}

// lookaround is a lookahead or lookbehind constraint.
type lookaround struct {
	// automaton floats, and reads towards the position that is tested.
	automaton
	negated bool
}

func newRegexp(pattern, flags string) (*Regexp, error) {
	p := parser{rest: pattern}
	root, err := p.parse(flags)
	if err != nil {
		return nil, err
	}
	re := &Regexp{root: root, looks: p.looks}
	re.atStart, re.atEnd = root.expr.isAnchored(forward), root.expr.isAnchored(backward)
	re.width = root.expr.width()
	re.search = automaton{expr: root.expr, floating: !re.atStart, pool: &re.pool}
	re.searchBack = automaton{expr: root.expr, dir: backward, floating: true, pool: &re.pool}
	re.ignoreCase = p.ignoreCase
	re.bounds, re.holds = make([]int, 2*len(p.groups)+2), make([]positions, len(p.looks))
	for i := range re.looks {
		re.looks[i].pool = &re.pool
	}
	return re, nil
}

// heldBytes estimates the expression's memory.
func (re *Regexp) heldBytes() int {
	const exprBytes = 64
	return re.pool.bytes + exprBytes*re.root.expr.size + 4*cap(re.candidates) + 8*cap(re.reached) +
		len(re.text)/8*(len(re.holds)+1)
}

func (re *Regexp) hasReferences() bool { return re.root.traits&hasReference != 0 }

// turnTo makes s the subject.
func (re *Regexp) turnTo(s string) {
	re.text, re.wasted, re.starts = s, 0, re.starts[:0]
	re.pool.work, re.maxWork = 0, math.MaxInt
	if re.hasReferences() {
		re.maxWork = baseWork + workPerByte*len(s)
	}
	for i := range re.looks { // inner ones come first
		look, from, limit := &re.looks[i], 0, len(s)
		if look.dir == backward {
			from, limit = limit, from
		}
		re.mark(&re.holds[i], &look.automaton, from, limit)
		if look.negated {
			for w := range re.holds[i] {
				re.holds[i][w] ^= math.MaxUint64
			}
		}
	}
}

// Match reports whether s holds a match.
func (re *Regexp) Match(s string) (bool, error) {
	if re.hasReferences() {
		match, err := re.Find(s)
		return match != nil, err
	}
	re.turnTo(s)
	end, _ := re.end(&re.search, 0, len(s), true)
	return end >= 0, nil
}

// Find returns the bounds of the first match and then those of its groups, or nil. A group that takes
// no part has -1. The result is valid until the next call.
func (re *Regexp) Find(s string) (match []int, err error) {
	re.turnTo(s)
	return re.find(0)
}

// Each visits the matches that start at from or later and do not overlap, for as long as visit returns true.
func (re *Regexp) Each(s string, from int, visit func(match []int) bool) error {
	for re.turnTo(s); from <= len(s); {
		match, err := re.find(from)
		if match == nil || !visit(match) {
			return err
		}
		from = match[1]
		if match[0] == match[1] {
			from = re.after(from)
		}
	}
	return nil
}

func (re *Regexp) find(from int) ([]int, error) {
	for i := range re.bounds {
		re.bounds[i] = -1
	}
	found := re.atStart && from == 0 && re.matchAt(0) || !re.atStart && re.matchFrom(from)
	switch {
	case re.isExhausted(): // a better match may have been passed over
		return nil, errExhausted
	case found:
		return re.bounds, nil
	}
	return nil, nil
}

// matchFrom finds the leftmost match. It starts no later than the first one to end does.
func (re *Regexp) matchFrom(start int) bool {
	for {
		var firstEnd int
		firstEnd, start = re.end(&re.search, start, len(re.text), true)
		if firstEnd < 0 {
			return false
		}
		if re.width != unbounded {
			return re.take(re.before(firstEnd, re.width), firstEnd)
		}
		for ; start <= firstEnd && !re.isExhausted(); start = re.after(start) {
			if !re.mayStartAt(start) {
				continue
			}
			spent := re.pool.work
			if re.matchAt(start) {
				return true
			}
			re.wasted += re.pool.work - spent
		}
		// Only back references lead here. PostgreSQL does not search again from the very end either.
		if start >= len(re.text) || re.isExhausted() {
			return false
		}
	}
}

// mayStartAt keeps failed attempts from taking quadratic time.
func (re *Regexp) mayStartAt(at int) bool {
	if len(re.starts) == 0 {
		if re.wasted <= 2*len(re.text) {
			return true
		}
		re.mark(&re.starts, &re.searchBack, len(re.text), 0)
	}
	return re.starts.has(at)
}

// matchAt sets the bounds, if a match starts at a position.
func (re *Regexp) matchAt(start int) bool {
	limit := len(re.text)
	switch {
	case re.hasReferences():
		return re.matchReferencesAt(start)
	case re.atEnd && re.guess(re.root, start, limit):
		re.bounds[0], re.bounds[1] = start, limit
		return true
	}
	end := re.preferredEnd(re.root, start, limit)
	return end >= 0 && re.take(start, end)
}

// matchReferencesAt is matchAt with back references. The best end that the automaton allows is often right,
// so it explores only once that has failed in this subject.
func (re *Regexp) matchReferencesAt(start int) bool {
	if re.wasted == 0 {
		if end := re.preferredEnd(re.root, start, len(re.text)); end < 0 || re.take(start, end) {
			return end >= 0
		}
	}
	re.reached = re.reached[:0]
	re.explore(re.root, start, func(end int) {
		re.reached = append(re.reached, end)
		if len(re.reached) > 2*len(re.text) {
			re.sortReached()
		}
	})
	re.sortReached()
	return slices.ContainsFunc(re.reached, func(end int) bool { return !re.isExhausted() && re.take(start, end) })
}

// sortReached puts the ends in the order that the expression prefers, once each.
func (re *Regexp) sortReached() {
	slices.Sort(re.reached)
	re.reached = slices.Compact(re.reached)
	if re.root.traits&lazy == 0 {
		slices.Reverse(re.reached)
	}
}

// take sets the bounds from a range that the root spans. It fails only over a back reference.
func (re *Regexp) take(start, end int) bool {
	re.bounds[0], re.bounds[1] = start, end
	return re.dissect(re.root, start, end)
}
