package storage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog/record"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/keys"
)

// loadCatalog makes the current snapshot from a disk's records, which it migrates in memory if they are
// older. It returns how many synced writes the disk has.
func (s *Store) loadCatalog(d *disk.Disk) (count uint64, err error) {
	records := map[string][]byte{}
	err = d.Scan(keys.Root, nil, func(key, value []byte) (more bool, err error) {
		switch {
		case bytes.Equal(key, keys.WriteCount):
			count, s.writes, err = disk.ReadWriteCount(value)
		case bytes.Equal(key, keys.Root):
			if json.Unmarshal(value, &s.root) != nil {
				err = record.ErrDamaged.WithDetail("The root record cannot be read.")
			}
		default:
			records[string(key)] = slices.Clone(value)
		}
		return true, err
	})
	if err == nil && s.root.Format < datadir.FormatVersion && len(records) > 0 {
		err = s.migrate(records)
	}
	if err == nil {
		err = s.Load(records)
	}
	return count, err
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
		return record.ErrDamaged.WithDetail("It cannot be brought to format %d: %v.", datadir.FormatVersion, err)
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
