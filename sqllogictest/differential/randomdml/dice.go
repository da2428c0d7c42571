package randomdml

import (
	"math/rand/v2"
	"strings"
)

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func (d dice) word(words ...string) string { return pick(d, words) }

// maybe returns the text or nothing.
func (d dice) maybe(percent int, text string) string {
	if d.chance(percent) {
		return text
	}
	return ""
}

func pick[T any](d dice, items []T) T { return items[d.IntN(len(items))] }

// some returns up to n different items, in any order.
func some[T any](d dice, items []T, n int) (picked []T) {
	for _, i := range d.Perm(len(items))[:min(n, len(items))] {
		picked = append(picked, items[i])
	}
	return picked
}

// list spells items with commas between them.
func list[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, ", ")
}
