package storage

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/internal/durable"
)

const storeFolder = "store"

const formatFile, formatPrefix = "FORMAT", "tutti format "

// restoringFormat stands in the FORMAT file until a restore is complete.
const restoringFormat = "incomplete restore\n"

// readFormat returns 0 if dir has no FORMAT file, and fails if this build cannot read the store.
func readFormat(files vfs.FS, dir string) (version int, err error) {
	path := files.PathJoin(dir, formatFile)
	text, err := durable.ReadFile(files, path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	version, err = strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(string(text), formatPrefix)))
	switch {
	case string(text) == restoringFormat:
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `data folder "%s" is from a restore that did not finish`, dir).
			WithHint("Empty it and restore again.")
	case err != nil || version < 1:
		return 0, errLoss(`the file "%s" is damaged`, path)
	case version > FormatVersion:
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
			`data folder "%s" has format version %d, but this Tutti reads only up to version %d`, dir, version, FormatVersion).
			WithHint("Use the newer Tutti that wrote it.")
	}
	return version, nil
}

func writeFormat(files vfs.FS, dir string) error {
	return durable.WriteFile(files, files.PathJoin(dir, formatFile), []byte(formatPrefix+strconv.Itoa(FormatVersion)+"\n"))
}

func (s *Store) catalogDir() string { return s.options.FS.PathJoin(s.dir, storeFolder) }

func (s *Store) controlPath() string { return controlPath(s.options.FS, s.dataFolder, s.dir) }

// RemoveChild deletes what is left in the data folder of a store that had this one as its Parent.
func (s *Store) RemoveChild(dir string) error {
	files := s.options.FS
	return errors.Join(files.RemoveAll(controlPath(files, s.dataFolder, dir)), files.RemoveAll(dir))
}

// makeFolder makes dir and any parents that are missing, so that they survive a crash.
func makeFolder(files vfs.FS, dir string) error {
	parent := files.PathDir(dir)
	if _, err := files.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return nil // any other trouble shows when the folder is used
	}
	if err := makeFolder(files, parent); err != nil {
		return err
	}
	if err := files.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return durable.SyncFolder(files, parent)
}

const lockFile = "LOCK"

// ownNames are the entries of a data folder that Tutti empties or overwrites without asking.
var ownNames = []string{storeFolder, controlFile, "cache", "databases", "jobs", "pgpass", "scratch"}

// LockFolder keeps other processes out of a data folder, which it makes if need be. It
// refuses one that Tutti has never used, if using it would destroy something there.
func LockFolder(files vfs.FS, dir string) (io.Closer, error) {
	if err := errors.Join(makeFolder(files, dir), checkOwnNames(files, dir)); err != nil {
		return nil, err
	}
	lock, err := files.Lock(files.PathJoin(dir, lockFile))
	if _, cannotCreate := errors.AsType[*fs.PathError](err); err != nil && !cannotCreate {
		return nil, sqlerr.New(sqlerr.ObjectInUse, `data folder "%s" is in use by another Tutti process`, dir).
			WithHint("Stop that process, or choose another folder with --data.")
	}
	return lock, err
}

func checkOwnNames(files vfs.FS, dir string) error {
	names, _ := files.List(dir) // any trouble shows when the folder is locked
	if slices.Contains(names, lockFile) || slices.Contains(names, formatFile) {
		return nil
	}
	if c, _ := readControl(files, files.PathJoin(dir, controlFile)); c.Store != "" {
		return nil
	}
	for _, name := range ownNames {
		if slices.Contains(names, name) && !isEmptyFolder(files, files.PathJoin(dir, name)) {
			return sqlerr.New(sqlerr.ObjectInUse, `"%s" is not a data folder, and Tutti would overwrite "%s" in it`, dir, name).
				WithHint("Choose a new or empty folder with --data.")
		}
	}
	return nil
}

func isEmptyFolder(files vfs.FS, path string) bool {
	names, err := files.List(path)
	return err == nil && len(names) == 0
}
