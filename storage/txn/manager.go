// Package txn runs transactions under snapshot isolation.
//
// A snapshot is an immutable value: the catalog, and a version of each table's rows. A Txn reads one
// snapshot, and keeps its own changes in a private workspace on top of it. Its Catalog changes
// definitions, its Writers and Deleters change rows, and its Locks make it wait for others.
//
// commit.go describes how a workspace becomes the next snapshot, compactor.go how tables are
// reorganized beside that, and retire.go when old row groups are deleted. Manager.Subscribe reads
// what each commit has changed.
package txn

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/changelog"
	"github.com/tutti-sql/tutti/storage/counter"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/lock"
	"github.com/tutti-sql/tutti/storage/secret"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Config is what a Manager works with.
type Config struct {
	Groups *segment.Store
	// Key encrypts the passwords of user mappings.
	Key *secret.Key
	// Locks is shared by all the databases of a server.
	Locks *lock.Manager
	// CompactionPause is the time between looks for tables to compact. With 0 there are none.
	CompactionPause time.Duration
	// ReserveLoad waits until a compaction may use as much memory as a load.
	ReserveLoad func(context.Context) (release func(), err error)
}

// Manager begins and commits the transactions of one database.
type Manager struct {
	config Config
	// These repeat parts of config.
	groups *segment.Store
	key    *secret.Key
	locks  *lock.Manager

	database  lock.Database
	counters  counter.Set
	lastID    atomic.Uint32
	compactor compactor
	log       *changelog.Log
	logged    []*segment.RowGroup

	// commitMu orders commits. It is held while one enters the log, but not while that is synced.
	commitMu sync.Mutex
	// head is the last commit in the log. It becomes current once it is durable.
	head *snapshot
	// storedID is the value of lastID that the log has.
	storedID uint32
	// prepared are the transactions that no commit may make fail.
	prepared []*preparedTxn

	// mu may be taken under commitMu or under the lock manager's mutex.
	mu      sync.Mutex
	current *snapshot
	readers map[uint64]int // how many hold each snapshot, by its version
	retired []retirement   // in order of version
}

// NewManager returns the manager of an empty database. Call Load if it has stored records. From
// then on transactions may read definitions. They may do more after Open.
func NewManager(config Config) *Manager {
	s := &Manager{
		config: config, groups: config.Groups, key: config.Key, locks: config.Locks,
		database: config.Locks.NewDatabase(),
		current:  newSnapshot(), readers: map[uint64]int{},
		compactor: compactor{
			turn: make(chan struct{}, 1), stop: func() {}, busy: map[*segment.Segment]bool{},
			written: map[catalog.ID]time.Time{},
		},
	}
	s.head = s.current
	s.log = changelog.New(s.groups, func() { s.release(s.acquire().version) })
	return s
}

func (s *Manager) disk() *disk.Disk { return s.groups.Disks[0] }

// Open makes the first write, once the disks are open. That stores what fill writes, together with
// the first schema if the database is new.
func (s *Manager) Open(fill func(*disk.Batch)) error {
	old := s.current
	if s.lastID.Load() == 0 {
		s.lastID.Store(uint32(catalog.FirstID) - 1)
		first := &catalog.Schema{ID: s.newID(), Name: catalog.FirstSchemaName, About: catalog.FirstSchema()}
		definitions, err := old.definitions.Put(first)
		if err != nil {
			return err
		}
		s.current = old.withDefinitions(s, definitions)
		s.head = s.current
	}
	if err := s.counters.Open(s.disk(), s.Catalog().Sequences()); err != nil {
		return err
	}
	return s.disk().WriteSynced(func(b *disk.Batch) {
		fill(b)
		writeDefinitions(b, old, s.current)
		b.SetJSON(keys.LastID, s.lastID.Load())
	})
}

// Stop ends the work in the background, and stores the exact positions of sequences.
func (s *Manager) Stop() error {
	s.compactor.stop()
	s.groups.AwaitDeletes()
	return s.counters.SaveExact()
}

// Begin starts a transaction. It never waits for a writer.
func (s *Manager) Begin() *Txn { return newTxn(s, s.acquire()) }

// Catalog returns the definitions as they were last committed.
func (s *Manager) Catalog() catalog.Reader {
	return catalog.Reader{Source: frozenSource{s.latest(), s.key}}
}

// DataSets returns the tables as they were last committed. Only while nothing commits may they be read.
func (s *Manager) DataSets() (tables []*segment.DataSet) {
	for _, d := range s.latest().tables.All() {
		tables = append(tables, d)
	}
	return tables
}

// LiveGroups returns the row groups that the stored records list.
func (s *Manager) LiveGroups() []*segment.RowGroup { return s.latest().groups() }

func (s *snapshot) groups() (groups []*segment.RowGroup) {
	for _, d := range s.tables.All() {
		groups = append(groups, d.Groups()...)
	}
	return groups
}

// Checkpoint lends f each stored record as it is after one commit, and returns the row groups that
// those list. They can be read until release is called. Commits wait only while f runs.
func (s *Manager) Checkpoint(f func(key, value []byte)) (groups []*segment.RowGroup, release func(), err error) {
	reader := s.Begin()
	s.commitMu.Lock()
	head := s.head
	err = s.disk().Scan(keys.Root, nil, func(key, value []byte) (bool, error) {
		f(key, value)
		return true, nil
	})
	s.commitMu.Unlock()
	if err == nil {
		err = s.disk().Sync() // no checkpoint may have a commit that the store could yet lose
	}
	if err != nil {
		reader.Rollback()
		return nil, nil, err
	}
	return head.groups(), reader.Rollback, nil
}

// LastID returns the highest ID that has been given out.
func (s *Manager) LastID() catalog.ID { return catalog.ID(s.lastID.Load()) }

func (s *Manager) newID() catalog.ID { return catalog.ID(s.lastID.Add(1)) }
