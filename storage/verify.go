package storage

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/secret"
	"github.com/tutti-sql/tutti/storage/segment"
)

// recovery is what verify found, and Recover acts on.
type recovery struct {
	// format is that of the FORMAT file, or 0 if the store is yet to be made.
	format int
	// listed has the paths of the resource disks that take new row groups.
	listed []string
	// tokens has the token of each place's control record, by the number of its disk, or bucketPlace.
	tokens map[int]string
	// marks are those in the bucket.
	marks []string
	// migrated has the records that a migration changed. Those that it removed are nil.
	migrated map[string][]byte
}

// verify reads the catalog and checks it against every place that holds the store's data.
// It changes nothing: opening Pebble for writing would already delete the files that a damaged
// log or manifest no longer lists.
func (s *Store) verify() (err error) {
	files := s.options.FS
	r := &recovery{tokens: map[int]string{}}
	s.recovery = r
	if s.home, err = filepath.Abs(datadir.ControlPath(files, s.dataFolder, s.dir)); err != nil {
		return err
	}
	if r.listed, err = s.diskPaths(s.options.Disks); err != nil {
		return err
	}
	// A newer format is refused before a lock file is made, and read again once no other process can change it.
	if _, err := datadir.ReadFormat(files, s.dir); err != nil && !s.waives(err) {
		return err
	}
	if s.options.Parent == nil {
		if s.lock, err = datadir.Lock(files, s.dir); err != nil {
			return err
		}
	}
	c, err := s.verifyFolder()
	if err != nil || r.format == 0 {
		return err
	}
	if err := s.inspect(0, s.catalogDir(), func(d *disk.Disk) error { return s.verifyCatalog(d, c) }); err != nil {
		return err
	}
	if err := cmp.Or(s.verifyKey(), s.verifyResourceDisks()); err != nil {
		return err
	}
	return s.verifyBucket()
}

// waives reports whether the operator has asked to go on despite a refusal.
func (s *Store) waives(refusal error) bool {
	code := sqlerr.From(refusal).Code
	return s.options.Salvage && (code == sqlerr.DataCorrupted || code == sqlerr.ObjectInUse)
}

func (s *Store) unlessWaived(refusal error) error {
	if refusal != nil && s.waives(refusal) {
		return nil
	}
	return refusal
}

// verifyFolder finds the folder's format, and returns its control record.
func (s *Store) verifyFolder() (datadir.Control, error) {
	files, r := s.options.FS, s.recovery
	format, formatErr := datadir.ReadFormat(files, s.dir)
	c, controlErr := datadir.ReadControl(files, s.controlPath())
	if err := cmp.Or(s.unlessWaived(formatErr), s.unlessWaived(controlErr)); err != nil {
		return c, err
	}
	r.format, r.tokens[0] = format, c.Start
	names, _ := files.List(s.catalogDir()) // any trouble shows when it is opened
	var refusal error
	switch unused := len(names) == 0; {
	case format == 0 && (c.Creating || unused && c.Store == "" && !s.options.MustExist):
	case unused:
		r.format, refusal = 0, datadir.ErrLoss(`the folder "%s" is missing or empty`, s.catalogDir())
	case format == 0:
		r.format, refusal = 1, datadir.ErrLoss(`the file "%s" is missing`, files.PathJoin(s.dir, datadir.FormatFile))
	case format > 1 && c.Store == "":
		refusal = datadir.ErrLoss(`the file "%s" is missing`, s.controlPath())
	}
	return c, s.unlessWaived(refusal)
}

