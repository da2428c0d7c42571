// Package storage keeps the catalog and the Data Sets in Pebble, and gives
// transactions snapshots of them. docs/storage.md describes what is on disk.
package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/chunk"
	"github.com/tutti-sql/tutti/storage/secret"
)

// FormatVersion is the version of the stored form that this build reads and writes.
const FormatVersion = 2

const (
	defaultCacheBytes = 1 << 30
	defaultLoadBytes  = 256 << 20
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
	Bucket     Bucket
	ChunkCache *ChunkCache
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
	o.CacheBytes = cmp.Or(o.CacheBytes, defaultCacheBytes)
	o.LoadBytes = cmp.Or(o.LoadBytes, defaultLoadBytes)
	o.ChunkRows = min(max(cmp.Or(o.ChunkRows, chunk.MaxRows), 1), chunk.MaxRows)
	return o
}

// Store is an open data folder.
type Store struct {
	options Options
	// dataFolder is dir, or the Parent's. home is the absolute path of the control file.
	dir, dataFolder, home string
	lock                  io.Closer
	key                   *secret.Key
	// root, the token of this start, and the count of writes that it found do not change once the store is open.
	root   rootRecord
	start  string
	writes uint64
	// recovery is nil once the store is open for writing.
	recovery *recovery
	// disks is indexed by the number that row groups record. Disk 0 is the data folder
	// and has the catalog. A disk that is neither listed nor holds data is nil.
	disks   []*disk
	targets []*disk
	// remote is nil without a bucket.
	remote   *remote
	cache    *cache
	counters counters
	reaper   *reaper
	// smallTableRows is the size up to which a table is kept as one sorted segment.
	smallTableRows int

	lastID    atomic.Uint32
	lastGroup atomic.Uint64

	locks     *lockManager
	database  databaseNumber
	compactor compactor

	commitMu sync.Mutex
	// prepared are the transactions that no commit may make fail.
	prepared []*preparedTxn
	// head is the last commit in the log. It becomes current once it is on the disk.
	head *snapshot

	mu      sync.Mutex
	current *snapshot
	readers map[uint64]int // open transactions, by the version of their snapshot
	retired []retirement   // in order of version
	closed  bool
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
	s := &Store{options: options, dir: dir, smallTableRows: smallTableRows, readers: map[uint64]int{}, reaper: newReaper()}
	s.compactor = compactor{turn: make(chan struct{}, 1), stop: func() {}, busy: map[*segment]bool{}, written: map[catalog.ID]time.Time{}}
	if parent := options.Parent; parent != nil {
		s.dataFolder, s.cache, s.key, s.locks = parent.dataFolder, parent.cache, parent.key, parent.locks
	} else {
		s.dataFolder, s.cache, s.key = dir, &cache{capacity: options.CacheBytes}, secret.KeyOf(options.FS, dir)
		s.locks = new(lockManager)
	}
	s.database = s.locks.NewDatabase()
	if err := s.verify(); err != nil {
		return nil, errors.Join(ioError(err), s.Close())
	}
	return s, nil
}

// Close closes the store. Transactions that are still open fail from then on.
func (s *Store) Close() error {
	s.compactor.stop()
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	s.mu.Lock()
	wasClosed := s.closed
	s.closed = true
	s.mu.Unlock()
	if wasClosed {
		return nil
	}
	s.reaper.wait()
	errs := []error{s.counters.settle()}
	if s.remote != nil {
		s.remote.keeper.close()
	}
	for _, d := range s.disks {
		if d != nil {
			errs = append(errs, d.close())
		}
	}
	if s.lock != nil {
		errs = append(errs, s.lock.Close())
	}
	return errors.Join(errs...)
}

// Begin starts a transaction. It never waits for a writer.
func (s *Store) Begin() *Txn { return newTxn(s, s.acquire()) }

// acquire returns the latest snapshot, and keeps its row groups until release.
func (s *Store) acquire() *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers[s.current.version]++
	return s.current
}

// latest returns the latest snapshot. An open transaction may read its row groups.
func (s *Store) latest() *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

func (s *Store) latestRows(id catalog.ID) *DataSet { return s.latest().tables.Get(id) }

// Destroy closes the store and deletes it from every disk.
func (s *Store) Destroy() error {
	err := s.Close()
	if s.remote != nil {
		err = errors.Join(err, s.remote.keeper.destroy())
	}
	for _, d := range s.disks {
		if d != nil {
			err = errors.Join(err, d.files.RemoveAll(d.dir))
		}
	}
	return errors.Join(err, s.options.FS.RemoveAll(s.controlPath()), s.options.FS.RemoveAll(s.dir))
}

// CachedBytes returns how much memory the chunk cache holds.
func (s *Store) CachedBytes() int64 { return s.cache.size() }

// LastID returns the highest ID that has been given out.
func (s *Store) LastID() catalog.ID { return catalog.ID(s.lastID.Load()) }

func (s *Store) newID() catalog.ID { return catalog.ID(s.lastID.Add(1)) }

// inBackground starts work, and returns a function that cancels it and waits for it to end.
func inBackground(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}
