package accumulate

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/column/simd"
)

// Choice keeps the least, the greatest or the first value of any type.
type Choice struct {
	operation Operation
	result    column.Type
	ownKey    bool
	// lastWins settles a tie between values that can be told apart, as PostgreSQL does.
	lastWins bool

	values, keys cells
	seen         []bool
	// abbreviations are those of the groups' keys, and abbreviated those of a batch's.
	abbreviations, abbreviated []uint64

	rows                 rows
	spans, keyed, winner column.Vector
}

// NewChoice returns the state of Min, Max or First.
func NewChoice(operation Operation, result column.Type) *Choice {
	ownKey := column.IsOwnKey(result)
	return &Choice{
		operation: operation, result: result, ownKey: ownKey, lastWins: !ownKey && result.Bare() != column.Char.Type(),
	}
}

// Resize adds empty groups.
func (c *Choice) Resize(n int) {
	c.values.words, c.seen = grown(c.values.words, n), grown(c.seen, n)
	if c.operation != First {
		c.abbreviations = grown(c.abbreviations, n)
	}
	if !c.ownKey && c.operation != First {
		c.keys.words = grown(c.keys.words, n)
	}
}

// Clear drops all groups.
func (c *Choice) Clear() {
	c.values.clear()
	c.keys.clear()
	c.seen, c.abbreviations = c.seen[:0], c.abbreviations[:0]
}

// Size returns the bytes in use.
func (c *Choice) Size() int {
	return c.values.size() + c.keys.size() + len(c.seen) + 8*len(c.abbreviations)
}

// Add offers each row to its group.
func (c *Choice) Add(groups []int32, args []*column.Vector) error {
	groups, v := c.rows.withoutNulls(groups, args[0])
	if !v.Spans && !c.result.InWords() {
		c.spans.Reset(c.result, 0)
		c.spans.Append(v)
		c.spans.SpanNumerics()
		v = &c.spans
	}
	if c.operation == First {
		for i, g := range groups {
			if !c.seen[g] {
				c.values.set(g, v, i)
				c.seen[g] = true
			}
		}
		return nil
	}
	if c.result.Kind.IsFloat() {
		c.addFloats(groups, v.Words)
		return nil
	}
	keys, best, better := column.Key(v, &c.keyed), &c.keys, 1
	if c.ownKey {
		best = &c.values
	}
	if c.operation == Min {
		better = -1
	}
	// Most rows lose by their first bytes.
	c.abbreviated = order.Abbreviate(c.abbreviated, keys, column.Direction{Descending: c.operation == Max})
	for i, g := range groups {
		if c.seen[g] {
			if c.abbreviated[i] > c.abbreviations[g] {
				continue
			}
			if outcome := best.compareRow(keys, i, g); outcome != better && (outcome != 0 || !c.lastWins) {
				continue
			}
		}
		c.values.set(g, v, i)
		if !c.ownKey {
			c.keys.set(g, keys, i)
		}
		c.abbreviations[g], c.seen[g] = c.abbreviated[i], true
	}
	return nil
}

// addFloats keeps keys that are greater the better they are, and 0 for a group that is empty.
func (c *Choice) addFloats(groups []int32, words []int64) {
	values, keys, flip := c.values.words, c.keys.words, math.MinInt64^-simd.Bit(c.operation == Min)
	for i, w := range words[:len(groups)] {
		if g, key := groups[i], column.FloatKey(w)^flip; uint64(key) >= uint64(keys[g]) {
			values[g], keys[g], c.seen[g] = w, key, true
		}
	}
}

