// Package changelog lets subscribers read the logical changes of each commit, in order.
//
// A subscription is like one of PostgreSQL's replication slots: a name with a durable position.
// While there is one, each commit adds an entry to the log, in the batch that stores the commit
// itself. Without one, commits log nothing.
//
// An entry copies no rows. It names the row groups that have them, which are immutable. The
// invariant is that a group is not deleted while an unacknowledged entry may name it, even if a
// compaction or DROP has taken it out of its table. A subscriber that falls behind thus holds disk space.
//
// To start a copy of a database, subscribe, then begin a transaction and read its tables. The
// transaction's CommitNumber says which of the subscription's first commits to skip.
package changelog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/catalog/record"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Number is a commit's place in a database's history. Numbers start at 1, have no gaps, and go on
// across restarts. Only a commit that changes something takes one. A compaction takes none.
type Number uint64

// Commit is what one transaction changed.
type Commit struct {
	Number Number
	// Catalog is all definitions as the commit left them.
	Catalog     *catalog.Snapshot
	Definitions []DefinitionChange
	// Tables is in order of ID. A table that was dropped is only among the Definitions.
	Tables []TableChange
	// Meta has the new meta values, such as the roles. An empty one was removed.
	Meta map[string][]byte
}

// DefinitionChange is an object that was created, altered or dropped.
type DefinitionChange struct {
	ID catalog.ID
	// Old is nil if the object was created, and New if it was dropped.
	Old, New catalog.Definition
}

// TableChange is the net change to one table's rows. An update is a deleted row and an added one.
// A row that the transaction both added and deleted is in neither.
//
// The pieces are read as a table's are, skipping the rows that their extents mark as deleted.
// They stay readable until the commit is acknowledged.
type TableChange struct {
	// Table is the definition as the commit left it, which both pieces have the columns of.
	Table *catalog.Table
	// Reset says that the table was created, truncated or given other columns. All its earlier
	// rows are then gone without being listed, and Added is all the rows that it has.
	Reset          bool
	Deleted, Added segment.Piece
}

// Entry is the stored form of a Commit.
type Entry struct {
	// Undo has, for each changed object, its record before the commit, or null. The records after
	// the commit are found by undoing the later entries on the current catalog.
	Undo   map[catalog.ID]json.RawMessage `json:"undo,omitzero"`
	Tables []TableEntry                   `json:"tables,omitzero"`
	Meta   map[string][]byte              `json:"meta,omitzero"`
}

// TableEntry is the stored form of a TableChange.
type TableEntry struct {
	ID      catalog.ID         `json:"id"`
	Reset   bool               `json:"reset,omitzero"`
	Deleted segment.RowsRecord `json:"deleted,omitzero"`
	Added   segment.RowsRecord `json:"added,omitzero"`
}

// catalogVersion is the definitions from one commit on.
type catalogVersion struct {
	from Number
	load func() (*catalog.Snapshot, error)
}

func known(from Number, definitions *catalog.Snapshot) catalogVersion {
	return catalogVersion{from, func() (*catalog.Snapshot, error) { return definitions, nil }}
}

// none is the value of Log.acknowledged while there is no subscription.
const none = math.MaxUint64

// Log is one database's change log. Package txn writes it.
type Log struct {
	groups *segment.Store
	// released is called when Acknowledged has risen.
	released func()
	// acknowledged is the least of the positions.
	acknowledged atomic.Uint64

	// storing orders the writes of positions. It is taken before mu.
	storing sync.Mutex

	mu sync.Mutex
	// positions has the last commit that each subscription has acknowledged.
	positions map[string]Number
	// The entries run from the one after acknowledged up to last. Those up to durable may be read.
	last, durable Number
	// grown is closed, and then replaced, when durable rises.
	grown chan struct{}
	// catalogs covers the commits from acknowledged on, oldest first.
	catalogs []catalogVersion
}

