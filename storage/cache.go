package storage

import (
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

// cache bounds the bytes in slots by the clock algorithm. An evicted chunk lives on
// while a reader has it.
type cache struct {
	capacity int64

	mu    sync.Mutex
	bytes int64
	hand  *slot
}

func (c *cache) size() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}

// fill puts a chunk in an empty slot.
func (c *cache) fill(s *slot, loaded *chunk.Chunk) {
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

func (c *cache) evict(s *slot) {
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
func (c *cache) forget(g *RowGroup) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range g.slots {
		if s := &g.slots[i]; s.next != nil {
			c.evict(s)
		}
	}
}