// inspect lends f a Pebble store that is open only for reading.
func (s *Store) inspect(number int, dir string, f func(*disk.Disk) error) error {
	names, err := s.options.FS.List(dir)
	if err != nil {
		return err
	}
	// Pebble starts a log before it deletes the last one.
	if !slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ".log") }) &&
		!s.options.Salvage {
		return datadir.ErrLoss(`the log in "%s" is missing`, dir)
	}
	d, err := disk.Inspect(s.options.FS, number, dir)
	if err != nil {
		return err
	}
	if err = f(d); err != nil && sqlerr.From(err).Code == sqlerr.DataCorrupted && sqlerr.From(err).Hint == "" {
		err = sqlerr.From(err).WithHint(datadir.DamageHint)
	}
	return errors.Join(err, d.Close())
}

func (s *Store) verifyCatalog(d *disk.Disk, c datadir.Control) error {
	count, err := s.loadCatalog(d)
	if err != nil {
		return err
	}
	var refusal error
	switch {
	case count < max(s.writes, c.Acknowledged):
		refusal = datadir.ErrLoss(`the store in "%s" has only %d of the %d writes that it acknowledged`,
			d.Dir(), count, max(s.writes, c.Acknowledged))
	case s.root.Name == "":
		refusal = datadir.ErrLoss(`the store in "%s" has no catalog`, d.Dir())
	case c.Store != "" && (c.Store != s.root.Name || !knows(s.root.Starts[0], c.Start)):
		refusal = datadir.ErrLoss(`the store in "%s" is not the one that "%s" describes`, d.Dir(), s.controlPath())
	}
	if err := s.unlessWaived(refusal); err != nil {
		return err
	}
	return s.verifyGroups(d, segment.ByDisk(s.neededGroups())[0])
}

// verifyKey checks that every password can be decrypted, unless some could not before.
func (s *Store) verifyKey() error {
	keyless := slices.ContainsFunc(s.Catalog().Servers(), (*catalog.Server).HasSealed)
	if keyless && !s.root.Keyless && !s.options.Salvage {
		return datadir.ErrLoss(`the key to user mappings' passwords, "%s", is missing or damaged`,
			s.options.FS.PathJoin(s.dataFolder, secret.KeyFile))
	}
	s.root.Keyless = keyless
	return nil
}

// verifyGroups checks that a disk has its row groups, without reading the large ones.
func (s *Store) verifyGroups(d *disk.Disk, groups []*segment.RowGroup) error {
	missing, err := segment.MissingGroups(d, groups)
	if err != nil {
		return err
	}
	for _, id := range missing {
		switch {
		case slices.Contains(s.root.Lost, id):
		case s.options.Salvage:
			s.root.Lost = append(s.root.Lost, id)
		default:
			return datadir.ErrLoss(`the store in "%s" has lost row group %d, which holds a table's data`, d.Dir(), id)
		}
	}
	return nil
}

// checkShared checks the control record of a place that copies of the data folder would share.
func (s *Store) checkShared(place string, c datadir.Control, tokens []string) error {
	if other, err := datadir.ReadControl(s.options.FS, c.Home); c.Home != "" && c.Home != s.home && err == nil &&
		other.Store == c.Store && !sameFile(c.Home, s.home) {
		return errCopy(`data folder "%s" is a copy of "%s", which %s belongs to`, s.dataFolder,
			s.options.FS.PathDir(c.Home), place)
	}
	if !knows(tokens, c.Start) || c.Acknowledged > s.writes {
		return errCopy(`%s was last used by another copy of data folder "%s"`, place, s.dataFolder)
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// knows reports whether a place may hold a start's token. One that was never used has none.
func knows(tokens []string, token string) bool {
	return slices.Contains(tokens, token) || len(tokens) == 0 && token == ""
}

// errCopy refuses a store whose resource disk or bucket belongs to another copy of it.
func errCopy(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.ObjectInUse, format, args...).
		WithHint(
			`Nothing has been changed. Use the other copy, or restore a backup of it to get one that shares nothing. ` +
				`If this copy is to replace the other, and lose what only that one has, run "tutti salvage".`)
}

// neededGroups returns the row groups that the stored records name.
func (s *Store) neededGroups() []*segment.RowGroup {
	return append(s.LiveGroups(), s.LoggedGroups()...)
}
