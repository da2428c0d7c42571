// Package storage opens a database's store, once it has verified that nothing is lost.
//
// The packages below it do the work of an open store. Each imports only those after it:
//
//	backup       archives of whole stores
//	txn          transactions
//	changelog    the logical changes of each commit
//	lock         the lock manager
//	counter      the positions of sequences
//	segment      tables' rows, as immutable segments
//	rowset       sets of row IDs
//	objectstore  a store's part of a bucket
//	scratch      space for rows that spill
//	disk         one Pebble store
//	datadir      the files that identify a data folder
//	keys         the layout of Pebble's keys
//
// docs/storage.md describes what is on disk.
package storage

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/lock"
	"github.com/tutti-sql/tutti/storage/objectstore"
	"github.com/tutti-sql/tutti/storage/secret"
	"github.com/tutti-sql/tutti/storage/segment"
	"github.com/tutti-sql/tutti/storage/txn"
)

// Options configure a Store. The zero value of each is a default.
type Options struct {
	// Disks are the folders that new chunks are spread over. None means the data folder.
	Disks []string
	// CacheBytes bounds the decoded chunks that are kept in memory.
	CacheBytes int64
	// LoadBytes bounds the rows that one Writer holds in order to sort them.
	LoadBytes int64
	FS        vfs.FS
	// ChunkRows is the most rows in a row group.
	ChunkRows int
	// CompactionPause is the time between looks for tables to compact. With 0 there are none.
	CompactionPause time.Duration
	// ReserveLoad, if set, waits until a compaction may use LoadBytes of memory.
	ReserveLoad func(context.Context) (release func(), err error)
	// Parent, if set, is the store in whose data folder this one lies. They share the folder's
	// lock, the cache, the key and the lock manager.
	Parent *Store
	// Migrate changes the records of an older format, which are given by key, into those of
	// FormatVersion. Without it a store of an older format is refused.
	Migrate func(records map[string][]byte, from int, key *secret.Key) error
	// MustExist refuses to make a new store.
	MustExist bool
	// Salvage opens a store that has lost writes or row groups, or is a copy of another. It takes
	// over the resource disks and the bucket, and deletes from them what its catalog does not list.
	Salvage bool
	// Bucket, if set, takes the large row groups in place of the disks. ChunkCache may be nil.
	Bucket     objectstore.Bucket
	ChunkCache *objectstore.ChunkCache
	// MoveToBucket makes Open move there the large row groups that the disks hold.
	MoveToBucket bool
}

func (o Options) withDefaults() Options {
	if o.FS == nil {
		o.FS = vfs.Default
	}
	if o.ReserveLoad == nil {
		o.ReserveLoad = func(context.Context) (func(), error) { return func() {}, nil }
	}
	return o
}

// Store is an open data folder.
type Store struct {
	*txn.Manager

	options Options
	// dataFolder is dir, or the Parent's. home is the absolute path of the control file.
	dir, dataFolder, home string
	lock                  io.Closer
	key                   *secret.Key
	// root, the token of this start, and the count of writes that it found do not change once the store is open.
	root   datadir.Root
	start  string
	writes uint64
	// recovery is nil once the store is open for writing.
	recovery *recovery

	groups *segment.Store
	cache  *segment.Cache
	locks  *lock.Manager
	closed atomic.Bool
}

// Open opens the store in dir. If there is none it makes one, with the schema public.
func Open(dir string, options Options) (*Store, error) {
	s, err := Verify(dir, options)
	if err != nil {
		return nil, err
	}
	if err := s.Recover(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Verify is the first half of Open, which changes nothing. It refuses a store that has lost what
// it acknowledged, or is a copy of another. Until Recover, transactions may read only definitions.
func Verify(dir string, options Options) (*Store, error) {
	options = options.withDefaults()
	s := &Store{options: options, dir: dir}
	if parent := options.Parent; parent != nil {
		s.dataFolder, s.cache, s.key, s.locks = parent.dataFolder, parent.cache, parent.key, parent.locks
	} else {
		s.dataFolder, s.cache, s.key, s.locks = dir, segment.NewCache(options.CacheBytes),
			secret.KeyOf(options.FS, dir), new(lock.Manager)
	}
	s.groups = segment.NewStore(segment.NewLimits(options.ChunkRows, options.LoadBytes), s.cache)
	s.Manager = txn.NewManager(txn.Config{
		Groups: s.groups, Key: s.key, Locks: s.locks, CompactionPause: options.CompactionPause,
		ReserveLoad: options.ReserveLoad,
	})
	if err := s.verify(); err != nil {
		return nil, errors.Join(disk.Error(err), s.Close())
	}
	return s, nil
}

// Close closes the store. Transactions that are still open fail from then on.
func (s *Store) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	errs := []error{s.Stop()}
	if s.groups.Remote != nil {
		s.groups.Remote.Keeper.Close()
	}
	for _, d := range s.openDisks() {
		errs = append(errs, d.Close())
	}
	if s.lock != nil {
		errs = append(errs, s.lock.Close())
	}
	return errors.Join(errs...)
}

// Destroy closes the store and deletes it from every disk.
func (s *Store) Destroy() error {
	err := s.Close()
	if s.groups.Remote != nil {
		err = errors.Join(err, s.groups.Remote.Keeper.Destroy())
	}
	for _, d := range s.openDisks() {
		err = errors.Join(err, s.options.FS.RemoveAll(d.Dir()))
	}
	return errors.Join(err, s.options.FS.RemoveAll(s.controlPath()), s.options.FS.RemoveAll(s.dir))
}

// CachedBytes returns how much memory the chunk cache holds.
func (s *Store) CachedBytes() int64 { return s.cache.Size() }

// OpenFiles opens the files of each disk ahead of the first scan.
func (s *Store) OpenFiles() (err error) {
	for _, d := range s.openDisks() {
		err = errors.Join(err, d.OpenFiles())
	}
	return err
}

func (s *Store) catalogDisk() *disk.Disk { return s.groups.Disks[0] }

func (s *Store) openDisks() []*disk.Disk {
	return slices.DeleteFunc(slices.Clone(s.groups.Disks), func(d *disk.Disk) bool { return d == nil })
}

func (s *Store) catalogDir() string { return s.options.FS.PathJoin(s.dir, datadir.StoreFolder) }

func (s *Store) controlPath() string { return datadir.ControlPath(s.options.FS, s.dataFolder, s.dir) }

// RemoveChild deletes what is left in the data folder of a store that had this one as its Parent.
func (s *Store) RemoveChild(dir string) error {
	files := s.options.FS
	return errors.Join(files.RemoveAll(datadir.ControlPath(files, s.dataFolder, dir)), files.RemoveAll(dir))
}
