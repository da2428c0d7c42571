// Package lock makes transactions wait for each other.
//
// # What is locked
//
// An Owner, which is one transaction, can lock four things: an object in one of the table lock
// modes, a name that it creates, rows, and the primary keys that it adds. Readers lock nothing.
// Locks last until the transaction ends or rolls back to a savepoint (strict two-phase locking).
//
// Row locks are bitmaps, and key locks are the new segments themselves, so a lock on a million
// rows is not a million locks. Compaction changes row IDs without asking. Row locks therefore carry
// their row-ID epoch, and are moved to the latest one before they are compared.
//
// # The invariant
//
// No two Owners hold conflicting claims on one object, except that a key lock is shown for a moment
// before it is checked. One mutex guards all claims. It is never held while waiting or reading rows.
//
// # Waiting
//
// There is no queue of requests. An Owner that finds others in its way notes them as its edges in
// the wait-for graph, and sleeps until the first of them gives anything up. It then looks again.
//
// Before it sleeps, it searches the graph from those holders. If it finds itself, it fails with a
// deadlock error. Every edge is added under the mutex, so the Owner that would close a cycle
// always sees it, and no timer is needed.
//
// Without a queue, a stream of weak locks could starve a strong one. So the first Owner that has to
// wait for an object becomes its favoured one, and Owners that have no claim on the object yet let
// it go first.
//
// # Stale statements
//
// A lock that had to be awaited usually guards something that has changed in the meantime. The
// Owner is then marked as stale. Under READ COMMITTED the session runs the statement again on a new
// snapshot, keeping its locks on objects. Under REPEATABLE READ it reports a serialization failure.
package lock

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/catalog/immutable"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Manager holds the locks of all the databases of a server. The zero value is ready.
type Manager struct {
	// mu guards all of the manager's state, and that of its Owners.
	mu        sync.Mutex
	objects   map[objectKey]*lockedObject
	names     map[nameLock]*Owner
	databases Database
}

// Database keeps apart the objects of different databases. 0 is for roles, which all share.
type Database uint32

// NewDatabase returns a number that no other database has.
func (m *Manager) NewDatabase() Database {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.objects == nil {
		m.objects, m.names = map[objectKey]*lockedObject{}, map[nameLock]*Owner{}
	}
	m.databases++
	return m.databases
}

type objectKey struct {
	database Database
	id       catalog.ID
}

// lockedObject is the lock state of a table, or of any other object.
type lockedObject struct {
	claims map[*Owner]claim
	// committed has, for each set of modes, the last snapshot version that a holder of it committed.
	committed map[Mode]uint64
	// favoured has been kept waiting. Owners without a claim let it go first.
	favoured *Owner
}

// claim is all that one Owner has locked of one object. A copy never changes.
type claim struct {
	modes Mode
	rows  Rows
	// keys are uncommitted segments, whose primary keys nobody else may add.
	keys []*segment.Segment
}

func (m *Manager) object(key objectKey) *lockedObject {
	object := m.objects[key]
	if object == nil {
		object = &lockedObject{claims: map[*Owner]claim{}, committed: map[Mode]uint64{}}
		m.objects[key] = object
	}
	return object
}

// Owner is one transaction's side of the Manager. Set its first two fields, and do not copy it after use.
type Owner struct {
	Manager  *Manager
	Database Database

	// used spares a transaction that only reads from ever taking the manager's mutex.
	used    atomic.Bool
	stale   atomic.Bool
	timeout atomic.Int64

	claims immutable.Map[objectKey, claim]
	names  []nameLock
	// principal, if set, holds locks on this Owner's behalf.
	principal *Owner
	released  bool

	// wakeup is closed, and then replaced, whenever the Owner gives anything up.
	wakeup chan struct{}
	// waitsFor are its edges in the wait-for graph.
	waitsFor []holder
	// queues are those in which others wait for its rows, by table.
	queues   map[catalog.ID]*retryQueue
	favoured *lockedObject
	// losses counts the times in a row that a statement has found its rows changed.
	losses int

	// keyReaders counts those that are reading its uncommitted segments. The last to finish calls
	// cleanUp, if Release had to leave that.
	keyReaders int
	cleanUp    func()
}

func (o *Owner) key(id catalog.ID) objectKey { return objectKey{o.Database, id} }

// enter takes the manager's mutex.
func (o *Owner) enter() {
	o.used.Store(true)
	o.Manager.mu.Lock()
}

func (o *Owner) leave() { o.Manager.mu.Unlock() }

// register sets the Owner's claim on an object, where others can see it.
func (o *Owner) register(key objectKey, c claim) {
	o.claims = o.claims.With(key, c)
	o.Manager.object(key).claims[o] = c
}

// rivals returns the other Owners whose claims on an object are in the way.
func (o *Owner) rivals(object *lockedObject, inTheWay func(claim) bool) (holders []holder) {
	for other, c := range object.claims {
		if other != o && other != o.principal && inTheWay(c) {
			holders = append(holders, other.asHolder())
		}
	}
	return holders
}

// Lock locks one of the database's objects.
func (o *Owner) Lock(ctx context.Context, id catalog.ID, mode Mode, policy WaitPolicy) error {
	return o.lock(ctx, o.key(id), mode, policy)
}

