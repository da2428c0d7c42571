package storage

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tutti-sql/tutti/storage/keys"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/internal/durable"
)

// Recover opens for writing a store that Verify returned. It makes or migrates the store if need
// be, and deletes the chunks that no committed transaction refers to. It may be interrupted
// at any point. After an error the store must be closed.
func (s *Store) Recover() error {
	steps := []func() error{
		s.openCatalog, s.sweepCounters, s.openResourceDisks, s.saveRoot, s.claimDisks, s.openBucket, s.purge, s.sweepDisks,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return ioError(err)
		}
	}
	s.recovery = nil
	s.startCompactor()
	return nil
}

func (s *Store) openCatalog() error {
	files, format := s.options.FS, s.recovery.format
	s.root.Name = cmp.Or(s.root.Name, newStoreName())
	if format < FormatVersion {
		// The control file comes first, as from format 2 on a folder without one is refused.
		err := makeFolder(files, s.dir)
		if c := (control{Store: s.root.Name, Start: s.recovery.tokens[0], Creating: format == 0}); err == nil && c.Start == "" {
			err = durable.WriteFile(files, s.controlPath(), c.encode())
		}
		if err == nil && format == 0 {
			err = files.RemoveAll(s.catalogDir()) // what an interrupted creation left
		} else if err == nil {
			err = writeFormat(files, s.dir) // keeps older builds away from migrated records
		}
		if err != nil {
			return err
		}
	}
	d, err := openDisk(checkedFS{files}, 0, s.catalogDir(), format > 0, storeBlockCache)
	if err != nil {
		return err
	}
	d.writes, d.watermark = s.writes, newWatermark()
	s.disks = []*disk{d}
	if s.options.Salvage {
		return d.write(pebble.NoSync, func(b *pebble.Batch) error {
			return b.Set(keys.WriteCount, writeCount{s.writes, s.writes}.encode(), nil)
		})
	}
	return nil
}

// saveRoot records this start, in one write with the migrated records or a new store's first schema.
func (s *Store) saveRoot() error {
	r, root := s.recovery, &s.root
	s.start = newObjectName()
	if root.Starts == nil {
		root.Starts = map[int][]string{}
	}
	for _, d := range s.disks {
		if d != nil {
			root.Starts[d.number] = []string{r.tokens[d.number], s.start}
		}
	}
	if s.options.Bucket != nil {
		root.Tokens = []string{r.tokens[bucketPlace], s.start}
	}
	root.Format, root.Purge = FormatVersion, root.Purge || len(r.migrated) > 0
	if err := s.key.Save(); err != nil {
		return err
	}
	old := s.current
	if s.lastID.Load() == 0 {
		s.lastID.Store(uint32(catalog.FirstID) - 1)
		first := &catalog.Schema{ID: s.newID(), Name: catalog.FirstSchemaName, About: catalog.FirstSchema()}
		definitions, err := old.definitions.Put(first)
		if err != nil {
			return err
		}
		s.current = old.withDefinitions(s, definitions)
		s.head = s.current
	}
	err := s.writeRecords(func(b *recordBatch) {
		writeDefinitions(b, old, s.current)
		for key, record := range r.migrated {
			b.setEncoded([]byte(key), record)
		}
		b.set(keys.Root, root)
	})
	if err == nil && r.format == 0 {
		err = writeFormat(s.options.FS, s.dir)
	}
	return err
}

// control returns the store's control record as of now.
func (s *Store) control() control {
	return control{Acknowledged: s.disks[0].watermark.load(), Store: s.root.Name, Start: s.start, Home: s.home}
}

// claimDisks writes this start's control file on each disk.
func (s *Store) claimDisks() error {
	files := s.options.FS
	for _, d := range s.disks {
		if d == nil {
			continue
		}
		path := files.PathJoin(d.dir, controlFile)
		if d.number == 0 {
			path = s.controlPath()
		}
		if err := durable.WriteFile(files, path, s.control().encode()); err != nil {
			return err
		}
		if err := s.disks[0].watermark.keepIn(files, path); err != nil {
			return err
		}
		// A copy of the disk from before this start may hold dead groups whose numbers are given out again.
		s.root.Starts[d.number] = []string{s.start}
	}
	return s.updateRoot()
}

// updateRoot stores the root, which the next synced write makes durable.
func (s *Store) updateRoot() error {
	return s.disks[0].write(pebble.NoSync, func(batch *pebble.Batch) error {
		b := recordBatch{batch: batch}
		b.set(keys.Root, s.root)
		return b.err
	})
}

// purge rewrites the catalog's files without the records that a migration replaced, as those may hold passwords.
func (s *Store) purge() error {
	if !s.root.Purge {
		return nil
	}
	err := s.disks[0].modify(func(db *pebble.DB) error {
		return db.Compact(context.Background(), keys.Root, []byte{math.MaxUint8}, false)
	})
	if err != nil {
		return err
	}
	s.root.Purge = false
	return s.updateRoot()
}

func (s *Store) sweepDisks() (err error) {
	live := s.liveGroups()
	for _, d := range s.disks {
		if d != nil {
			err = errors.Join(err, d.sweep(live[d.number]))
		}
	}
	return err
}

// liveGroups returns the committed row groups of each disk.
func (s *Store) liveGroups() map[int][]*RowGroup {
	live := map[int][]*RowGroup{}
	for _, g := range s.committedGroups() {
		if g.record.Object == nil {
			live[g.record.Disk] = append(live[g.record.Disk], g)
		}
	}
	return live
}

func (s *Store) committedGroups() (groups []*RowGroup) {
	for _, d := range s.current.tables.All() {
		groups = append(groups, groupsIn(d.layers)...)
	}
	return groups
}

// sweep deletes every row group but the live ones, without reading the ingested ones.
func (d *disk) sweep(live []*RowGroup) error {
	ingested, logged := []uint64{math.MaxUint64}, map[uint64]bool{}
	for _, g := range live {
		if g.record.Ingested {
			ingested = append(ingested, g.record.ID)
		} else {
			logged[g.record.ID] = true
		}
	}
	slices.Sort(ingested)
	first := uint64(0)
	for _, end := range ingested {
		if err := d.exciseIfUsed(first, end); err != nil {
			return err
		}
		first = end + 1
	}
	var dead [][]byte
	err := d.scan([]byte{keys.LoggedPrefix}, []byte{keys.LoggedPrefix + 1}, func(key, _ []byte) (bool, error) {
		if !logged[keys.GroupOf(key)] {
			dead = append(dead, slices.Clone(key))
		}
		return true, nil
	})
	if err != nil || len(dead) == 0 {
		return err
	}
	// The numbers of dead groups may be given out again, so they must stay dead.
	return d.deleteKeys(pebble.Sync, dead)
}

func (d *disk) exciseIfUsed(first, end uint64) error {
	if first == end {
		return nil
	}
	if used, err := d.hasIngested(first, end); !used && err == nil {
		return nil
	}
	return d.excise(first, end) // also if what is there cannot be read
}

// hasIngested reports whether the disk has any of the large row groups from first up to end.
func (d *disk) hasIngested(first, end uint64) (found bool, err error) {
	err = d.scan(keys.Group(keys.IngestedPrefix, first, 0), keys.Group(keys.IngestedPrefix, end, 0), func(_, _ []byte) (bool, error) {
		found = true
		return false, nil
	})
	return found, err
}
