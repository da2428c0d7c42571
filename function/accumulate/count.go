package accumulate

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// Count counts the rows in which its argument, if it has one, is not null.
type Count struct{ counts []int64 }

// NewCount returns the state of count.
func NewCount(_ []column.Type, _ column.Type) *Count { return new(Count) }

// Resize adds empty groups.
func (c *Count) Resize(n int) { c.counts = grown(c.counts, n) }

// Clear drops all groups.
func (c *Count) Clear() { c.counts = c.counts[:0] }

// Size returns the bytes in use.
func (c *Count) Size() int { return 8 * len(c.counts) }

// Add counts each row in its group.
func (c *Count) Add(groups []int32, args []*column.Vector) error {
	counts := c.counts
	if len(args) > 0 && args[0].Nulls != nil {
		for i, null := range args[0].Nulls[:len(groups)] {
			counts[groups[i]] += simd.Bit(!null)
		}
		return nil
	}
	if suitsLanes(len(counts), len(groups)) {
		var l lanes
		for ; len(groups) >= laneCount; groups = groups[laneCount:] {
			l[0][groups[0]&(laneGroups-1)]++
			l[1][groups[1]&(laneGroups-1)]++
			l[2][groups[2]&(laneGroups-1)]++
			l[3][groups[3]&(laneGroups-1)]++
		}
		for g := range counts {
			counts[g] += l[0][g] + l[1][g] + l[2][g] + l[3][g]
		}
	}
	for _, g := range groups {
		counts[g]++
	}
	return nil
}

// AddRuns counts each run in its group.
func (c *Count) AddRuns(first int, ends []int32, args []*column.Vector) error {
	counts, start := c.counts[first:][:len(ends)], int32(0)
	for i, end := range ends {
		counts[i] += int64(end - start)
		start = end
	}
	if len(args) == 0 || args[0].Nulls == nil {
		return nil
	}
	start = 0
	for i, end := range ends {
		var nulls int64
		for _, null := range args[0].Nulls[start:end] {
			nulls += simd.Bit(null)
		}
		counts[i], start = counts[i]-nulls, end
	}
	return nil
}

// Results gives the counts.
func (c *Count) Results(from, to int, out *column.Vector) error {
	out.Reset(column.Int8.Type(), to-from)
	copy(out.Words, c.counts[from:to])
	return nil
}