// New returns a log without subscriptions.
func New(groups *segment.Store, released func()) *Log {
	l := &Log{groups: groups, released: released, positions: map[string]Number{}, grown: make(chan struct{})}
	l.acknowledged.Store(none)
	return l
}

func (l *Log) disk() *disk.Disk { return l.groups.Disks[0] }

// Active reports whether there is a subscription. If not, commits need not be logged.
func (l *Log) Active() bool { return l.acknowledged.Load() != none }

// Acknowledged reports whether no subscription needs a commit, or any before it, any more.
func (l *Log) Acknowledged(n Number) bool { return uint64(n) <= l.acknowledged.Load() }

// Append adds the next commit's entry to the batch that stores the commit. It fills in the
// entry's Undo from the definitions before and after.
func (l *Log) Append(b *disk.Batch, n Number, e Entry, before, after *catalog.Snapshot) {
	for _, c := range after.Changes(before) {
		var old []byte
		if c.Old != nil {
			var err error
			old, err = record.Encode(before, c.ID)
			b.Fail(err)
		}
		if e.Undo == nil {
			e.Undo = map[catalog.ID]json.RawMessage{}
		}
		e.Undo[c.ID] = old
	}
	b.SetJSON(keys.Change(uint64(n)), e)

	l.mu.Lock()
	defer l.mu.Unlock()
	// A commit whose batch was refused has left its number to this one.
	l.catalogs = slices.DeleteFunc(l.catalogs, func(v catalogVersion) bool { return v.from >= n })
	l.last = n
	if after != before {
		l.catalogs = append(l.catalogs, known(n, after))
	}
}

// Publish lets subscriptions read up to a commit, which is durable.
func (l *Log) Publish(n Number) {
	if !l.Active() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if n > l.durable {
		l.durable = n
		close(l.grown)
		l.grown = make(chan struct{})
	}
}

// read returns a durable commit that has not been acknowledged.
func (l *Log) read(n Number) (*Commit, error) {
	var e Entry
	err := l.disk().Read(keys.Change(uint64(n)), func(value []byte) error { return decodeEntry(n, value, &e) })
	if err != nil {
		return nil, err
	}
	before, err := l.catalogAt(n - 1)
	if err != nil {
		return nil, err
	}
	after, err := l.catalogAt(n)
	if err != nil {
		return nil, err
	}
	c := &Commit{Number: n, Catalog: after, Meta: e.Meta}
	for _, id := range slices.Sorted(maps.Keys(e.Undo)) {
		c.Definitions = append(c.Definitions, DefinitionChange{id, before.Get(id), after.Get(id)})
	}
	for _, t := range e.Tables {
		table, exists := after.Get(t.ID).(*catalog.Table)
		if !exists {
			return nil, errDamagedEntry(n)
		}
		deleted, deletedErr := l.groups.OpenRows(t.Deleted, table.Columns)
		added, addedErr := l.groups.OpenRows(t.Added, table.Columns)
		if err := cmp.Or(deletedErr, addedErr); err != nil {
			return nil, err
		}
		c.Tables = append(c.Tables, TableChange{table, t.Reset, deleted, added})
	}
	return c, nil
}

func (l *Log) catalogAt(n Number) (*catalog.Snapshot, error) {
	l.mu.Lock()
	i := l.catalogIndex(n)
	if i < 0 {
		l.mu.Unlock()
		return nil, fmt.Errorf("commit %d has been acknowledged", n)
	}
	version := l.catalogs[i]
	l.mu.Unlock()
	return version.load()
}

// catalogIndex returns the position of the definitions that a commit left, or -1.
func (l *Log) catalogIndex(n Number) int {
	return sort.Search(len(l.catalogs), func(i int) bool { return l.catalogs[i].from > n }) - 1
}

func decodeEntry(n Number, value []byte, into *Entry) error {
	if json.Unmarshal(value, into) != nil {
		return errDamagedEntry(n)
	}
	return nil
}

func errDamagedEntry(n Number) error {
	return record.ErrDamaged.WithDetail("The change log's entry of commit %d cannot be read.", n)
}
