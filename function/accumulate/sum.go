package accumulate

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/function/arith"
)

const (
	// slotBits bounds a slot's total. With this much room, the sum of a total and
	// any word is out of bounds whenever it has wrapped around.
	slotBits = 61
	// longRun is the length from which a run is worth a call to a vector kernel.
	longRun = 32
)

// Sum adds integers or numerics exactly.
type Sum struct {
	result column.Type
	// slots has twice each group's total of words, plus one; or 0 if it has seen
	// none. One store thus keeps both the total and the fact.
	slots    []int64
	scale    int16 // of the slots
	hasScale bool
	// extras has what slots cannot hold: spans, words of another scale, and totals
	// that grew too large. It stays empty until there is such a thing.
	extras []extra

	zeroIfEmpty bool
	rows        rows
	prefixes    []int64
}

type extra struct {
	total decimal.Total
	seen  bool
}

// NewSum returns the state of a sum whose result is bigint or numeric.
func NewSum(_ []column.Type, result column.Type) *Sum { return &Sum{result: result} }

// NewCountSum returns the state of a sum of counts, which is 0 for no rows.
func NewCountSum(_ []column.Type, result column.Type) *Sum {
	return &Sum{result: result, zeroIfEmpty: true}
}

// Resize adds empty groups.
func (s *Sum) Resize(n int) { s.slots = grown(s.slots, n) }

// Clear drops all groups.
func (s *Sum) Clear() { s.slots, s.extras, s.hasScale = s.slots[:0], s.extras[:0], false }

// Size returns the bytes in use.
func (s *Sum) Size() int { return 8*len(s.slots) + int(unsafe.Sizeof(extra{}))*len(s.extras) }

// takesWords reports whether v's words can go to the slots. The first words set their scale.
func (s *Sum) takesWords(v *column.Vector) bool {
	if !s.hasScale && !v.Spans && v.Len() > 0 {
		s.scale, s.hasScale = v.Scale, true
	}
	return !v.Spans && v.Scale == s.scale
}

// Add adds each row to its group.
func (s *Sum) Add(groups []int32, args []*column.Vector) error {
	groups, v := s.rows.withoutNulls(groups, args[0])
	if v.Spans {
		s.extras = grown(s.extras, len(s.slots))
		for i, g := range groups {
			e := &s.extras[g]
			e.total.AddEncoded(v.Bytes(i))
			e.seen = true
		}
		return nil
	}
	if !s.takesWords(v) {
		for i, g := range groups {
			s.addExtra(int(g), v.Numeric(i))
		}
		return nil
	}
	words, done := v.Words[:len(groups)], 0
	if suitsLanes(len(s.slots), len(groups)) {
		if s.addByFours(groups, words) {
			return nil
		}
		done = s.addInLanes(groups, words)
	}
	for done < len(groups) {
		done += addToSlots(s.slots, groups[done:], words[done:])
		if done < len(groups) {
			s.addWord(int(groups[done]), words[done])
			done++
		}
	}
	return nil
}

func fitsSlot(total int64) bool { return uint64(total+1<<slotBits)>>(slotBits+1) == 0 }

// addToSlots adds rows until one does not fit, and returns how many it added.
func addToSlots(slots []int64, groups []int32, words []int64) int {
	words = words[:len(groups)]
	for i, g := range groups {
		total := slots[g]>>1 + words[i]
		if !fitsSlot(total) {
			return i
		}
		slots[g] = 2*total + 1
	}
	return len(groups)
}

// safeBound returns a power of two, such that n words from -bound up to bound
// cannot add up to more than a slot holds.
func safeBound(n int) int64 { return 1 << (slotBits - bits.Len(uint(n))) }

// addByFours makes a pass for every four groups, if they are very few, and says whether it did.
// It cannot tell which groups had rows, so all must have had some before.
func (s *Sum) addByFours(groups []int32, words []int64) bool {
	const maxGroups = 8
	if !simd.SumsGroupsQuickly() || len(s.slots) > maxGroups || slices.Contains(s.slots, 0) {
		return false
	}
	bound := safeBound(len(groups))
	for first := 0; first < len(s.slots); first += 4 {
		sums, biased := simd.SumFourGroups(groups, words, int32(first), bound)
		if uint64(biased) >= uint64(2*bound) { // which the first pass finds, if any does
			return false
		}
		for i, sum := range sums[:min(4, len(s.slots)-first)] {
			s.addWord(first+i, sum)
		}
	}
	return true
}

// addInLanes adds all rows but the last few, or none if a word is too large. It
// returns how many it added.
func (s *Sum) addInLanes(groups []int32, words []int64) int {
	var l lanes
	n, bound := len(groups)&^(laneCount-1), safeBound(len(groups))
	if l.add(groups[:n], words[:n], bound) >= uint64(2*bound) {
		return 0
	}
	for g := range s.slots {
		if a, b, c, d := l[0][g], l[1][g], l[2][g], l[3][g]; a|b|c|d != 0 {
			s.addWord(g, a>>1+b>>1+c>>1+d>>1)
		}
	}
	return n
}

// add adds words to lanes that have the form of slots. It returns the OR of each
// word plus the bias.
func (l *lanes) add(groups []int32, words []int64, bias int64) uint64 {
	const mask = laneGroups - 1
	var biased int64
	words = words[:len(groups)]
	for i := 0; i <= len(groups)-laneCount; i += laneCount {
		g, w := (*[laneCount]int32)(groups[i:i+laneCount]), (*[laneCount]int64)(words[i:i+laneCount])
		w0, w1, w2, w3 := w[0], w[1], w[2], w[3]
		biased |= (w0 + bias) | (w1 + bias) | (w2 + bias) | (w3 + bias)
		g0, g1, g2, g3 := g[0]&mask, g[1]&mask, g[2]&mask, g[3]&mask
		l[0][g0] = l[0][g0] + 2*w0 | 1
		l[1][g1] = l[1][g1] + 2*w1 | 1
		l[2][g2] = l[2][g2] + 2*w2 | 1
		l[3][g3] = l[3][g3] + 2*w3 | 1
	}
	return uint64(biased)
}

