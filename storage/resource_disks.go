package storage

import (
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// dataFolder is the recorded path of disk 0.
const dataFolder = "."

// diskPaths returns paths as they are recorded: absolute, or relative to the data
// folder if they are inside it, so that it can be moved or copied whole.
func diskPaths(dir string, disks []string) (paths []string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	for _, path := range disks {
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		if inside, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(inside) {
			path = inside
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func newStoreName() string { return "tutti-" + strings.ToLower(rand.Text()[:12]) }

// saveRoot adds newly listed disks to the root, and sets up a new store.
func (s *Store) saveRoot(root *rootRecord, listed []string) error {
	for _, path := range listed {
		if path != dataFolder && !slices.Contains(root.Disks, path) {
			root.Disks = append(root.Disks, path)
		}
	}
	return s.writeRecords(func(b *recordBatch) {
		if root.Name == "" {
			root.Name = newStoreName()
			s.lastID.Store(uint32(catalog.FirstID) - 1)
			s.current.schemas[defaultSchema] = s.newID()
			b.set(nameKey(prefixSchema, defaultSchema), s.current.schemas[defaultSchema])
		}
		b.set(rootKey, root)
	})
}

func (s *Store) openResourceDisks(data string, root rootRecord, paths []string, live map[int][]*RowGroup) error {
	files := s.options.FS
	s.disks = append(s.disks, make([]*disk, len(root.Disks))...)
	for i, path := range root.Disks {
		number := i + 1
		listed, holdsData := slices.Contains(paths, path), len(live[number]) > 0
		if !filepath.IsAbs(path) {
			path = files.PathJoin(data, path)
		}
		dir := files.PathJoin(path, root.Name)
		if _, err := files.Stat(dir); err != nil && holdsData {
			return sqlerr.New(sqlerr.UndefinedFile, `resource disk "%s" holds tables' data but is missing: %v`, path, err).
				WithHint(`Put the folder "%s" back at that path.`, dir)
		} else if err != nil && !listed {
			continue
		}
		d, err := openDisk(files, number, dir, holdsData, storeBlockCache)
		if err != nil {
			return err
		}
		if s.disks[number] = d; listed {
			s.targets = append(s.targets, d)
		}
	}
	if len(paths) == 0 || slices.Contains(paths, dataFolder) {
		s.targets = append(s.targets, s.disks[0])
	}
	return nil
}
