package segment

import (
	"fmt"
	"sync"

	"github.com/tutti-sql/tutti/storage/objectstore"
	"github.com/tutti-sql/tutti/storage/rowset"
)

// Guest reads and writes row groups in a bucket, on a host that has no catalog.
// Goroutines may share it.
type Guest struct {
	options GuestOptions
	cache   *Cache

	mu sync.Mutex
	// slots lets a job find the chunks that earlier ones decoded.
	slots   map[string][]slot
	pruneAt int
}

// GuestOptions configure a Guest. ChunkCache may be nil, and the sizes may be 0 for their defaults.
type GuestOptions struct {
	Bucket                objectstore.Bucket
	ChunkCache            *objectstore.ChunkCache
	CacheBytes, LoadBytes int64
}

// NewGuest returns a guest that has nothing cached.
func NewGuest(options GuestOptions) *Guest {
	return &Guest{options: options, cache: NewCache(options.CacheBytes), slots: map[string][]slot{}}
}

// Open returns a manifest's tables, and a store that names new row groups with the prefix.
func (g *Guest) Open(m *Manifest, prefix string) (s *Store, tables []*DataSet) {
	s = NewStore(NewLimits(m.ChunkRows, g.options.LoadBytes), g.cache)
	s.Remote = objectstore.NewGuestRemote(g.options.Bucket, g.options.ChunkCache, prefix)
	for _, table := range m.Tables {
		d := NewDataSet(s, &table.Definition)
		var layers []*layer
		for _, r := range table.Segments {
			groups := s.groupsOf(r.Groups, d.rows.types)
			for _, group := range groups {
				group.enclosed = table.Enclosed[group.record.ID]
			}
			g.shareSlots(groups)
			layers = append(layers, d.newLayer(layers, newSegment(groups, nil, r.Layout, nil), r.Follows))
		}
		tables = append(tables, d.with(layers, rowset.SetOf(table.Deleted)))
	}
	return s, tables
}

func (g *Guest) shareSlots(groups []*RowGroup) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.slots) > g.pruneAt {
		g.prune()
	}
	// One object gives other chunks once its table's columns have changed.
	types := fmt.Sprintf("%#v", groups[0].types)
	for _, group := range groups {
		if group.record.Object == nil {
			continue
		}
		key := fmt.Sprint(group.record.Object.Key, group.record.Stored, types)
		if known, ok := g.slots[key]; ok {
			group.slots = known
		}
		g.slots[key] = group.slots
	}
}

// prune forgets the groups that have no chunk in memory.
func (g *Guest) prune() {
	const leastKept = 1 << 14
	for key, slots := range g.slots {
		if !hasChunks(slots) {
			delete(g.slots, key)
		}
	}
	g.pruneAt = max(2*len(g.slots), leastKept)
}

func hasChunks(slots []slot) bool {
	for i := range slots {
		if slots[i].chunk.Load() != nil {
			return true
		}
	}
	return false
}
