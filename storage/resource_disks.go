package storage

import (
	"path/filepath"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/segment"
)

// dataFolder is the recorded path of disk 0.
const dataFolder = "."

// diskPaths returns paths as they are recorded: absolute, or relative to the store's folder
// if they are inside the data folder, so that this can be moved or copied whole.
func (s *Store) diskPaths(disks []string) (paths []string, err error) {
	dir, err := filepath.Abs(s.dir)
	if err != nil {
		return nil, err
	}
	for _, path := range disks {
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		if inside, err := filepath.Rel(filepath.Dir(s.home), path); err == nil && filepath.IsLocal(inside) {
			if path, err = filepath.Rel(dir, path); err != nil {
				return nil, err
			}
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// diskDir returns the store's folder on the resource disk with a recorded path.
func (s *Store) diskDir(path string) string {
	if filepath.IsAbs(path) {
		return s.options.FS.PathJoin(path, s.root.Name)
	}
	return s.options.FS.PathJoin(s.dir, path, s.root.Name)
}

func (s *Store) verifyResourceDisks() error {
	live := segment.ByDisk(s.neededGroups())
	for i, path := range s.root.Disks {
		// A path that was recorded as absolute may lie in the data folder all the same.
		if filepath.IsAbs(path) {
			recorded, err := s.diskPaths([]string{path})
			if err != nil {
				return err
			}
			s.root.Disks[i] = recorded[0]
		}
		if err := s.verifyResourceDisk(i+1, s.root.Disks[i], live[i+1]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) verifyResourceDisk(number int, path string, groups []*segment.RowGroup) error {
	files, dir, tokens := s.options.FS, s.diskDir(path), s.root.Starts[number]
	if names, _ := files.List(dir); len(names) == 0 {
		if len(groups) == 0 {
			return nil
		}
		return sqlerr.New(sqlerr.UndefinedFile, `resource disk "%s" holds tables' data but is missing`,
			files.PathDir(dir)).
			WithHint(`Put the folder "%s" back at that path.`, dir)
	}
	controlPath := files.PathJoin(dir, datadir.ControlFile)
	c, refusal := datadir.ReadControl(files, controlPath)
	switch {
	case refusal != nil:
	case c.Store == "" && len(groups) == 0: // its first start was interrupted
		return nil
	case c.Store == "" && !knows(tokens, ""):
		refusal = datadir.ErrLoss(`the file "%s" is missing`, controlPath)
	default:
		if !filepath.IsAbs(path) {
			c.Home = "" // a copy of the data folder has a copy of the disk
		}
		refusal = s.checkShared(`resource disk "`+files.PathDir(dir)+`"`, c, tokens)
	}
	if err := s.unlessWaived(refusal); err != nil {
		return err
	}
	s.recovery.tokens[number] = c.Start
	return s.inspect(number, dir, func(d *disk.Disk) error { return s.verifyGroups(d, groups) })
}

// openResourceDisks adds newly listed disks to the root, and opens those that are listed or still there.
func (s *Store) openResourceDisks() error {
	files, listed, live := s.options.FS, s.recovery.listed, segment.ByDisk(s.neededGroups())
	for _, path := range listed {
		if path != dataFolder && !slices.Contains(s.root.Disks, path) {
			s.root.Disks = append(s.root.Disks, path)
		}
	}
	s.groups.Disks = append(s.groups.Disks, make([]*disk.Disk, len(s.root.Disks))...)
	for i, path := range s.root.Disks {
		number, dir, isListed := i+1, s.diskDir(path), slices.Contains(listed, path)
		if _, err := files.Stat(dir); err != nil && !isListed {
			continue
		}
		d, err := disk.Open(files, number, dir, len(live[number]) > 0)
		if err != nil {
			return err
		}
		s.groups.Disks[number] = d
		if isListed {
			s.groups.Targets = append(s.groups.Targets, d)
		}
	}
	if len(listed) == 0 || slices.Contains(listed, dataFolder) {
		s.groups.Targets = append(s.groups.Targets, s.groups.Disks[0])
	}
	return nil
}
