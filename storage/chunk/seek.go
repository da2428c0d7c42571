package chunk

import (
	"sort"

	"github.com/tutti-sql/tutti/column"
)

// Seek calls found, in row order, with each stretch of rows that equals one of the
// ascending keys. The chunk is ordinal, and its rows from from up to to are sorted
// in the direction.
func (c *Chunk) Seek(from, to int, direction column.Direction, keys []int64, found func(from, to int)) {
	if c.valid != nil {
		edge := from + sort.Search(to-from, func(i int) bool { return c.IsNull(from+i) != direction.NullsFirst })
		if direction.NullsFirst {
			from = edge
		} else {
			to = edge
		}
	}
	// The complements of descending words ascend.
	var flip int64
	if direction.Descending {
		flip = -1
	}
	for i, key := range keys {
		if direction.Descending {
			key = keys[len(keys)-1-i]
		}
		start := c.gallop(from, to, flip, key^flip)
		for from = start; from < to && c.words.at(from) == key; {
			from++
		}
		if from > start {
			found(start, from)
		}
	}
}

// gallop returns the first row whose flipped word is at least key, in time that
// grows with the logarithm of its distance.
func (c *Chunk) gallop(from, to int, flip, key int64) int {
	for step := 4; from+step < to; step *= 4 {
		if c.words.at(from+step)^flip >= key {
			to = from + step
			break
		}
		from += step + 1
	}
	for from < to {
		if middle := (from + to) / 2; c.words.at(middle)^flip < key {
			from = middle + 1
		} else {
			to = middle
		}
	}
	return from
}
