package regex

import (
	"slices"
	"unicode/utf8"
)

// dissector divides a match among the groups by PostgreSQL's rules. The whole match is settled first, and
// then each part, from left to right, takes the longest or shortest text that lets the rest match.
//
// Automata say which divisions are possible, so nothing is ever tried in vain, unless there are back
// references. An automaton takes one for any text that its group could match, and only dissection compares the two.
type dissector struct {
	subject
	pool       statePool
	ignoreCase bool
	// bounds has the start and end of the match and of each group, or -1.
	bounds []int
	// maxWork is where a search with back references gives up.
	maxWork int
	// candidates is a stack of the positions that are yet to be tried.
	candidates []int32
	possible   positions
}

func (d *dissector) isExhausted() bool { return d.pool.work > d.maxWork }

func (d *dissector) ahead(p *part) *automaton {
	if p.ahead == nil {
		p.ahead = &automaton{expr: p.expr, pool: &d.pool}
	}
	return p.ahead
}

func (d *dissector) behind(p *part) *automaton {
	if p.behind == nil {
		p.behind = &automaton{expr: p.expr, dir: backward, pool: &d.pool}
	}
	return p.behind
}

// preferredEnd returns where a part would like best to end, or -1.
func (d *dissector) preferredEnd(p *part, from, limit int) int {
	end, _ := d.end(d.ahead(p), from, limit, p.traits&lazy != 0)
	return end
}

// spans reports whether a part's automaton accepts the text between two positions.
func (d *dissector) spans(p *part, from, to int) bool {
	end, _ := d.end(d.ahead(p), from, to, false)
	return end == to
}

// dissect sets the groups of a part that spans a range. It fails, and sets none, only over a back reference.
func (d *dissector) dissect(p *part, from, to int) bool {
	if p.traits&(hasGroup|hasReference) == 0 {
		return true
	}
	switch p.kind {
	case capture:
		if !d.dissect(p.parts[0], from, to) {
			return false
		}
		d.bounds[2*p.group], d.bounds[2*p.group+1] = from, to
		return true
	case choice:
		return slices.ContainsFunc(p.parts, func(b *part) bool {
			return d.spans(b, from, to) && d.dissect(b, from, to)
		})
	case reference:
		return d.repeats(p, from, to)
	case iteration:
		return d.dissectIteration(p, from, to)
	}
	if p.traits&hasReference != 0 {
		return d.dissectPair(p, from, to)
	}
	if middle, ok := d.fixedCut(p, from, to); ok {
		return d.dissect(p.parts[0], from, middle) && d.dissect(p.parts[1], middle, to)
	}
	return d.guess(p, from, to) || d.dissectPair(p, from, to)
}

// fixedCut returns where a pair that spans a range divides, if one of its halves has a fixed width.
func (d *dissector) fixedCut(p *part, from, to int) (middle int, ok bool) {
	switch left, right := p.widths[0], p.widths[1]; {
	case left != unbounded:
		for range left {
			from = d.after(from)
		}
		return from, true
	case right != unbounded:
		return d.before(to, right), true
	}
	return 0, false
}

// guess dissects a part without references in one pass, if each of its pieces can end where it would like best.
// The part need not span the range.
func (d *dissector) guess(p *part, from, to int) bool {
	if p.kind != pair {
		return d.spans(p, from, to) && d.dissect(p, from, to)
	}
	middle := d.preferredEnd(p.parts[0], from, to)
	return middle >= 0 && d.guess(p.parts[1], middle, to) && d.dissect(p.parts[0], from, middle)
}

func (d *dissector) dissectPair(p *part, from, to int) bool {
	left, right := p.parts[0], p.parts[1]
	d.mark(&d.possible, d.behind(right), to, from)
	return d.tryEnds(left, from, to, func(middle int) bool {
		return d.possible.has(middle - from)
	}, func(middle int) bool {
		if !d.dissect(left, from, middle) {
			return false
		}
		if d.dissect(right, middle, to) {
			return true
		}
		d.unset(left)
		return false
	})
}

// tryEnds tries the ends of a part that are allowed, in the order that it prefers, until one succeeds.
// It asks about all of them before it tries any.
func (d *dissector) tryEnds(p *part, from, limit int, allowed, try func(end int) bool) (found bool) {
	const workPerTry = 16
	base := len(d.candidates)
	for end := range d.ends(d.ahead(p), from, limit) {
		if allowed(end) {
			d.candidates = append(d.candidates, int32(end))
		}
	}
	if p.traits&lazy != 0 {
		slices.Reverse(d.candidates[base:])
	}
	for i := len(d.candidates) - 1; i >= base && !found && !d.isExhausted(); i-- {
		d.pool.work += workPerTry
		found = try(int(d.candidates[i]))
	}
	d.candidates = d.candidates[:base]
	return found
}

// unset forgets the groups in a part.
func (d *dissector) unset(p *part) {
	if p.kind == capture {
		d.bounds[2*p.group], d.bounds[2*p.group+1] = -1, -1
	}
	for _, inner := range p.parts {
		if inner.traits&hasGroup != 0 {
			d.unset(inner)
		}
	}
}

// dissectIteration cuts a range into rounds, each of the length that the body prefers, and leaves the groups of
// the last. It is a depth-first search that remembers its dead ends.
func (d *dissector) dissectIteration(p *part, from, to int) bool {
	body := p.parts[0]
	if from == to {
		// One empty round sets the groups, so a greedy body takes it if it can.
		takesRound := p.min > 0 || body.traits&lazy == 0
		return takesRound && p.min <= 1 && d.spans(body, from, to) && d.dissect(body, from, to) || p.min == 0
	}
	if p.max == 1 {
		return d.dissect(body, from, to)
	}
	var possible positions
	d.mark(&possible, d.behind(p.anyRounds), to, from)

	type place struct{ rounds, at int }
	placeOf := func(rounds, at int) place {
		if p.max == unbounded {
			rounds = min(rounds, p.min)
		}
		return place{rounds, at}
	}
	deadEnds := map[place]bool{}
	for cuts := []int32{int32(from)}; len(cuts) > 0 && !d.isExhausted(); {
		round, start := len(cuts), int(cuts[len(cuts)-1])
		allowed := func(end int) bool {
			switch {
			case end == to:
				return round >= p.min
			case round == p.max, end == start && !needsEmptyRound(p.min-round, d.text[start:to]):
				return false
			}
			return possible.has(end-from) && !deadEnds[placeOf(round, end)]
		}
		found := d.tryEnds(body, start, to, allowed, func(end int) bool {
			d.unset(body)
			if (end == to || body.traits&hasReference != 0) && !d.dissect(body, start, end) {
				return false
			}
			cuts = append(cuts, int32(end))
			return true
		})
		if !found {
			deadEnds[placeOf(round-1, start)], cuts = true, cuts[:round-1]
		} else if int(cuts[round]) == to {
			return true
		}
	}
	d.unset(body)
	return false
}

// needsEmptyRound reports whether the rounds that must still follow leave no character for this one.
func needsEmptyRound(following int, text string) bool {
	return len(text) <= following*utf8.UTFMax && utf8.RuneCountInString(text) <= following
}
