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
)

const storeFolder = "store"

const formatFile, formatPrefix = "FORMAT", "tutti format "

// checkFormat reports whether dir has a store, and fails if this build cannot read it.
func checkFormat(files vfs.FS, dir string) (exists bool, err error) {
	f, err := files.Open(files.PathJoin(dir, formatFile))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	text, err := io.ReadAll(io.LimitReader(f, 64))
	if err := errors.Join(err, f.Close()); err != nil {
		return false, err
	}
	version, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(string(text), formatPrefix)))
	switch {
	case err != nil || version < 1:
		return false, sqlerr.New(sqlerr.DataCorrupted, `the %s file in data folder "%s" is damaged`, formatFile, dir)
	case version > FormatVersion:
		return false, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
			`data folder "%s" has format version %d, but this Tutti reads only up to version %d`, dir, version, FormatVersion).
			WithHint("Use the newer Tutti that wrote it.")
	}
	return true, nil
}

func writeFormat(files vfs.FS, dir string) error {
	return writeFormatText(files, dir, formatPrefix+strconv.Itoa(FormatVersion)+"\n")
}

func writeFormatText(files vfs.FS, dir, text string) error {
	path := files.PathJoin(dir, formatFile)
	f, err := files.Create(path+".new", vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = io.WriteString(f, text)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := files.Rename(path+".new", path); err != nil {
		return err
	}
	return syncFolder(files, dir)
}

func syncFolder(files vfs.FS, dir string) error {
	f, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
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
	return syncFolder(files, parent)
}

const lockFile = "LOCK"

// ownNames are the entries of a data folder that Tutti empties or overwrites without asking.
var ownNames = []string{storeFolder, "cache", "databases", "jobs", "pgpass", "scratch"}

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
