package segment

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/tutti-sql/tutti/storage/chunk"
)

// slot is the cache's place for one chunk. Slots lie in their row groups, so that
// a hit takes no lock and no look-up.
type slot struct {
	chunk atomic.Pointer[chunk.Chunk]
	used  atomic.Bool
	// loading makes goroutines that miss together share one load.
	loading sync.Mutex
	// next and previous link the filled slots in a ring, under the cache's lock.
	next, previous *slot
}

// Cache bounds the bytes in slots by the clock algorithm. An evicted chunk lives on
// while a reader has it.
type Cache struct {
	capacity int64

	mu    sync.Mutex
	bytes int64
	hand  *slot
}

// NewCache returns an empty cache. A capacity of 0 stands for the default.
func NewCache(capacity int64) *Cache {
	const defaultCapacity = 1 << 30
	return &Cache{capacity: cmp.Or(capacity, defaultCapacity)}
}

// Size returns the bytes that the cache holds.
func (c *Cache) Size() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}

// fill puts a chunk in an empty slot.
func (c *Cache) fill(s *slot, loaded *chunk.Chunk) {
	size := int64(loaded.Size())
	if size > c.capacity {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.bytes+size > c.capacity {
		if c.hand.used.Swap(false) {
			c.hand = c.hand.next
		} else {
			c.evict(c.hand)
		}
	}
	if c.hand == nil {
		c.hand, s.next, s.previous = s, s, s
	} else {
		s.next, s.previous = c.hand, c.hand.previous
		s.next.previous, s.previous.next = s, s
	}
	c.bytes += size
	s.chunk.Store(loaded)
}

func (c *Cache) evict(s *slot) {
	c.bytes -= int64(s.chunk.Swap(nil).Size())
	s.next.previous, s.previous.next = s.previous, s.next
	if s.next == s {
		c.hand = nil
	} else if c.hand == s {
		c.hand = s.next
	}
	s.next, s.previous = nil, nil
}

// forget evicts a row group's chunks.
func (c *Cache) forget(g *RowGroup) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range g.slots {
		if s := &g.slots[i]; s.next != nil {
			c.evict(s)
		}
	}
}
