package storage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/catalog/record"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/keys"
)

// loadCatalog makes the current snapshot from a disk's records, which it migrates in memory if they are older.
func (s *Store) loadCatalog(d *disk) (written writeCount, err error) {
	records := map[string][]byte{}
	err = d.scan(keys.Root, nil, func(key, value []byte) (more bool, err error) {
		switch {
		case bytes.Equal(key, keys.WriteCount):
			err = written.add(value)
		case bytes.Equal(key, keys.Root):
			err = unreadable(key, json.Unmarshal(value, &s.root))
		default:
			records[string(key)] = slices.Clone(value)
		}
		return true, err
	})
	if err == nil && s.root.Format < FormatVersion && len(records) > 0 {
		err = s.migrate(records)
	}
	if err == nil {
		err = s.loadRecords(records)
	}
	return written, err
}

// migrate brings the records up to date in place, and notes the changes for Recover to write.
func (s *Store) migrate(records map[string][]byte) error {
	if s.root.Name == "" {
		return record.ErrDamaged
	}
	from, old := cmp.Or(s.root.Format, 1), maps.Clone(records)
	if s.options.Migrate == nil {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `data folder "%s" has format version %d`, s.dir, from)
	}
	if err := s.options.Migrate(records, from, s.key); err != nil {
		return record.ErrDamaged.WithDetail("It cannot be brought to format %d: %v.", FormatVersion, err)
	}
	changed := map[string][]byte{}
	for key := range old {
		if records[key] == nil {
			changed[key] = nil
		}
	}
	for key, value := range records {
		if !bytes.Equal(value, old[key]) {
			changed[key] = value
		}
	}
	s.recovery.migrated = changed
	return nil
}

func (s *Store) loadRecords(records map[string][]byte) error {
	stored := map[catalog.ID][]byte{}
	for key, value := range records {
		if key[0] == keys.DefinitionPrefix && len(key) == len(keys.Definition(0)) {
			stored[keys.IDOf([]byte(key))] = value
			delete(records, key)
		}
	}
	definitions, err := record.Load(stored)
	if err != nil {
		return err
	}
	s.current = s.current.withDefinitions(s, definitions)
	s.head = s.current
	// A table's segments come in order, and before its deleted rows.
	for _, key := range slices.Sorted(maps.Keys(records)) {
		if err := s.loadRecord([]byte(key), records[key]); err != nil {
			return unreadable([]byte(key), err)
		}
	}
	for id, d := range s.current.tables.All() {
		s.current.tables = s.current.tables.With(id, d.withLayers(d.layers)) // counts the deleted rows
	}
	return nil
}

func unreadable(key []byte, cause error) error {
	if cause == nil {
		return nil
	}
	return record.ErrDamaged.WithDetail("The record %q cannot be read.", key)
}

func (s *Store) loadRecord(key, value []byte) (err error) {
	defer sqlerr.Recover(&err)
	c := s.current
	switch key[0] {
	case keys.RootPrefix:
		return load(value, s.lastID.Store)
	case keys.MetaPrefix:
		return load(value, func(meta []byte) { c.setMeta(string(key[1:]), string(meta)) })
	case keys.CounterPrefix:
		return load(value, func(at catalog.Position) { s.counter(keys.IDOf(key), at) })
	case keys.DeletedPrefix:
		d := c.tables.Get(keys.IDOf(key))
		if d.deleted == nil {
			d.deleted = rowSet{}
		}
		d.deleted[keys.DeletedGroupOf(key)] = deletedRows(value)
		return nil
	case keys.SegmentPrefix:
		id := keys.IDOf(key)
		return load(value, func(r segmentRecord) {
			d := c.tables.Get(id)
			seg := newSegment(s.groupsOf(r.Groups, d.rows), s.groupsOf(r.Index, d.index), r.Layout, r.sketches())
			c.tables = c.tables.With(id, d.withLayers(append(d.layers, d.newLayer(d.layers, seg, r.Follows))))
		})
	}
	return record.ErrDamaged
}

func load[T any](value []byte, use func(T)) error {
	var record T
	if err := json.Unmarshal(value, &record); err != nil {
		return err
	}
	use(record)
	return nil
}

func (s *Store) groupsOf(records []groupRecord, of *shape) (groups []*RowGroup) {
	for _, r := range records {
		groups = append(groups, newRowGroup(s, of.types, r))
		s.lastGroup.Store(max(s.lastGroup.Load(), r.ID))
	}
	return groups
}
