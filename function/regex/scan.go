package regex

import (
	"iter"
	"unicode/utf8"
)

// subject is the text that is being searched. Positions in it count bytes, and are between characters.
type subject struct {
	text string
	// holds has, for each lookaround, the positions at which it holds.
	holds []positions
}

// characterAt returns the character that is next from a position, and the step over it.
func (s *subject) characterAt(at int, dir direction) (r rune, step int) {
	switch {
	case dir == forward && at < len(s.text):
		return utf8.DecodeRuneInString(s.text[at:])
	case dir == backward && at > 0:
		r, size := utf8.DecodeLastRuneInString(s.text[:at])
		return r, -size
	}
	return noCharacter, 1
}

// after returns the position that follows another, which may be past the end.
func (s *subject) after(at int) int {
	_, step := s.characterAt(at, forward)
	return at + step
}

// before returns the position so many characters earlier.
func (s *subject) before(at, characters int) int {
	for characters > 0 {
		at--
		if utf8.RuneStart(s.text[at]) {
			characters--
		}
	}
	return at
}

// begin returns the row from which an automaton reads on from a position.
func (s *subject) begin(a *automaton, at int) cell {
	last, _ := s.characterAt(at, !a.dir)
	return a.startRow(last)
}

// advance returns the transition from a row at a position, and the step to the next position.
func (s *subject) advance(a *automaton, row cell, at int) (next cell, step int) {
	var looks uint64
	for _, look := range a.looks {
		if s.holds[look].has(at) {
			looks |= 1 << look
		}
	}
	if looks != 0 {
		row = a.variant(row, looks)
	}
	r, step := s.characterAt(at, a.dir)
	if uint32(r) < utf8.RuneSelf && a.table[row+cell(r)] != unknown {
		return a.table[row+cell(r)], step
	}
	return a.follow(row, r), step
}

// ends yields each position up to limit at which a match that starts at from ends, nearest first.
// No other automaton may run meanwhile.
func (s *subject) ends(a *automaton, from, limit int) iter.Seq[int] {
	return func(yield func(int) bool) {
		offset, stride := 0, 1
		if a.dir == backward {
			offset, stride = -1, -1
		}
		for row, at := s.begin(a, from), from; row != dead; a.pool.work++ {
			next, step := unknown, stride
			if i := at + offset; uint(i) < uint(len(s.text)) && s.text[i] < utf8.RuneSelf && len(a.looks) == 0 {
				next = a.table[row+cell(s.text[i])]
			}
			if next == unknown {
				next, step = s.advance(a, row, at)
			}
			if next&accepts != 0 && !yield(at) || at == limit {
				return
			}
			row, at = next&^cellFlags, at+step
		}
	}
}

// mark makes a set of the ends, as distances from the lesser of from and limit.
func (s *subject) mark(set *positions, a *automaton, from, limit int) {
	base := min(from, limit)
	set.reset(max(from, limit) - base)
	for at := range s.ends(a, from, limit) {
		set.add(at - base)
	}
}

// end returns the last of the ends of a forward automaton, or else the first, or -1. If the automaton
// floats, no match that is under way at that end started before earliest.
func (s *subject) end(a *automaton, from, limit int, first bool) (end, earliest int) {
	row, at, text := a.starts[otherCharacter], from, s.text
	if from == 0 {
		row = a.starts[edge]
	}
	if row == dead || from > 0 && (a.seesLines || a.seesWords) {
		row = s.begin(a, from)
	}
	end, earliest = -1, from
	for direct := len(a.looks) == 0; row != dead; {
		next, step := unknown, 1
		switch {
		case !direct:
		case at >= len(text):
			next = a.table[row+endColumn]
		case text[at] < utf8.RuneSelf:
			next = a.table[row+cell(text[at])]
		}
		if next == unknown {
			next, step = s.advance(a, row, at)
		}
		if next&accepts != 0 {
			end = at
			if first {
				break
			}
		}
		if at == limit {
			break
		}
		if next&takesAll != 0 && !first && limit == len(text) {
			end = limit
			break
		}
		at += step
		if next&^cellFlags == row && direct {
			run := runLength(text[at:limit], (*[utf8.RuneSelf]cell)(a.table[row:]), next)
			at += run
			if run > 0 && next&accepts != 0 {
				end = at - 1
			}
		}
		row = next &^ cellFlags
		if next&idles != 0 {
			earliest = at
		}
	}
	a.pool.work += at - from + 1
	return end, earliest
}

// runLength counts the first bytes that take one transition. Here no look-up waits for the one before.
func runLength(text string, row *[utf8.RuneSelf]cell, same cell) int {
	for i := range len(text) {
		if c := text[i]; c >= utf8.RuneSelf || row[c] != same {
			return i
		}
	}
	return len(text)
}
