package randomsql

import (
	"iter"
	"math/rand/v2"
	"slices"
)

// tape records the draws that made one construct, and a tape for each construct inside it.
// Any tape gives a valid query, and a draw of 0 is always the simplest choice, so a query
// is shrunk by erasing parts of its tape.
type tape struct {
	label string
	draws []int
	parts []*tape
}

// dice draws from a random source or else replays a tape, and records what it drew.
type dice struct {
	random           *rand.Rand
	replayed, record *tape
}

// roll returns a number below n.
func (d *dice) roll(n int) int {
	var draw int
	if i := len(d.record.draws); d.random != nil {
		draw = d.random.IntN(n)
	} else if i < len(d.replayed.draws) {
		draw = d.replayed.draws[i] % n
	}
	d.record.draws = append(d.record.draws, draw)
	return draw
}

func (d *dice) between(low, high int) int { return low + d.roll(high-low+1) }

func (d *dice) chance(percent int) bool { return d.roll(100) >= 100-percent }

// maybe returns the text or nothing.
func (d *dice) maybe(percent int, text string) string {
	if d.chance(percent) {
		return text
	}
	return ""
}

func (d *dice) word(words ...string) string { return pick(d, words) }

// weighted returns the position of one of the weights.
func (d *dice) weighted(weights ...int) int {
	total := 0
	for _, w := range weights {
		total += w
	}
	i := 0
	for draw := d.roll(total); draw >= weights[i]; i++ {
		draw -= weights[i]
	}
	return i
}

func pick[T any](d *dice, items []T) T { return items[d.roll(len(items))] }

// enter gives a construct a tape of its own, until the returned function is called.
func (d *dice) enter(label string) (leave func()) {
	replayed, record := d.replayed, d.record
	d.replayed, d.record = new(tape), &tape{label: label}
	if replayed != nil {
		if like, i := replayed.labelled(label), len(record.labelled(label)); i < len(like) {
			d.replayed = like[i]
		}
	}
	record.parts = append(record.parts, d.record)
	return func() { d.replayed, d.record = replayed, record }
}

func (t *tape) labelled(label string) []*tape {
	return filter(t.parts, func(part *tape) bool { return part.label == label })
}

// simpler gives copies of t with one edit each, the boldest edits first.
func (t *tape) simpler() iter.Seq[*tape] {
	return func(yield func(*tape) bool) {
		edits := append([]*tape{{label: t.label}}, t.nearest(t.label)...)
		for i, draw := range t.draws {
			if draw != 0 {
				edits = append(edits, &tape{t.label, replaced(t.draws, i, 0), t.parts})
			}
		}
		for i := range t.parts {
			edits = append(edits, &tape{t.label, t.draws, slices.Delete(slices.Clone(t.parts), i, i+1)})
		}
		for _, edit := range edits {
			if !yield(edit) {
				return
			}
		}
		for i, part := range t.parts {
			for edit := range part.simpler() {
				if !yield(&tape{t.label, t.draws, replaced(t.parts, i, edit)}) {
					return
				}
			}
		}
	}
}

// nearest returns the outermost tapes inside t that have the label.
func (t *tape) nearest(label string) []*tape {
	var found []*tape
	for _, part := range t.parts {
		if part.label == label {
			found = append(found, part)
		} else {
			found = append(found, part.nearest(label)...)
		}
	}
	return found
}

func replaced[T any](items []T, i int, item T) []T {
	items = slices.Clone(items)
	items[i] = item
	return items
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
