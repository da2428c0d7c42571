package regex

import "slices"

// direction is the way in which a text is read.
type direction bool

const (
	forward  direction = false
	backward direction = true
)

// program is a nondeterministic automaton, built by Thompson's construction.
type program struct {
	instructions []instruction
	start        int32
	// takeAll is the loop of a final .* or .*$, from which a match reaches the end of any text, or 0.
	takeAll int32
	// looks has the numbers of the lookarounds that it tests.
	looks []int
	// seesLines and seesWords say which neighbors its assertions tell apart.
	seesLines, seesWords bool
}

// instruction goes on to next if its test, a leaf of an expr, passes. Without a test it goes to both
// next and other.
type instruction struct {
	test        *expr
	next, other int32
}

// accepted is the instruction at which a match ends.
const accepted = 0

func compile(e *expr, dir direction) *program {
	c := compiler{program: &program{instructions: make([]instruction, 1, e.size+1)}, dir: dir}
	c.start = c.emit(e, accepted)
	return c.program
}

type compiler struct {
	*program
	dir   direction
	loose bool
}

func (c compiler) add(i instruction) int32 {
	c.instructions = append(c.instructions, i)
	return int32(len(c.instructions) - 1)
}

// emit adds instructions that match e and go on to next, and returns the first.
func (c compiler) emit(e *expr, next int32) int32 {
	switch e.op {
	case opConcat:
		for i := range e.subs {
			if c.dir == forward {
				i = len(e.subs) - 1 - i
			}
			next = c.emit(e.subs[i], next)
		}
		return next
	case opAlternate:
		first := c.emit(e.subs[0], next)
		for _, sub := range e.subs[1:] {
			first = c.add(instruction{next: c.emit(sub, next), other: first})
		}
		return first
	case opRepeat:
		return c.emitRepeat(e, next)
	case opLoosen:
		c.loose = true
		return c.emit(e.subs[0], next)
	case opAssert, opLook:
		if c.loose {
			return next
		}
		c.noteConstraint(e)
	}
	return c.add(instruction{test: e, next: next})
}

func (c compiler) noteConstraint(e *expr) {
	switch {
	case e.op == opLook:
		if !slices.Contains(c.looks, e.look) {
			c.looks = append(c.looks, e.look)
		}
	case e.holds >= wordStart:
		c.seesWords = true
	case e.holds >= lineStart:
		c.seesLines = true
	}
}

func (c compiler) emitRepeat(e *expr, next int32) int32 {
	sub, required, first := e.subs[0], e.min, next
	if e.max == unbounded {
		loop := c.add(instruction{other: next})
		body := c.emit(sub, loop)
		c.instructions[loop].next, first = body, loop
		if sub.op == opSet && sub.set.hasAll() && c.endsText(next) {
			c.takeAll = loop
		}
		if required > 0 {
			first, required = body, required-1
		}
	}
	for range e.max - e.min {
		first = c.add(instruction{next: c.emit(sub, first), other: next})
	}
	for range required {
		first = c.emit(sub, first)
	}
	return first
}

// endsText reports whether an instruction accepts at the end of the text.
func (c compiler) endsText(at int32) bool {
	i := c.instructions[at]
	return at == accepted || i.test != nil && i.test.op == opAssert && i.test.holds == textEnd && i.next == accepted
}

// neighborOf merges the neighbors that the program cannot tell apart, which saves states.
func (p *program) neighborOf(r rune) neighbor {
	switch {
	case r == noCharacter:
		return edge
	case r == '\n' && p.seesLines:
		return newline
	case p.seesWords && isWord(r):
		return wordCharacter
	}
	return otherCharacter
}
