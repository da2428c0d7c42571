package storage

import (
	"cmp"
	"errors"

	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/internal/durable"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/objectstore"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Recover opens for writing a store that Verify returned. It makes or migrates the store if need
// be, and deletes the chunks that no committed transaction refers to. It may be interrupted
// at any point. After an error the store must be closed.
func (s *Store) Recover() error {
	steps := []func() error{
		s.openCatalog, s.openResourceDisks, s.saveRoot, s.claimDisks, s.openBucket, s.purge, s.sweepDisks,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return disk.Error(err)
		}
	}
	s.recovery = nil
	s.StartCompactor()
	return nil
}

func (s *Store) openCatalog() error {
	files, format := s.options.FS, s.recovery.format
	s.root.Name = cmp.Or(s.root.Name, datadir.NewStoreName())
	if format < datadir.FormatVersion {
		// The control file comes first, as from format 2 on a folder without one is refused.
		err := durable.MakeFolder(files, s.dir)
		c := (datadir.Control{Store: s.root.Name, Start: s.recovery.tokens[0], Creating: format == 0})
		if err == nil && c.Start == "" {
			err = durable.WriteFile(files, s.controlPath(), c.Encode())
		}
		if err == nil && format == 0 {
			err = files.RemoveAll(s.catalogDir()) // what an interrupted creation left
		} else if err == nil {
			err = datadir.WriteFormat(files, s.dir) // keeps older builds away from migrated records
		}
		if err != nil {
			return err
		}
	}
	d, err := disk.Open(files, 0, s.catalogDir(), format > 0)
	if err != nil {
		return err
	}
	d.CountWrites(s.writes)
	s.groups.Disks = []*disk.Disk{d}
	if s.options.Salvage {
		return d.ForgetLostWrites()
	}
	return nil
}

// saveRoot records this start, in one write with the migrated records or a new store's first schema.
func (s *Store) saveRoot() error {
	r, root := s.recovery, &s.root
	s.start = objectstore.NewObjectName()
	if root.Starts == nil {
		root.Starts = map[int][]string{}
	}
	for _, d := range s.openDisks() {
		root.Starts[d.Number()] = []string{r.tokens[d.Number()], s.start}
	}
	if s.options.Bucket != nil {
		root.Tokens = []string{r.tokens[bucketPlace], s.start}
	}
	root.Format, root.Purge = datadir.FormatVersion, root.Purge || len(r.migrated) > 0
	if err := s.key.Save(); err != nil {
		return err
	}
	err := s.Open(func(b *disk.Batch) {
		for key, value := range r.migrated {
			if value == nil {
				b.Delete([]byte(key))
			} else {
				b.Set([]byte(key), value)
			}
		}
		b.SetJSON(keys.Root, root)
	})
	if err == nil && r.format == 0 {
		err = datadir.WriteFormat(s.options.FS, s.dir)
	}
	return err
}

// control returns the store's control record as of now.
func (s *Store) control() datadir.Control {
	return datadir.Control{
		Acknowledged: s.catalogDisk().Acknowledged(), Store: s.root.Name, Start: s.start, Home: s.home,
	}
}

// claimDisks writes this start's control file on each disk.
func (s *Store) claimDisks() error {
	files := s.options.FS
	for _, d := range s.openDisks() {
		path := files.PathJoin(d.Dir(), datadir.ControlFile)
		if d.Number() == 0 {
			path = s.controlPath()
		}
		if err := durable.WriteFile(files, path, s.control().Encode()); err != nil {
			return err
		}
		if err := s.catalogDisk().ReportTo(path); err != nil {
			return err
		}
		// A copy of the disk from before this start may hold dead groups whose numbers are given out again.
		s.root.Starts[d.Number()] = []string{s.start}
	}
	return s.updateRoot()
}

// updateRoot stores the root, which the next synced write makes durable.
func (s *Store) updateRoot() error {
	return s.catalogDisk().Write(func(b *disk.Batch) { b.SetJSON(keys.Root, s.root) })
}

// purge rewrites the catalog's files without the records that a migration replaced, as those may hold passwords.
func (s *Store) purge() error {
	if !s.root.Purge {
		return nil
	}
	if err := s.catalogDisk().CompactFrom(keys.Root); err != nil {
		return err
	}
	s.root.Purge = false
	return s.updateRoot()
}

func (s *Store) sweepDisks() (err error) {
	live := segment.ByDisk(s.neededGroups())
	for _, d := range s.openDisks() {
		err = errors.Join(err, segment.Sweep(d, live[d.Number()]))
	}
	return err
}