// AddRuns offers each run to its group.
func (c *Choice) AddRuns(first int, ends []int32, args []*column.Vector) error {
	if v := args[0]; len(ends) == 1 && c.operation != First && c.result.InWords() && v.Nulls == nil {
		// Of one run, only the last row with the best key can matter.
		keys, row := column.Key(v, &c.keyed).Words, v.Len()-1
		least, best := simd.MinMax(keys)
		if c.operation == Min {
			best = least
		}
		for keys[row] != best {
			row--
		}
		c.winner.View(v, row, row+1)
		return c.Add(c.rows.expand(first, []int32{1}), []*column.Vector{&c.winner})
	}
	if v := args[0]; len(ends) == 1 && c.operation != First && v.Spans && v.Len() > 0 && column.KeyIsValue(c.result) {
		row := bestBytes(column.Key(v, &c.keyed), c.operation == Min)
		c.winner.View(v, row, row+1)
		return c.Add(c.rows.expand(first, []int32{1}), []*column.Vector{&c.winner})
	}
	return c.Add(c.rows.expand(first, ends), args)
}

// bestBytes returns the row with the greatest or least bytes, which is null only if all are.
// Nearly all rows are ruled out by their first eight bytes, or by a span that has been seen.
func bestBytes(v *column.Vector, least bool) (best int) {
	data, flip, better := v.Data, uint64(-simd.Bit(least)), 1-2*int(simd.Bit(least))
	var bestStart uint64
	found := false
	// Spans that came through a dictionary come again and again.
	var seen [64]int64
	for i, span := range v.Words {
		slot := &seen[uint64(span)*0x9e3779b97f4a7c15>>58]
		if *slot == span+1 || v.IsNull(i) {
			continue
		}
		*slot = span + 1
		var start uint64
		if at, length := column.SpanOffset(span), column.SpanLength(span); at+8 <= len(data) {
			start = binary.BigEndian.Uint64(data[at:]) &^ (math.MaxUint64 >> (8 * uint(length)))
		} else {
			var padded [8]byte
			copy(padded[:], data[at:at+length])
			start = binary.BigEndian.Uint64(padded[:])
		}
		start ^= flip
		if start < bestStart {
			continue
		}
		if !found || bytes.Compare(v.Bytes(i), v.Bytes(best)) == better {
			best, bestStart, found = i, start, true
		}
	}
	return best
}

// Results gives the chosen values.
func (c *Choice) Results(from, to int, out *column.Vector) error {
	out.Reset(c.result, to-from)
	copy(out.Words, c.values.words[from:to])
	if out.Spans {
		out.ShareData(c.values.data)
	}
	nullUnless(c.seen[from:to], out)
	return nil
}

// cells holds one word or span for each group, which may be replaced.
type cells struct {
	words []int64
	data  []byte
	live  int // how many bytes of data are in spans
}

func (c *cells) clear()    { *c = cells{words: c.words[:0], data: c.data[:0]} }
func (c *cells) size() int { return 8*len(c.words) + len(c.data) }

func (c *cells) bytes(span int64) []byte {
	return column.SpanBytes(c.data, span)
}

func (c *cells) compareRow(v *column.Vector, row int, group int32) int {
	if v.Spans {
		return bytes.Compare(v.Bytes(row), c.bytes(c.words[group]))
	}
	return cmp.Compare(v.Words[row], c.words[group])
}

func (c *cells) set(group int32, v *column.Vector, row int) {
	if !v.Spans {
		c.words[group] = v.Words[row]
		return
	}
	value, old := v.Bytes(row), c.words[group]
	c.live += len(value) - column.SpanLength(old)
	if len(value) <= column.SpanLength(old) {
		c.words[group] = column.Span(column.SpanOffset(old), copy(c.bytes(old), value))
		return
	}
	c.words[group] = column.Span(len(c.data), len(value))
	c.data = append(c.data, value...)
	if len(c.data) > 2*c.live+8*len(c.words) {
		c.compact()
	}
}

// compact drops the bytes of replaced values.
func (c *cells) compact() {
	data := make([]byte, 0, 2*c.live)
	for g, span := range c.words {
		c.words[g] = column.Span(len(data), column.SpanLength(span))
		data = append(data, c.bytes(span)...)
	}
	c.data = data
}
