package storage

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/storage/keys"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/secret"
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
	s.recovery, s.current = r, newSnapshot()
	s.head = s.current
	if s.home, err = filepath.Abs(controlPath(files, s.dataFolder, s.dir)); err != nil {
		return err
	}
	if r.listed, err = s.diskPaths(s.options.Disks); err != nil {
		return err
	}
	// A newer format is refused before a lock file is made, and read again once no other process can change it.
	if _, err := readFormat(files, s.dir); err != nil && !s.waives(err) {
		return err
	}
	if s.options.Parent == nil {
		if s.lock, err = LockFolder(files, s.dir); err != nil {
			return err
		}
	}
	c, err := s.verifyFolder()
	if err != nil || r.format == 0 {
		return err
	}
	if err := s.inspect(0, s.catalogDir(), func(d *disk) error { return s.verifyCatalog(d, c) }); err != nil {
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
func (s *Store) verifyFolder() (control, error) {
	files, r := s.options.FS, s.recovery
	format, formatErr := readFormat(files, s.dir)
	c, controlErr := readControl(files, s.controlPath())
	if err := cmp.Or(s.unlessWaived(formatErr), s.unlessWaived(controlErr)); err != nil {
		return c, err
	}
	r.format, r.tokens[0] = format, c.Start
	names, _ := files.List(s.catalogDir()) // any trouble shows when it is opened
	var refusal error
	switch unused := len(names) == 0; {
	case format == 0 && (c.Creating || unused && c.Store == "" && !s.options.MustExist):
	case unused:
		r.format, refusal = 0, errLoss(`the folder "%s" is missing or empty`, s.catalogDir())
	case format == 0:
		r.format, refusal = 1, errLoss(`the file "%s" is missing`, files.PathJoin(s.dir, formatFile))
	case format > 1 && c.Store == "":
		refusal = errLoss(`the file "%s" is missing`, s.controlPath())
	}
	return c, s.unlessWaived(refusal)
}

// inspect lends f a Pebble store that is open only for reading.
func (s *Store) inspect(number int, dir string, f func(*disk) error) error {
	names, err := s.options.FS.List(dir)
	if err != nil {
		return err
	}
	// Pebble starts a log before it deletes the last one.
	if !slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ".log") }) && !s.options.Salvage {
		return errLoss(`the log in "%s" is missing`, dir)
	}
	d, err := inspectDisk(s.options.FS, number, dir)
	if err != nil {
		return err
	}
	if err = f(d); err != nil && sqlerr.From(err).Code == sqlerr.DataCorrupted && sqlerr.From(err).Hint == "" {
		err = sqlerr.From(err).WithHint(damageHint)
	}
	return errors.Join(err, d.close())
}

func (s *Store) verifyCatalog(d *disk, c control) error {
	written, err := s.loadCatalog(d)
	if err != nil {
		return err
	}
	s.writes = written.last
	var refusal error
	switch {
	case written.count < max(written.last, c.Acknowledged):
		refusal = errLoss(`the store in "%s" has only %d of the %d writes that it acknowledged`,
			d.dir, written.count, max(written.last, c.Acknowledged))
	case s.root.Name == "":
		refusal = errLoss(`the store in "%s" has no catalog`, d.dir)
	case c.Store != "" && (c.Store != s.root.Name || !knows(s.root.Starts[0], c.Start)):
		refusal = errLoss(`the store in "%s" is not the one that "%s" describes`, d.dir, s.controlPath())
	}
	if err := s.unlessWaived(refusal); err != nil {
		return err
	}
	return s.verifyGroups(d, s.liveGroups()[0])
}

// verifyKey checks that every password can be decrypted, unless some could not before.
func (s *Store) verifyKey() error {
	keyless := slices.ContainsFunc(catalog.Reader{Source: frozenSource{s.current, s.key}}.Servers(), (*catalog.Server).HasSealed)
	if keyless && !s.root.Keyless && !s.options.Salvage {
		return errLoss(`the key to user mappings' passwords, "%s", is missing or damaged`, s.options.FS.PathJoin(s.dataFolder, secret.KeyFile))
	}
	s.root.Keyless = keyless
	return nil
}

// verifyGroups checks that a disk has its row groups, without reading the large ones.
func (s *Store) verifyGroups(d *disk, groups []*RowGroup) error {
	held, err := d.heldGroups(groups)
	if err != nil {
		return err
	}
	for _, g := range groups {
		switch id := g.record.ID; {
		case held[id] || slices.Contains(s.root.Lost, id):
		case s.options.Salvage:
			s.root.Lost = append(s.root.Lost, id)
		default:
			return errLoss(`the store in "%s" has lost row group %d, which holds a table's data`, d.dir, id)
		}
	}
	return nil
}

// heldGroups returns the IDs of those of the groups that the disk has.
func (d *disk) heldGroups(groups []*RowGroup) (map[uint64]bool, error) {
	held := map[uint64]bool{}
	if len(groups) == 0 {
		return held, nil
	}
	err := d.scan([]byte{keys.LoggedPrefix}, []byte{keys.LoggedPrefix + 1}, func(key, _ []byte) (bool, error) {
		held[keys.GroupOf(key)] = true
		return true, nil
	})
	if err != nil {
		return nil, err
	}
	err = d.use(func(db *pebble.DB) error {
		levels, err := db.SSTables()
		for _, table := range slices.Concat(levels...) {
			if key := table.Smallest.UserKey; key[0] == keys.IngestedPrefix {
				held[keys.GroupOf(key)] = true
			}
		}
		return err
	})
	for _, g := range groups {
		// A large group starts a file of the manifest, unless Pebble has queued or compacted it.
		if id := g.record.ID; err == nil && !held[id] && g.record.Ingested {
			held[id], err = d.hasIngested(id, id+1)
		}
		// A table may have no columns.
		held[g.record.ID] = held[g.record.ID] || g.valueCount() == 0
	}
	return held, err
}