// LockRole locks a role, for all databases.
func (o *Owner) LockRole(ctx context.Context, role catalog.ID, mode Mode) error {
	return o.lock(ctx, objectKey{id: role}, mode, Wait)
}

func (o *Owner) lock(ctx context.Context, key objectKey, mode Mode, policy WaitPolicy) error {
	ctx, cancel := o.limited(ctx)
	defer cancel()
	o.enter()
	defer o.leave()
	c := o.claims.Get(key)
	if c.modes&mode != 0 {
		return nil
	}
	if c.modes == 0 && policy == Wait {
		if err := o.giveWay(ctx, o.Manager.object(key)); err != nil {
			return err
		}
	}
	if o.favoured == nil {
		defer o.endFavour()
	}
	for {
		object := o.Manager.object(key)
		holders := o.rivals(object, func(other claim) bool { return other.modes&mode.conflicts() != 0 })
		if len(holders) == 0 {
			c.modes |= mode
			o.register(key, c)
			return nil
		}
		if policy != Wait {
			return ErrNotAvailable
		}
		o.askFavour(object)
		if err := o.await(ctx, holders); err != nil {
			return err
		}
	}
}

// ConflictSince reports whether a transaction that held a mode in conflict with this one has
// committed after a snapshot version.
func (o *Owner) ConflictSince(id catalog.ID, mode Mode, version uint64) bool {
	o.enter()
	defer o.leave()
	for modes, committed := range o.Manager.object(o.key(id)).committed {
		if modes&mode.conflicts() != 0 && committed > version {
			return true
		}
	}
	return false
}

// nameLock is a name that an open transaction has created.
type nameLock struct {
	database Database
	name     catalog.NameKey
}

// LockNames waits for any other Owner that has one of the names. It then takes all at once, so
// that two statements that create the same names cannot deadlock.
func (o *Owner) LockNames(ctx context.Context, names []catalog.NameKey) error {
	ctx, cancel := o.limited(ctx)
	defer cancel()
	o.enter()
	defer o.leave()
	taken := o.Manager.names
	for i := 0; i < len(names); i++ {
		if other := taken[nameLock{o.Database, names[i]}]; other != nil && other != o {
			if err := o.await(ctx, []holder{other.asHolder()}); err != nil {
				return err
			}
			i = -1
		}
	}
	for _, name := range names {
		if key := (nameLock{o.Database, name}); taken[key] == nil {
			taken[key] = o
			o.names = append(o.names, key)
		}
	}
	return nil
}

// releaseNames gives up all but the first names.
func (o *Owner) releaseNames(kept int) {
	for _, name := range o.names[kept:] {
		delete(o.Manager.names, name)
	}
	o.names = o.names[:kept]
}

// Stale reports whether the statement has failed only because of a commit that its snapshot
// lacks, so that it may succeed on a newer one.
func (o *Owner) Stale() bool { return o.stale.Load() }

// FailStale returns err, and makes Stale true.
func (o *Owner) FailStale(err error) error {
	o.stale.Store(true)
	return err
}

// ClearStale makes Stale false.
func (o *Owner) ClearStale() { o.stale.Store(false) }

// Mark is what an Owner held at some moment.
type Mark struct {
	claims immutable.Map[objectKey, claim]
	names  int
}

// Mark returns what the Owner holds now.
func (o *Owner) Mark() Mark {
	if !o.used.Load() {
		return Mark{}
	}
	o.enter()
	defer o.leave()
	return Mark{o.claims, len(o.names)}
}

// ReleaseTo gives up what was locked after a mark. With retrying it keeps the modes and any favour,
// so that the statement's next attempt does not lose its turn.
func (o *Owner) ReleaseTo(mark Mark, retrying bool) {
	o.enter()
	defer o.leave()
	o.releaseNames(mark.names)
	for key, now := range o.claims.All() {
		c := mark.claims.Get(key)
		if retrying {
			c.modes = now.modes
		}
		o.register(key, c)
	}
	if !retrying {
		o.endFavour()
	}
	o.wake()
}

// Release gives up everything. version is that of the snapshot that the transaction committed, or 0.
// exists says which of the database's objects are worth remembering that for. cleanUp is called
// once nobody reads the transaction's uncommitted segments any more.
func (o *Owner) Release(version uint64, exists func(catalog.ID) bool, cleanUp func()) {
	if !o.used.Load() || !o.releaseAll(version, exists, cleanUp) {
		cleanUp()
	}
}

// releaseAll reports whether it has left cleanUp to a reader.
func (o *Owner) releaseAll(version uint64, exists func(catalog.ID) bool, cleanUp func()) bool {
	o.enter()
	defer o.leave()
	o.endFavour()
	for key, c := range o.claims.All() {
		object := o.Manager.object(key)
		delete(object.claims, o)
		object.committed[c.modes] = max(object.committed[c.modes], version)
		if len(object.claims) == 0 && object.favoured == nil && (key.database != o.Database || !exists(key.id)) {
			delete(o.Manager.objects, key)
		}
	}
	o.releaseNames(0)
	o.wake()
	o.released, o.queues, o.cleanUp = true, nil, cleanUp
	return o.keyReaders > 0
}
