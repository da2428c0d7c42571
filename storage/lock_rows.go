package storage

import (
	"context" // RowLocks are locks on some of a table's rows. A copy never changes.
	// Epoch is the one in which the rows have these IDs.
	"time"

	"github.com/tutti-sql/tutti/catalog"
)

type RowLocks struct {
	Epoch *era
	// Deleted rows are locked exclusively, and will be gone if the transaction commits.
	Deleted, Exclusive, Shared rowSet
	// Watched rows are only asked for, never held: the request waits for their deleters.
	Watched rowSet
}

// in names the rows as in a later epoch. It leaves out those that no longer exist.
func (r RowLocks) in(later *era) RowLocks {
	if r.Epoch != later {
		for _, rows := range []*rowSet{&r.Deleted, &r.Exclusive, &r.Shared, &r.Watched} {
			*rows, _ = r.Epoch.forward(*rows, later)
		}
		r.Epoch = later
	}
	return r
}

// blocks reports whether held locks are in the way of wanted ones of the same epoch.
func (r RowLocks) blocks(wanted RowLocks) bool {
	held := [...]rowSet{r.Shared, r.Deleted, r.Exclusive}
	asked := [...]rowSet{wanted.Shared, wanted.Deleted, wanted.Exclusive}
	for i, a := range held {
		for j, b := range asked {
			if bothShared := i == 0 && j == 0; !bothShared && a.meets(b) {
				return true
			}
		}
	}
	return r.Deleted.meets(wanted.Watched)
}

// Latest returns a table as it was last committed, or nil if it has been dropped. It is called
// under the manager's mutex. A transaction publishes its commit before it releases its locks, so
// each conflict shows either in the result or in a claim.
type Latest func(catalog.ID) *DataSet

// LockRows locks rows of a table, once nobody else has them. It fails as stale if one of them has
// been deleted since the snapshot.
func (o *lockOwner) LockRows(ctx context.Context, id catalog.ID, wanted RowLocks, policy WaitPolicy, latest Latest) error {
	ctx, cancel := o.limited(ctx)
	defer cancel()
	o.enter()
	defer o.leave()
	if err := o.awaitRows(ctx, id, wanted, policy, latest); err != nil {
		return err
	}
	key := o.key(id)
	c := o.claims.Get(key)
	c.rows = c.rows.in(wanted.Epoch)
	c.rows.Deleted = c.rows.Deleted.union(wanted.Deleted)
	c.rows.Exclusive = c.rows.Exclusive.union(wanted.Exclusive)
	c.rows.Shared = c.rows.Shared.union(wanted.Shared)
	o.register(key, c)
	if o.favoured == o.Manager.object(key) {
		o.endFavour()
	}
	o.losses = 0
	return nil
}

func (o *lockOwner) awaitRows(ctx context.Context, id catalog.ID, wanted RowLocks, policy WaitPolicy, latest Latest) error {
	object := o.Manager.object(o.key(id))
	rows := wanted.Deleted.union(wanted.Exclusive).union(wanted.Shared).union(wanted.Watched)
	var predecessor *lockOwner
	for waited := false; len(rows) > 0; waited = true {
		table := latest(id)
		if table == nil {
			return o.FailStale(catalog.ErrConcurrentUpdate)
		}
		var complete bool
		rows, complete = wanted.Epoch.forward(rows, table.Epoch())
		if !complete || rows.meets(table.Deleted()) {
			return o.lose(ctx, object, predecessor)
		}
		wanted = wanted.in(table.Epoch())
		object.advance(table.Epoch())
		holders := o.rivals(object, func(other claim) bool { return other.rows.blocks(wanted) })
		switch {
		case len(holders) == 0:
			return nil
		case policy == Skip:
			return o.FailStale(catalog.ErrConcurrentUpdate)
		case policy == NoWait:
			return ErrNotAvailable
		case !waited:
			predecessor = o.joinQueue(id, holders[0].owner)
		}
		if err := o.await(ctx, holders); err != nil {
			return err
		}
	}
	return nil
}

// advance names the rows of every claim as in the latest epoch.
func (object *lockedObject) advance(latest *era) {
	for owner, c := range object.claims {
		if c.rows.Epoch != latest {
			c.rows = c.rows.in(latest)
			object.claims[owner] = c
		}
	}
}

// retryQueue orders the transactions that have waited for the same one's rows. Each lets its
// predecessor finish before it runs its statement again, or else all but one would do so in vain.
type retryQueue struct{ last *lockOwner }

// joinQueue returns the Owner that o comes after, if any.
func (o *lockOwner) joinQueue(id catalog.ID, holder *lockOwner) (predecessor *lockOwner) {
	queue := holder.queues[id]
	if queue == nil {
		queue = new(retryQueue)
	}
	for _, member := range []*lockOwner{o, holder} {
		if member.queues == nil {
			member.queues = map[catalog.ID]*retryQueue{}
		}
		member.queues[id] = queue
	}
	predecessor, queue.last = queue.last, o
	return predecessor
}

// lose fails a statement whose rows another transaction has changed first. One that keeps
// losing, as a long one does among short ones, is favoured until it has won.
func (o *lockOwner) lose(ctx context.Context, object *lockedObject, predecessor *lockOwner) error {
	const patientLosses = 4
	o.losses++
	if o.losses >= patientLosses {
		o.askFavour(object)
	} else if predecessor != nil && predecessor != o && !predecessor.released {
		if err := o.sleep(ctx, predecessor.asHolder(), time.After(fairnessPause)); err != nil {
			return err
		}
	}
	return o.FailStale(catalog.ErrConcurrentUpdate)
}

// LockedByOthers returns the rows that could not be locked just now, as they are named in an epoch.
func (o *lockOwner) LockedByOthers(id catalog.ID, epoch *era, shared bool) (locked rowSet) {
	o.enter()
	defer o.leave()
	for other, c := range o.Manager.object(o.key(id)).claims {
		if other == o {
			continue
		}
		rows := c.rows.in(epoch)
		locked = locked.union(rows.Deleted).union(rows.Exclusive)
		if !shared {
			locked = locked.union(rows.Shared)
		}
	}
	return locked
}

// Deletion is the rows that another open transaction has deleted.
type Deletion struct {
	Rows    rowSet
	deleter lockHolder
}

// Deletions returns a table as it was last committed, and what others are deleting from that.
func (o *lockOwner) Deletions(id catalog.ID, latest Latest) (table *DataSet, deletions []Deletion) {
	o.enter()
	defer o.leave()
	if table = latest(id); table == nil {
		return nil, nil
	}
	object := o.Manager.object(o.key(id))
	object.advance(table.Epoch())
	for _, h := range o.rivals(object, func(c claim) bool { return len(c.rows.Deleted) > 0 }) {
		deletions = append(deletions, Deletion{object.claims[h.owner].rows.Deleted, h})
	}
	return table, deletions
}

// AwaitDeletion waits until the deleter ends, or rolls back to a savepoint.
func (o *lockOwner) AwaitDeletion(ctx context.Context, d Deletion) error {
	ctx, cancel := o.limited(ctx)
	defer cancel()
	o.enter()
	defer o.leave()
	return o.await(ctx, []lockHolder{d.deleter})
}
