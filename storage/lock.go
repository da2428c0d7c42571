package storage

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// LockMode is a way to lock a table, or a set of them. Reading takes no lock.
type LockMode uint16

// PostgreSQL's modes, and three that guard constraints without holding up all writers.
const (
	AccessShare LockMode = 1 << iota
	RowShare
	// RowExclusive is taken by every Writer and Deleter.
	RowExclusive
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	Exclusive
	AccessExclusive
	// KeepKeys is for a transaction that relies on the table's keys being there.
	KeepKeys
	// RemoveKeys is for one that deletes or changes keys to which others may refer.
	RemoveKeys
	// AddKeys is for one that relies on nobody else adding keys to a unique index.
	AddKeys
)

func (m LockMode) conflicts() LockMode {
	const sharing = ShareUpdateExclusive | Share | ShareRowExclusive
	const strong = Exclusive | AccessExclusive
	switch m {
	case AccessShare:
		return AccessExclusive
	case RowShare:
		return strong
	case RowExclusive:
		return Share | ShareRowExclusive | strong
	case ShareUpdateExclusive:
		return sharing | strong
	case Share:
		return RowExclusive | sharing&^Share | strong
	case ShareRowExclusive:
		return RowExclusive | sharing | strong
	case Exclusive:
		return ^AccessShare
	case AddKeys:
		return AddKeys | strong
	case KeepKeys:
		return RemoveKeys | strong
	case RemoveKeys:
		return KeepKeys | strong
	}
	return ^LockMode(0)
}

// Patience says what to do about a lock that another transaction holds.
type Patience uint8

// The choices.
const (
	Wait Patience = iota
	NoWait
	// Skip fails as stale, for a statement that reads the rows that SkipLocked leaves.
	Skip
)

var (
	errDeadlock    = sqlerr.New(sqlerr.DeadlockDetected, "deadlock detected")
	errLockTimeout = sqlerr.New(sqlerr.LockNotAvailable, "canceling statement due to lock timeout")
)

// locks knows the stake that each open transaction has in each table.
type locks struct {
	mu     sync.Mutex
	tables map[catalog.ID]*tableLock
	// names has the open transaction that has created each.
	names map[objectName]*Txn
}

type tableLock struct {
	stakes map[*Txn]stake
	// committed has the last version that was committed by a holder of each set of modes.
	committed map[LockMode]uint64
	// favoured has been kept waiting. Those without a stake let it go first.
	favoured *Txn
}

// waiter is a transaction's state under locks.mu.
type waiter struct {
	// released is closed, and then replaced, when the transaction gives anything up.
	released chan struct{}
	waitsFor []holder
	// lines are those that wait for its rows, by table.
	lines    map[catalog.ID]*line
	favoured *tableLock
	// principal, if set, holds locks on the transaction's behalf.
	principal *Txn
	// readers counts those that read the rows it added. The last one deletes them if it has ended.
	readers int
	gone    bool
}

// holder is a transaction that is in the way for as long as released is open.
type holder struct {
	txn      *Txn
	released chan struct{}
}

func (l *locks) table(id catalog.ID) *tableLock {
	if l.tables[id] == nil {
		l.tables[id] = &tableLock{stakes: map[*Txn]stake{}, committed: map[LockMode]uint64{}}
	}
	return l.tables[id]
}

func (t *Txn) asHolder() holder {
	if t.released == nil {
		t.released = make(chan struct{})
	}
	return holder{t, t.released}
}

// wake lets those that wait for t look again.
func (t *Txn) wake() {
	if t.released != nil {
		close(t.released)
		t.released = nil
	}
}

// blocks reports whether any of the holders waits, however indirectly, for t.
func (t *Txn) blocks(holders []holder) bool {
	seen := map[*Txn]bool{}
	for queue := slices.Clone(holders); len(queue) > 0; queue = queue[1:] {
		switch h := queue[0]; {
		case h.released != h.txn.released || seen[h.txn]:
		case h.txn == t, h.txn == t.principal:
			return true
		default:
			seen[h.txn], queue = true, append(queue, h.txn.waitsFor...)
		}
	}
	return false
}

// ActFor lets t pass the locks of another transaction, which so holds them across several.
func (t *Txn) ActFor(principal *Txn) {
	t.store.locks.mu.Lock()
	defer t.store.locks.mu.Unlock()
	t.principal = principal
}

// SetLockTimeout bounds each wait for a lock. 0 means no bound.
func (t *Txn) SetLockTimeout(timeout time.Duration) { t.lockTimeout.Store(int64(timeout)) }

// limited returns the context for one wait.
func (t *Txn) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if timeout := time.Duration(t.lockTimeout.Load()); timeout > 0 {
		return context.WithTimeoutCause(ctx, timeout, errLockTimeout)
	}
	return ctx, func() {}
}

