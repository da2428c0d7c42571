package regex

// expr is the set of strings that an expression matches, without its groups and preferences.
type expr struct {
	op   operator
	subs []*expr
	set  *charSet
	// holds is the test of an assertion.
	holds assertion
	// look is the number of a lookaround.
	look     int
	min, max int
	// size is at least the number of its instructions, but no more than tooComplex.
	size int
}

type operator uint8

const (
	opSet operator = iota
	opAssert
	opLook
	opConcat
	opAlternate
	opRepeat
	// opLoosen matches what its operand would without assertions and lookarounds. It stands for
	// a back reference, which can match nothing else.
	opLoosen
)

const (
	unbounded  = -1
	tooComplex = 1 << 18
)

func combine(op operator, subs ...*expr) *expr {
	e := &expr{op: op, subs: subs, size: 1}
	for _, sub := range subs {
		e.size = min(e.size+sub.size+1, tooComplex)
	}
	return e
}

func repeat(sub *expr, least, most int) *expr {
	switch {
	case most == 0:
		return combine(opConcat)
	case least == 1 && most == 1:
		return sub
	}
	size := min((sub.size+1)*max(least, most, 1), tooComplex)
	return &expr{op: opRepeat, subs: []*expr{sub}, min: least, max: most, size: size}
}

// width returns the number of characters in every match, or unbounded if they may differ.
func (e *expr) width() (total int) {
	switch {
	case e.op == opSet:
		return 1
	case e.op == opAlternate, e.op == opLoosen, e.min != e.max:
		return unbounded
	}
	for _, sub := range e.subs {
		width := sub.width()
		if width == unbounded {
			return unbounded
		}
		total += width * max(e.min, 1)
	}
	return total
}

// isAnchored reports whether every match must start where the text does, or backward, end there.
func (e *expr) isAnchored(dir direction) bool {
	switch {
	case e.op == opAssert && dir == forward:
		return e.holds == textStart
	case e.op == opAssert:
		return e.holds == textEnd
	case e.op != opConcat || len(e.subs) == 0:
		return false
	case dir == forward:
		return e.subs[0].isAnchored(dir)
	}
	return e.subs[len(e.subs)-1].isAnchored(dir)
}

// neighbor is what assertions can tell of the character on one side of a position.
type neighbor uint8

const (
	otherCharacter neighbor = iota
	wordCharacter
	newline
	edge
	neighbors
)

// noCharacter is what lies beyond either end of a text.
const noCharacter = -1

// assertion is a test of a position.
type assertion uint8

const (
	textStart assertion = iota
	textEnd
	lineStart
	lineEnd
	wordStart
	wordEnd
	wordBoundary
	noWordBoundary
)

func (a assertion) between(before, after neighbor) bool {
	wordBefore, wordAfter := before == wordCharacter, after == wordCharacter
	switch a {
	case textStart:
		return before == edge
	case textEnd:
		return after == edge
	case lineStart:
		return before == edge || before == newline
	case lineEnd:
		return after == edge || after == newline
	case wordStart:
		return !wordBefore && wordAfter
	case wordEnd:
		return wordBefore && !wordAfter
	}
	return (wordBefore != wordAfter) == (a == wordBoundary)
}
