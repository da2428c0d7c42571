package storage

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/migrate"
)

var errDamagedCatalog = sqlerr.New(sqlerr.DataCorrupted, "the stored catalog is damaged")

// loadCatalog makes the current snapshot from a disk's records, which it migrates in memory if they are older.
func (s *Store) loadCatalog(d *disk) (written writeCount, err error) {
	old := migrate.Records{}
	err = d.scan(rootKey, nil, func(key, value []byte) (more bool, err error) {
		switch {
		case bytes.Equal(key, writeCountKey):
			err = written.add(value)
		case bytes.Equal(key, rootKey) || s.root.Format >= FormatVersion:
			err = s.loadRecord(key, value)
		default:
			old[string(key)] = slices.Clone(value)
		}
		return true, err
	})
	if err == nil && len(old) > 0 {
		err = s.loadMigrated(old)
	}
	if err != nil {
		return written, err
	}
	for id, d := range s.current.tables {
		s.current.tables[id] = d.withLayers(d.layers) // counts the deleted rows
	}
	return written, nil
}

func (s *Store) loadMigrated(old migrate.Records) error {
	if s.root.Name == "" {
		return errDamagedCatalog
	}
	records := maps.Clone(old)
	if err := migrate.Run(records, cmp.Or(s.root.Format, 1), s.key); err != nil {
		return errDamagedCatalog.WithDetail("It cannot be brought to format %d: %v.", FormatVersion, err)
	}
	changed := map[string][]byte{}
	for key := range old {
		if records[key] == nil {
			changed[key] = nil
		}
	}
	for _, key := range slices.Sorted(maps.Keys(records)) {
		if err := s.loadRecord([]byte(key), records[key]); err != nil {
			return err
		}
		if !bytes.Equal(records[key], old[key]) {
			changed[key] = records[key]
		}
	}
	s.recovery.migrated = changed
	return nil
}

// loadRecord adds one record to the current snapshot. A table comes before its segments.
func (s *Store) loadRecord(key, value []byte) error {
	if err := s.decodeRecord(key, value); err != nil {
		return errDamagedCatalog.WithDetail("The record %q cannot be read.", key)
	}
	return nil
}

func (s *Store) decodeRecord(key, value []byte) (err error) {
	defer sqlerr.Recover(&err)
	c := s.current
	switch key[0] {
	case prefixRoot:
		if len(key) == len(rootKey) {
			return json.Unmarshal(value, &s.root)
		}
		return load(value, s.lastID.Store)
	case prefixMeta:
		name := string(key[1:])
		return cmp.Or(load(value, func(meta []byte) { c.meta[name] = meta }), checkMeta(name, c.meta[name]))
	case prefixSchema:
		return load(value, func(id catalog.ID) { c.schemas[string(key[1:])] = id })
	case prefixView:
		return load(value, func(v *catalog.View) {
			v.Columns = catalog.Numbered(v.Columns)
			c.views[v.ID], c.names[v.Name] = v, v.ID
		})
	case prefixTable:
		return load(value, func(t catalog.Table) {
			c.tables[t.ID] = emptyDataSet(s, t)
			maps.Insert(c.names, namesOf(&t))
		})
	case prefixSequence:
		return load(value, func(q *catalog.Sequence) { c.sequences[q.ID], c.names[q.Name] = q, q.ID })
	case prefixAbout:
		return load(value, func(a catalog.About) { c.about[keyID(key)] = a })
	case prefixCounter:
		return load(value, func(at catalog.Position) { s.counter(keyID(key), at) })
	case prefixDeleted:
		d := c.tables[keyID(key)]
		if d.deleted == nil {
			d.deleted = rowSet{}
		}
		rows := deletedRows(value)
		d.deleted[binary.BigEndian.Uint64(key[5:])] = rows
		return nil
	case prefixSegment:
		id := keyID(key)
		return load(value, func(r segmentRecord) {
			d := c.tables[id]
			seg := newSegment(s.groupsOf(r.Groups, d.rows), s.groupsOf(r.Index, d.index), r.Layout, r.sketches())
			c.tables[id] = d.withLayers(append(d.layers, d.newLayer(d.layers, seg, r.Follows)))
		})
	}
	return errDamagedCatalog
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
