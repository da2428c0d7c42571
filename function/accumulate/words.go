package accumulate

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// Operation reduces two values to one.
type Operation uint8

// The operations. Those from BitAnd on are for words only.
const (
	Min Operation = iota
	Max
	First
	BitAnd
	BitOr
	BitXor
)

// identities has, for each operation, the word that changes no other.
var identities = [BitXor + 1]int64{Min: math.MaxInt64, Max: math.MinInt64, BitAnd: -1}

// Words reduces values of an ordinal type, or numerics that are words of one scale.
type Words struct {
	operation Operation
	result    column.Type
	scale     int16
	words     []int64
	seen      []bool
	rows      rows
}

// NewWords returns the state of an operation on words of the argument's type.
func NewWords(operation Operation, arg, result column.Type) *Words {
	return &Words{operation: operation, result: result, scale: arg.Scale}
}

// Resize adds empty groups.
func (w *Words) Resize(n int) {
	old := len(w.words)
	w.words, w.seen = grown(w.words, n), grown(w.seen, n)
	added, identity := w.words[old:], identities[w.operation]
	for i := range added {
		added[i] = identity
	}
}

// Clear drops all groups.
func (w *Words) Clear() { w.words, w.seen = w.words[:0], w.seen[:0] }

// Size returns the bytes in use.
func (w *Words) Size() int { return 9 * len(w.words) }

// Add adds each row to its group.
func (w *Words) Add(groups []int32, args []*column.Vector) error {
	groups, v := w.rows.withoutNulls(groups, args[0])
	states, seen, words := w.words, w.seen, v.Words[:len(groups)]
	switch w.operation {
	case Min:
		for i, g := range groups {
			states[g], seen[g] = min(states[g], words[i]), true
		}
	case Max:
		for i, g := range groups {
			states[g], seen[g] = max(states[g], words[i]), true
		}
	case First:
		for i, g := range groups {
			states[g], seen[g] = states[g]|words[i]&(simd.Bit(seen[g])-1), true
		}
	case BitAnd:
		for i, g := range groups {
			states[g], seen[g] = states[g]&words[i], true
		}
	case BitOr:
		for i, g := range groups {
			states[g], seen[g] = states[g]|words[i], true
		}
	case BitXor:
		for i, g := range groups {
			states[g], seen[g] = states[g]^words[i], true
		}
	}
	return nil
}

// AddRuns adds each run to its group.
func (w *Words) AddRuns(first int, ends []int32, args []*column.Vector) error {
	v := args[0]
	if w.operation > Max || v.Nulls != nil || v.Len() < longRun*len(ends) {
		return w.Add(w.rows.expand(first, ends), args)
	}
	start := int32(0)
	for i, end := range ends {
		g := first + i
		if least, greatest := simd.MinMax(v.Words[start:end]); w.operation == Min {
			w.words[g] = min(w.words[g], least)
		} else {
			w.words[g] = max(w.words[g], greatest)
		}
		w.seen[g], start = true, end
	}
	return nil
}

// Results gives the words.
func (w *Words) Results(from, to int, out *column.Vector) error {
	out.Reset(w.result, to-from)
	out.SetScale(w.scale)
	copy(out.Words, w.words[from:to])
	nullUnless(w.seen[from:to], out)
	return nil
}
