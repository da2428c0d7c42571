package chunk

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tutti-sql/tutti/column"
)

const (
	// sketchSize gives estimates a standard error of about 3%.
	sketchSize  = 1024
	goldenRatio = 0x9e3779b97f4a7c15
)

// Sketch estimates the number of different values from the least of their hashes,
// which it holds in ascending order. It is exact up to about a thousand values, as
// small as the data when that is small, and never changed in place.
type Sketch []uint64

// Distinct returns the estimate.
func (s Sketch) Distinct() float64 {
	if len(s) < sketchSize {
		return float64(len(s))
	}
	return (sketchSize - 1) * float64(math.MaxUint64) / float64(s[sketchSize-1])
}

// Union returns the sketch of the values of both.
func (s Sketch) Union(t Sketch) Sketch {
	if len(s) == 0 {
		return t
	}
	if len(t) == 0 || len(s) == sketchSize && t[0] >= s[sketchSize-1] {
		return s
	}
	union := make(Sketch, 0, min(len(s)+len(t), sketchSize))
	for len(union) < sketchSize && len(s)+len(t) > 0 {
		switch {
		case len(t) == 0 || len(s) > 0 && s[0] < t[0]:
			union, s = append(union, s[0]), s[1:]
		case len(s) > 0 && s[0] == t[0]:
			s = s[1:]
		default:
			union, t = append(union, t[0]), t[1:]
		}
	}
	return union
}

// Counter builds a Sketch of the chunks that are encoded with it.
// The zero value is ready for one goroutine to use.
type Counter struct {
	sketch  Sketch
	pending []uint64
	// excess is the complement of the greatest hash that can enter the sketch.
	excess uint64
	// recent keeps a column of few values from filling pending over and over.
	recent []uint64
}

// Sketch returns the sketch of all values so far.
func (c *Counter) Sketch() Sketch {
	slices.Sort(c.pending)
	fresh := slices.Compact(c.pending)
	c.sketch = c.sketch.Union(slices.Clone(fresh[:min(len(fresh), sketchSize)]))
	c.pending = c.pending[:0]
	if len(c.sketch) == sketchSize {
		c.excess = ^c.sketch[sketchSize-1]
	}
	return c.sketch
}

// mix is the finalizer of SplitMix64. Its results are stored in sketches.
func mix(x uint64) uint64 {
	x += goldenRatio
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (c *Counter) offer(hash uint64) {
	const recentSize = 4 * sketchSize
	if c.recent != nil {
		if c.recent[hash%recentSize] == hash {
			return
		}
		c.recent[hash%recentSize] = hash
	}
	c.pending = append(c.pending, hash)
	if len(c.pending) == sketchSize {
		c.Sketch()
		c.recent = column.Resize(c.recent, recentSize)
	}
}

func (c *Counter) addWords(words []int64, p profile) {
	const narrowRange = 1 << 13
	if c == nil {
		return
	}
	if p.spread() >= narrowRange || p.spread() >= uint64(len(words)) {
		for _, w := range words {
			if hash := mix(uint64(w)); hash <= ^c.excess {
				c.offer(hash)
			}
		}
		return
	}
	// Marking a value is cheaper than hashing it.
	var seen [narrowRange]bool
	for _, w := range words {
		seen[uint64(w-p.min)%narrowRange] = true
	}
	for i, marked := range seen[:p.spread()+1] {
		if hash := mix(uint64(p.min) + uint64(i)); marked && hash <= ^c.excess {
			c.offer(hash)
		}
	}
}

func (c *Counter) addSpans(spans []int64, data []byte) {
	if c == nil {
		return
	}
	for _, s := range spans {
		if hash := xxh3.Hash(column.SpanBytes(data, s)); hash <= ^c.excess {
			c.offer(hash)
		}
	}
}
