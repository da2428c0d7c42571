package changelog

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/catalog/immutable"
	"github.com/tutti-sql/tutti/catalog/record"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Needed is the row groups that one commit's entry names.
type Needed struct {
	Commit Number
	Groups []*segment.RowGroup
}

// Load reads the log from a store's records, which are given by key, and returns the row groups
// that it needs, oldest commit first. last is the last commit, and definitions are the catalog's
// records after it.
func (l *Log) Load(records map[string][]byte, last Number, definitions map[catalog.ID][]byte) ([]Needed, error) {
	for key, value := range records {
		if key[0] != keys.SubscriptionPrefix {
			continue
		}
		var position Number
		if json.Unmarshal(value, &position) != nil || position > last {
			return nil, record.ErrDamaged.WithDetail("The record %q cannot be read.", key)
		}
		l.positions[key[1:]] = position
	}
	if len(l.positions) == 0 {
		return nil, nil
	}
	var stored immutable.Map[catalog.ID, []byte]
	for id, value := range definitions {
		stored = stored.With(id, value)
	}
	var needed []Needed
	least := leastOf(l.positions)
	for n := last; n > least; n-- {
		var e Entry
		if err := decodeEntry(n, records[string(keys.Change(uint64(n)))], &e); err != nil {
			return nil, err
		}
		if len(e.Undo) > 0 {
			l.catalogs = append(l.catalogs, lazily(n, stored))
			stored = e.undo(stored)
		}
		for _, t := range e.Tables {
			needed = append(needed, Needed{n, l.groups.GroupsOf(slices.Concat(t.Deleted, t.Added))})
		}
	}
	l.catalogs = append(l.catalogs, lazily(least, stored))
	slices.Reverse(l.catalogs)
	slices.Reverse(needed)
	l.last, l.durable = last, last
	l.acknowledged.Store(uint64(least))
	return needed, nil
}

// undo returns the catalog's records as they were before the entry's commit.
func (e *Entry) undo(records immutable.Map[catalog.ID, []byte]) immutable.Map[catalog.ID, []byte] {
	for id, old := range e.Undo {
		if string(old) == "null" {
			records = records.Without(id)
		} else {
			records = records.With(id, old)
		}
	}
	return records
}

func lazily(from Number, records immutable.Map[catalog.ID, []byte]) catalogVersion {
	return catalogVersion{from, sync.OnceValues(func() (*catalog.Snapshot, error) {
		return record.Load(maps.Collect(records.All()))
	})}
}
