package regex

import (
	"regexp/syntax"
	"unicode/utf8"
)

// stepsPerByte bounds a search. Go's engine, which remembers where it has been and so
// is slower for each step, takes over from one that runs out.
const stepsPerByte, maxBytes = 16, 1 << 12

// maxBacktrackerSteps bounds the memory of the steps' tables.
const maxBacktrackerSteps = 1000

// backtracker finds the match that Go's engine would, with its groups. It runs through
// ASCII characters of a repeated class in one tight loop.
type backtracker struct {
	steps             []step
	start             uint32
	longest, anchored bool

	choices      []choice
	groups, best []int
}

type step struct {
	syntax.Inst
	// accepts has the ASCII characters of a step that takes one, or that repeats one greedily.
	accepts *[256]bool
}

// choice is a way that is yet to be tried: step, from each position down to low. With a
// negative step it is instead the earlier value of the bound of a group.
type choice struct{ step, at, low int }

func newBacktracker(program *syntax.Prog, bounds int, longest bool) *backtracker {
	b := &backtracker{start: uint32(program.Start), longest: longest, groups: make([]int, bounds), best: make([]int, bounds)}
	b.anchored = program.StartCond()&syntax.EmptyBeginText != 0
	for _, inst := range program.Inst {
		s := step{Inst: inst}
		if inst.Op >= syntax.InstRune {
			s.Op, s.accepts = syntax.InstRune, new([256]bool)
			for c := range rune(utf8.RuneSelf) {
				s.accepts[c] = inst.MatchRune(c)
			}
		}
		b.steps = append(b.steps, s)
	}
	for i, s := range b.steps {
		if body := b.steps[s.Out]; s.Op == syntax.InstAlt && body.Op == syntax.InstRune && int(body.Out) == i {
			b.steps[i].accepts = body.accepts
		}
	}
	return b
}

// find returns the bounds of the first match that starts at from or later, or nil. They are
// valid until the next call. settled is false if it gave up.
func (b *backtracker) find(s string, from int) (match []int, settled bool) {
	budget := stepsPerByte * min(len(s)-from+len(b.steps), maxBytes)
	for start := from; start <= len(s) && (start == 0 || !b.anchored); start++ {
		if start < len(s) && !utf8.RuneStart(s[start]) {
			continue
		}
		for i := range b.groups {
			b.groups[i] = -1
		}
		b.groups[0], b.best[1] = start, -1
		b.choices = append(b.choices[:0], choice{int(b.start), start, start})
		if budget = b.search(s, budget); budget < 0 {
			return nil, false
		}
		if b.best[1] >= 0 {
			return b.best, true
		}
	}
	return nil, true
}

// search tries the choices until none can better the best match, and returns the budget that is left.
func (b *backtracker) search(s string, budget int) int {
	for len(b.choices) > 0 && budget >= 0 {
		last := &b.choices[len(b.choices)-1]
		next, at := last.step, last.at
		if last.at--; next < 0 || at == last.low {
			b.choices = b.choices[:len(b.choices)-1]
		}
		if next < 0 {
			b.groups[^next] = at
			continue
		}
		if at, budget = b.advance(s, uint32(next), at, budget); at > b.best[1] {
			copy(b.best, b.groups)
			if b.best[1] = at; !b.longest || at == len(s) {
				break
			}
		}
	}
	return budget
}

// advance follows the preferred way from a step, and returns where it matches or -1.
func (b *backtracker) advance(s string, next uint32, at, budget int) (end, left int) {
	for ; budget >= 0; budget-- {
		step := &b.steps[next]
		next = step.Out
		switch step.Op {
		case syntax.InstRune:
			if at < len(s) && step.accepts[s[at]] {
				at++
			} else if r, size := utf8.DecodeRuneInString(s[at:]); size > 1 && step.MatchRune(r) {
				at += size
			} else {
				return -1, budget - 1
			}
		case syntax.InstAlt, syntax.InstAltMatch:
			if step.accepts == nil {
				b.choices = append(b.choices, choice{int(step.Arg), at, at})
				continue
			}
			low := at
			for accepts := step.accepts; at < len(s) && accepts[s[at]]; {
				at++
			}
			if budget -= at - low; at < len(s) && s[at] >= utf8.RuneSelf { // which the body must try
				b.choices = append(b.choices, choice{int(step.Arg), at, low})
			} else if next = step.Arg; at > low {
				b.choices = append(b.choices, choice{int(next), at - 1, low})
			}
		case syntax.InstCapture:
			if int(step.Arg) < len(b.groups) {
				b.choices = append(b.choices, choice{step: ^int(step.Arg), at: b.groups[step.Arg]})
				b.groups[step.Arg] = at
			}
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(step.Arg)&^syntax.EmptyOpContext(characterAt(s, at-1), characterAt(s, at)) != 0 {
				return -1, budget - 1
			}
		case syntax.InstMatch:
			return at, budget - 1
		case syntax.InstFail:
			return -1, budget - 1
		}
	}
	return -1, budget
}

func characterAt(s string, at int) rune {
	if at < 0 || at >= len(s) {
		return -1
	}
	return rune(s[at])
}
