// Package datadir keeps the small files that identify a data folder.
package datadir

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

// FormatVersion is the version of the stored form that this build reads and writes.
const FormatVersion = 2

// StoreFolder holds the Pebble store that has the catalog.
const StoreFolder = "store"

// FormatFile says which format a data folder has.
const FormatFile = "FORMAT"

const formatPrefix = "tutti format "

// restoringFormat stands in the FORMAT file until a restore is complete.
const restoringFormat = "incomplete restore\n"

// ReadFormat returns 0 if dir has no FORMAT file, and fails if this build cannot read the store.
func ReadFormat(files vfs.FS, dir string) (version int, err error) {
	path := files.PathJoin(dir, FormatFile)
	text, err := durable.ReadFile(files, path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	version, err = strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(string(text), formatPrefix)))
	switch {
	case string(text) == restoringFormat:
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
			`data folder "%s" is from a restore that did not finish`, dir).
			WithHint("Empty it and restore again.")
	case err != nil || version < 1:
		return 0, ErrLoss(`the file "%s" is damaged`, path)
	case version > FormatVersion:
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
			`data folder "%s" has format version %d, but this Tutti reads only up to version %d`, dir,
			version, FormatVersion).
			WithHint("Use the newer Tutti that wrote it.")
	}
	return version, nil
}

// MarkRestoring keeps servers from opening a folder until WriteFormat is called.
func MarkRestoring(files vfs.FS, dir string) error {
	return durable.WriteFile(files, files.PathJoin(dir, FormatFile), []byte(restoringFormat))
}

// WriteFormat gives a folder the current format.
func WriteFormat(files vfs.FS, dir string) error {
	return durable.WriteFile(files, files.PathJoin(dir, FormatFile),
		[]byte(formatPrefix+strconv.Itoa(FormatVersion)+"\n"))
}

const lockFile = "LOCK"

// ownNames are the entries of a data folder that Tutti empties or overwrites without asking.
var ownNames = []string{StoreFolder, ControlFile, "cache", "databases", "jobs", "pgpass", "scratch"}

// Lock keeps other processes out of a data folder, which it makes if need be. It
// refuses one that Tutti has never used, if using it would destroy something there.
func Lock(files vfs.FS, dir string) (io.Closer, error) {
	if err := errors.Join(durable.MakeFolder(files, dir), checkOwnNames(files, dir)); err != nil {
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
	if slices.Contains(names, lockFile) || slices.Contains(names, FormatFile) {
		return nil
	}
	if c, _ := ReadControl(files, files.PathJoin(dir, ControlFile)); c.Store != "" {
		return nil
	}
	for _, name := range ownNames {
		if slices.Contains(names, name) && !isEmptyFolder(files, files.PathJoin(dir, name)) {
			return sqlerr.New(sqlerr.ObjectInUse, `"%s" is not a data folder, and Tutti would overwrite "%s" in it`,
				dir, name).
				WithHint("Choose a new or empty folder with --data.")
		}
	}
	return nil
}

func isEmptyFolder(files vfs.FS, path string) bool {
	names, err := files.List(path)
	return err == nil && len(names) == 0
}
