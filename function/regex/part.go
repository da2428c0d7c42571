package regex

// traits say how a part chooses among matches, and whether it must be looked into.
type traits uint8

const (
	greedy traits = 1 << iota
	lazy
	// mixed marks a part that has both greedy and lazy ones in it.
	mixed
	hasGroup
	hasReference

	preference = greedy | lazy
)

// inherited returns the traits that a part has because its pieces have these.
func (t traits) inherited() traits {
	if t&preference == preference {
		t |= mixed
	}
	return t &^ preference
}

// then returns the traits of two things together, of which the first to have a preference decides.
func (t traits) then(later traits) traits {
	if t&preference != 0 {
		return (t | later).inherited() | t&preference
	}
	return (t | later).inherited() | later&preference
}

// part is a node of the tree by which a match is divided among the groups.
type part struct {
	kind partKind
	traits
	expr  *expr
	parts []*part
	// widths has the number of characters in each half of a pair, or unbounded where that can vary.
	widths [2]int
	// group is the number of the group that is captured or referred to.
	group int
	// min and max count the rounds of an iteration or a reference.
	min, max int
	// anyRounds is an iteration without its bounds.
	anyRounds *part
	// ahead and behind match the part from either end.
	ahead, behind *automaton
}

type partKind uint8

const (
	plain partKind = iota
	pair
	choice
	iteration
	capture
	reference
)

// piece is an atom with its quantifier.
type piece struct {
	atom     *part
	min, max int
	prefers  traits
}

func newPair(t traits, left, right *part) *part {
	return &part{
		kind: pair, traits: t, expr: combine(opConcat, left.expr, right.expr), parts: []*part{left, right},
		widths: [2]int{left.expr.width(), right.expr.width()},
	}
}

func newChoice(branches []*part) *part {
	if len(branches) == 1 {
		return branches[0]
	}
	p := &part{kind: choice, traits: greedy, parts: branches}
	exprs := make([]*expr, len(branches))
	for i, b := range branches {
		p.traits, exprs[i] = p.then(b.traits), b.expr
	}
	p.expr = combine(opAlternate, exprs...)
	return p
}

// newBranch joins pieces. As in PostgreSQL, a run of them without groups, references or opposite preferences
// is one part, which takes as much or as little as it can as a whole. So a*(?:ab)?(b*) leaves its
// group nothing of "ab".
func newBranch(pieces []piece) *part {
	run := &part{}
	length := 0
	for _, p := range pieces {
		all := run.traits | p.prefers | p.atom.traits
		if all.inherited() != 0 {
			break
		}
		run.traits, length = all, length+1
	}
	exprs := make([]*expr, length)
	for i, p := range pieces[:length] {
		exprs[i] = repeat(p.atom.expr, p.min, p.max)
	}
	pieces = pieces[length:]
	run.expr = combine(opConcat, exprs...)
	if len(pieces) == 0 {
		return run
	}
	rest := pieces[0].quantified()
	if len(pieces) > 1 {
		after := newBranch(pieces[1:])
		rest = newPair(pieces[0].prefers.then(pieces[0].atom.traits).then(after.traits), rest, after)
	}
	if len(exprs) == 0 {
		return rest
	}
	return newPair(run.then(rest.traits), run, rest)
}

// quantified returns the part that matches a piece.
func (p piece) quantified() *part {
	atom, own := p.atom, p.atom.traits&(preference|mixed)
	t, all := p.prefers.then(atom.traits), repeat(atom.expr, p.min, p.max)
	switch {
	case atom.kind == reference:
		return &part{kind: reference, traits: t, expr: all, group: atom.group, min: p.min, max: p.max}
	case p.min == 1 && p.max == 1 && (p.prefers == 0 || own == 0 || p.prefers == own):
		return atom
	case t&(hasGroup|hasReference) == 0:
		return &part{traits: t, expr: all}
	case p.min > 0 && t&hasReference == 0:
		// Only the last round's groups count, so x{2,5} is x{1,4} and then x.
		earlier := &part{traits: t & preference, expr: repeat(atom.expr, p.min-1, max(p.max-1, unbounded))}
		last := newPair(t, earlier, atom)
		last.expr = all
		return last
	}
	anyRounds := &part{expr: repeat(atom.expr, 0, unbounded)}
	return &part{
		kind: iteration, traits: t, expr: all, parts: []*part{atom}, min: p.min, max: p.max, anyRounds: anyRounds,
	}
}
