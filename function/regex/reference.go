package regex

import (
	"unicode"
	"unicode/utf8"
)

// cutCopy returns where a copy of a group's text that starts at a position ends, or -1.
func (d *dissector) cutCopy(group string, at int) int {
	for _, want := range group {
		got, size := utf8.DecodeRuneInString(d.text[at:])
		if size == 0 || got != want && (!d.ignoreCase || unicode.ToLower(got) != unicode.ToLower(want)) {
			return -1
		}
		at += size
		d.pool.work++
	}
	return at
}

// eachCopy visits each position up to limit at which a reference that starts at from can end.
func (d *dissector) eachCopy(p *part, from, limit int, visit func(end int)) {
	if d.bounds[2*p.group] < 0 {
		return
	}
	group := d.text[d.bounds[2*p.group]:d.bounds[2*p.group+1]]
	if group == "" {
		visit(from)
		return
	}
	for copies, at := 0, from; at >= 0 && at <= limit; copies, at = copies+1, d.cutCopy(group, at) {
		if copies >= p.min {
			visit(at)
		}
		if copies == p.max {
			return
		}
	}
}

// repeats reports whether a range is as many copies of a group as a reference allows.
func (d *dissector) repeats(p *part, from, to int) (found bool) {
	d.eachCopy(p, from, to, func(end int) { found = end == to })
	return found
}

func anyEnd(int) bool { return true }

// explore visits every end up to which a part can be dissected, and perhaps others. It reads from left
// to right and compares references as it meets them, which is far less work than dissecting up to each end
// that the automaton allows. The groups are set during a visit.
func (d *dissector) explore(p *part, from int, visit func(end int)) {
	switch {
	case p.kind == reference:
		d.eachCopy(p, from, len(d.text), visit)
	case p.traits&hasReference == 0 || p.kind == iteration:
		d.tryEnds(p, from, len(d.text), anyEnd, func(end int) bool {
			if d.dissect(p, from, end) {
				visit(end)
				d.unset(p)
			}
			return false
		})
	case p.kind == pair:
		d.explore(p.parts[0], from, func(middle int) { d.explore(p.parts[1], middle, visit) })
	case p.kind == capture:
		d.explore(p.parts[0], from, func(end int) {
			d.bounds[2*p.group], d.bounds[2*p.group+1] = from, end
			visit(end)
			d.bounds[2*p.group], d.bounds[2*p.group+1] = -1, -1
		})
	default:
		for _, branch := range p.parts {
			d.explore(branch, from, visit)
		}
	}
}
