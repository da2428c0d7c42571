package storage

import (
	"fmt"
	"sync"
)

// Guest reads and writes row groups in a bucket, on a host that has no catalog.
// Goroutines may share it.
type Guest struct {
	options Options
	cache   *cache

	mu sync.Mutex
	// slots lets a job find the chunks that earlier ones decoded.
	slots   map[string][]slot
	pruneAt int
}

// NewGuest uses the options' Bucket, ChunkCache, CacheBytes and LoadBytes.
func NewGuest(options Options) *Guest {
	options = options.withDefaults()
	return &Guest{options: options, cache: &cache{capacity: options.CacheBytes}, slots: map[string][]slot{}}
}

// Begin returns a transaction that sees a manifest's tables, and names new row groups with
// the prefix. It is never committed or rolled back: its Writers and Deleters are handed over.
func (g *Guest) Begin(m *Manifest, prefix string) *Txn {
	s := &Store{options: g.options, cache: g.cache, reaper: newReaper(), smallTableRows: smallTableRows}
	s.options.ChunkRows = m.ChunkRows
	s.remote = &remote{bucket: g.options.Bucket, cache: g.options.ChunkCache, prefix: prefix}
	base := newSnapshot()
	for _, table := range m.Tables {
		d := emptyDataSet(s, &table.Definition)
		var layers []*layer
		for _, r := range table.Segments {
			groups := s.groupsOf(r.Groups, d.rows)
			for _, group := range groups {
				group.enclosed = table.Enclosed[group.record.ID]
			}
			g.shareSlots(groups)
			layers = append(layers, d.newLayer(layers, newSegment(groups, nil, r.Layout, nil), r.Follows))
		}
		base = base.with(d.with(layers, rowSetOf(table.Deleted)))
	}
	return newTxn(s, base)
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