func (s *Sum) addWord(group int, word int64) {
	old := s.slots[group] >> 1
	if total := old + word; fitsSlot(total) {
		s.slots[group] = 2*total + 1
		return
	}
	s.slots[group] = 0
	s.addExtra(group, decimal.FromScaled(old, s.scale).Add(decimal.FromScaled(word, s.scale)))
}

func (s *Sum) addExtra(group int, d decimal.Decimal) {
	s.extras = grown(s.extras, group+1)
	s.extras[group].total.Add(d)
	s.extras[group].seen = true
}

// AddRuns adds each run to its group.
func (s *Sum) AddRuns(first int, ends []int32, args []*column.Vector) error {
	switch v := args[0]; {
	case len(ends) == 0:
		return nil
	case v.Nulls != nil, !s.takesWords(v):
	case v.Len() >= longRun*len(ends):
		s.addLongRuns(first, ends, v.Words)
		return nil
	case s.addShortRuns(first, ends, v.Words):
		return nil
	}
	return s.Add(s.rows.expand(first, ends), args)
}

func (s *Sum) addLongRuns(first int, ends []int32, words []int64) {
	start := int32(0)
	for i, end := range ends {
		if high, low := simd.Sum(words[start:end]); high == int64(low)>>63 {
			s.addWord(first+i, int64(low))
		} else {
			s.addExtra(first+i, decimal.FromScaled128(high, low, s.scale))
		}
		start = end
	}
}

// addShortRuns takes differences of running totals, so that no branch depends on
// the length of a run. It does nothing, and says so, if a word is too large.
func (s *Sum) addShortRuns(first int, ends []int32, words []int64) bool {
	s.prefixes = grown(s.prefixes, len(words)+1)
	prefixes, bound := s.prefixes, safeBound(len(words))
	if runningTotals(prefixes[1:], words, bound) >= uint64(2*bound) {
		return false
	}
	slots, before := s.slots[first:][:len(ends)], int64(0)
	for i, end := range ends {
		run := prefixes[end] - before
		before += run
		if total := slots[i]>>1 + run; fitsSlot(total) {
			slots[i] = 2*total + 1
		} else {
			s.addWord(first+i, run)
		}
	}
	return true
}

// runningTotals returns the OR of each word plus the bias.
func runningTotals(totals, words []int64, bias int64) uint64 {
	var total, biased int64
	totals = totals[:len(words)]
	for i, w := range words {
		total, biased = total+w, biased|(w+bias)
		totals[i] = total
	}
	return uint64(biased)
}

// Results gives the sums, as scaled words if all fit.
func (s *Sum) Results(from, to int, out *column.Vector) error {
	out.Reset(s.result, to-from)
	extras := s.extras[min(from, len(s.extras)):min(to, len(s.extras))]
	if slices.ContainsFunc(extras, func(e extra) bool { return e.seen }) {
		return s.exactResults(from, out)
	}
	out.SetScale(s.scale)
	slots, allSeen := s.slots[from:to], int64(1)
	words := out.Words[:len(slots)]
	for i, slot := range slots {
		words[i], allSeen = slot>>1, allSeen&slot
	}
	if allSeen == 0 && !s.zeroIfEmpty {
		nulls := out.EnsureNulls()
		for i, slot := range slots {
			nulls[i] = slot == 0
		}
	}
	return nil
}

func (s *Sum) exactResults(from int, out *column.Vector) error {
	for i := range out.Words {
		var sum extra
		if from+i < len(s.extras) {
			sum = s.extras[from+i]
		}
		if slot := s.slots[from+i]; slot != 0 {
			sum.total.Add(decimal.FromScaled(slot>>1, s.scale))
			sum.seen = true
		}
		if !sum.seen && !s.zeroIfEmpty {
			out.SetNull(i)
			continue
		}
		total := sum.total.Sum()
		if _, fits := total.Scaled(); !fits && s.result.Kind == column.Int8 {
			return arith.OutOfRange(column.Int8)
		}
		if err := total.Check(); err != nil {
			return err
		}
		out.SetNumeric(i, total)
	}
	return nil
}

// SquareSum adds the squares of integers or numerics exactly.
type SquareSum struct {
	Sum
	squares column.Vector
}

// NewSquareSum returns the state of a sum of squares.
func NewSquareSum(_ []column.Type, result column.Type) *SquareSum {
	return &SquareSum{Sum: Sum{result: result}}
}

// Add adds the square of each row to its group.
func (s *SquareSum) Add(groups []int32, args []*column.Vector) error {
	groups, v := s.rows.withoutNulls(groups, args[0])
	if len(groups) == 0 {
		return nil
	}
	s.squares.Reset(s.result, len(groups))
	if err := arith.MultiplyNumerics([]*column.Vector{v, v}, &s.squares); err != nil {
		return err
	}
	return s.Sum.Add(groups, []*column.Vector{&s.squares})
}

// AddRuns adds the squares of each run to its group.
func (s *SquareSum) AddRuns(first int, ends []int32, args []*column.Vector) error {
	return s.Add(s.rows.expand(first, ends), args)
}
