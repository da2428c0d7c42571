package txn

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/catalog/record"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/changelog"
	"github.com/tutti-sql/tutti/storage/keys"
)

// storedRecords are a database's records, sorted out by kind.
type storedRecords struct {
	definitions map[catalog.ID][]byte
	segments    map[catalog.ID][][]byte
	deleted     map[catalog.ID]map[uint64][]byte
}

// Load makes the current snapshot from the stored records, which are given by key.
func (s *Manager) Load(records map[string][]byte) error {
	stored := storedRecords{map[catalog.ID][]byte{}, map[catalog.ID][][]byte{}, map[catalog.ID]map[uint64][]byte{}}
	for _, key := range slices.Sorted(maps.Keys(records)) {
		if err := s.loadRecord([]byte(key), records[key], stored); err != nil {
			return record.ErrDamaged.WithDetail("The record %q cannot be read.", key)
		}
	}
	definitions, err := record.Load(stored.definitions)
	if err != nil {
		return err
	}
	loaded := s.current.withDefinitions(s, definitions)
	for id, empty := range loaded.tables.All() {
		d, err := empty.Loaded(stored.segments[id], stored.deleted[id])
		if err != nil {
			return record.ErrDamaged.WithDetail("The segments of table %d cannot be read: %v.", id, err)
		}
		loaded = loaded.with(d)
		delete(stored.segments, id)
	}
	for id := range stored.segments {
		return record.ErrDamaged.WithDetail("Table %d has rows but no definition.", id)
	}
	s.current, s.head = loaded, loaded
	needed, err := s.log.Load(records, loaded.commit, stored.definitions)
	if len(needed) > 0 {
		s.keepLogged(needed)
	}
	return err
}

func (s *Manager) loadRecord(key, value []byte, stored storedRecords) (err error) {
	defer sqlerr.Recover(&err) // a key may be too short
	switch {
	case bytes.Equal(key, keys.LastID):
		return load(value, s.lastID.Store)
	case bytes.Equal(key, keys.LastCommit):
		return load(value, func(n changelog.Number) { s.current.commit = n })
	case keys.InChangeLog(key):
	case key[0] == keys.MetaPrefix:
		return load(value, func(meta []byte) { s.current.setMeta(string(key[1:]), string(meta)) })
	case key[0] == keys.CounterPrefix:
		return load(value, func(at catalog.Position) { s.counters.Get(keys.IDOf(key), at) })
	case key[0] == keys.DefinitionPrefix:
		stored.definitions[keys.IDOf(key)] = value
	case key[0] == keys.SegmentPrefix:
		id := keys.IDOf(key)
		if !bytes.Equal(key, keys.Segment(id, len(stored.segments[id]))) {
			return errors.New("the segment before it is missing")
		}
		stored.segments[id] = append(stored.segments[id], value)
	case key[0] == keys.DeletedPrefix:
		id := keys.IDOf(key)
		if stored.deleted[id] == nil {
			stored.deleted[id] = map[uint64][]byte{}
		}
		stored.deleted[id][keys.DeletedGroupOf(key)] = value
	default:
		return errors.New("unknown key")
	}
	return nil
}

func load[T any](value []byte, use func(T)) error {
	var record T
	if err := json.Unmarshal(value, &record); err != nil {
		return err
	}
	use(record)
	return nil
}
