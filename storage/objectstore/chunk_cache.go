package objectstore

import (
	"log/slog"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/storage/scratch"
)

// ChunkCache keeps stored chunks from a bucket in a Pebble store on this host, and drops
// the oldest first. It starts empty. A nil cache keeps nothing.
type ChunkCache struct {
	area *scratch.Area
	// emptied removes what a crash left.
	emptied  func() error
	capacity int64
	warn     sync.Once

	mu     sync.Mutex
	bytes  int64
	places map[chunkKey]scratch.Spilled
	order  []chunkKey
}

type chunkKey struct {
	object string
	value  int
}

// NewChunkCache keeps about capacity bytes in a data folder. It does not touch that before
// it has a chunk to keep, by when the folder must be locked.
func NewChunkCache(files vfs.FS, dataFolder string, capacity int64) *ChunkCache {
	space, empty := scratch.NewUntouched(files, files.PathJoin(dataFolder, "cache"))
	return &ChunkCache{
		area: space.NewArea(), emptied: empty, capacity: capacity, places: map[chunkKey]scratch.Spilled{},
	}
}

// get lends f a chunk, if the cache has it and can read it.
func (c *ChunkCache) get(key chunkKey, f func([]byte) error) (hit bool, err error) {
	if c == nil {
		return false, nil
	}
	c.mu.Lock()
	at, ok := c.places[key]
	c.mu.Unlock()
	if ok {
		// A chunk may be dropped just now. The bucket still has it.
		_ = c.area.Read(at, func(stored []byte) error {
			hit, err = true, f(stored)
			return nil
		})
	}
	return hit, err
}

func (c *ChunkCache) put(key chunkKey, stored []byte) {
	if c == nil || int64(len(stored)) > c.capacity {
		return
	}
	at, err := scratch.Spilled{}, c.emptied()
	if err == nil {
		at, err = c.area.PutEncoded(stored)
	}
	if err != nil {
		c.warn.Do(func() { slog.Warn("could not cache a chunk on this host", "error", err) })
		return
	}
	for _, unwanted := range c.enter(key, at) {
		c.area.Drop(unwanted)
	}
}

// enter lists a chunk, and returns the places that are no longer listed.
func (c *ChunkCache) enter(key chunkKey, at scratch.Spilled) (unwanted []scratch.Spilled) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.places[key]; ok {
		return []scratch.Spilled{at}
	}
	c.places[key], c.order, c.bytes = at, append(c.order, key), c.bytes+int64(at.Bytes)
	for ; c.bytes > c.capacity; c.order = c.order[1:] {
		oldest := c.places[c.order[0]]
		delete(c.places, c.order[0])
		unwanted, c.bytes = append(unwanted, oldest), c.bytes-int64(oldest.Bytes)
	}
	return unwanted
}

// Close empties the folder. No store may be using the cache.
func (c *ChunkCache) Close() {
	if c != nil {
		c.area.Close()
	}
}