// pause unlocks locks.mu until the holder gives something up or the time, unless nil, has come.
func (t *Txn) pause(ctx context.Context, h holder, until <-chan time.Time) error {
	t.store.locks.mu.Unlock()
	defer t.store.locks.mu.Lock()
	wait := func() {
		select {
		case <-h.released:
		case <-until:
		case <-ctx.Done():
		}
	}
	if idle, ok := ctx.Value(idleKey{}).(func(func())); ok {
		idle(wait)
	} else {
		wait()
	}
	return context.Cause(ctx)
}

type idleKey struct{}

// WithIdler returns a context under which each wait for a lock is made by calling idle.
// A job that waits must not keep the holder's next statement from starting.
func WithIdler(ctx context.Context, idle func(wait func())) context.Context {
	return context.WithValue(ctx, idleKey{}, idle)
}

// await waits for the first of the holders, unless that would never end.
func (t *Txn) await(ctx context.Context, holders []holder) error {
	if t.blocks(holders) {
		return errDeadlock
	}
	t.waitsFor = holders
	defer func() { t.waitsFor = nil }()
	return t.pause(ctx, holders[0], nil)
}

// courtesy is the longest wait that is made only out of fairness without a new look.
const courtesy = 20 * time.Millisecond

// giveWay waits for a table's favoured transaction, unless that one waits for t.
func (t *Txn) giveWay(ctx context.Context, table *tableLock) error {
	for table.favoured != nil && table.favoured != t && t.favoured == nil {
		h := table.favoured.asHolder()
		if t.blocks([]holder{h}) {
			break
		}
		if err := t.pause(ctx, h, time.After(courtesy)); err != nil {
			return err
		}
	}
	return nil
}

func (t *Txn) askFavour(table *tableLock) {
	if table.favoured == nil && t.favoured == nil {
		table.favoured, t.favoured = t, table
	}
}

func (t *Txn) endFavour() {
	if t.favoured != nil {
		t.favoured.favoured, t.favoured = nil, nil
		t.wake()
	}
}

// Lock locks a table until the transaction ends.
func (t *Txn) Lock(ctx context.Context, id catalog.ID, mode LockMode, patience Patience) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lock(ctx, id, mode, patience)
}

// LockUnchanged is Lock for a statement that goes on to rely on what it reads. It
// fails as stale if the snapshot lacks the work of a transaction that held a
// conflicting mode.
func (t *Txn) LockUnchanged(ctx context.Context, id catalog.ID, mode LockMode) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.lock(ctx, id, mode, Wait); err != nil {
		return err
	}
	l := &t.store.locks
	l.mu.Lock()
	defer l.mu.Unlock()
	for modes, version := range l.table(id).committed {
		if modes&mode.conflicts() != 0 && version > t.base.version {
			return t.outdated(errConcurrentUpdate)
		}
	}
	return nil
}

func (t *Txn) lock(ctx context.Context, id catalog.ID, mode LockMode, patience Patience) error {
	k, l := t.stakes[id], &t.store.locks
	if t.ended {
		return errTxnEnded
	}
	if k.modes&mode != 0 {
		return nil
	}
	ctx, cancel := t.limited(ctx)
	defer cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	table := l.table(id)
	if k.modes == 0 && patience == Wait {
		if err := t.giveWay(ctx, table); err != nil {
			return err
		}
	}
	if t.favoured == nil {
		defer t.endFavour()
	}
	for {
		holders := t.rivals(table, func(_ *Txn, other stake) bool { return other.modes&mode.conflicts() != 0 })
		if len(holders) == 0 {
			k.modes |= mode
			t.register(id, k)
			return nil
		}
		if patience != Wait {
			return sqlerr.New(sqlerr.LockNotAvailable, `could not obtain lock on relation "%s"`, t.view.Load().nameOf(id))
		}
		t.askFavour(table)
		if err := t.await(ctx, holders); err != nil {
			return err
		}
	}
}

// rivals returns the other transactions whose stakes in a table are in the way.
func (t *Txn) rivals(table *tableLock, inTheWay func(*Txn, stake) bool) (holders []holder) {
	for other, k := range table.stakes {
		if other != t && other != t.principal && inTheWay(other, k) {
			holders = append(holders, other.asHolder())
		}
	}
	return holders
}

// register sets t's stake in a table, and shows it to others. It needs both locks.
func (t *Txn) register(id catalog.ID, k stake) {
	t.setStake(id, k)
	t.store.locks.table(id).stakes[t] = k
}

// unlock gives up every stake, and reports whether nobody reads t's rows any more.
// version is the one that t committed, or 0.
func (t *Txn) unlock(version uint64) bool {
	if t.stakes == nil && t.names == nil {
		return true
	}
	l := &t.store.locks
	l.mu.Lock()
	defer l.mu.Unlock()
	latest := t.store.latest()
	for id, k := range t.stakes {
		table := l.table(id)
		delete(table.stakes, t)
		table.committed[k.modes] = max(table.committed[k.modes], version)
		if latest.tables[id] == nil && len(table.stakes) == 0 && table.favoured == nil {
			delete(l.tables, id)
		}
	}
	t.unlockNames(0)
	t.endFavour()
	t.wake()
	t.gone, t.lines = true, nil
	return t.readers == 0
}
