package lock

import (
	"context"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/rowset"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Rows are locks on some of a table's rows. A copy never changes.
type Rows struct {
	// Epoch is the one in which the rows have these IDs.
	Epoch *rowset.Epoch
	// Deleted rows are locked exclusively, and will be gone if the transaction commits.
	Deleted, Exclusive, Shared rowset.Set
	// Watched rows are only asked for, never held: the request waits for their deleters.
	Watched rowset.Set
}

// in names the rows as in a later epoch. It leaves out those that no longer exist.
func (r Rows) in(later *rowset.Epoch) Rows {
	if r.Epoch != later {
		for _, rows := range []*rowset.Set{&r.Deleted, &r.Exclusive, &r.Shared, &r.Watched} {
			*rows, _ = r.Epoch.Forward(*rows, later)
		}
		r.Epoch = later
	}
	return r
}

// blocks reports whether held locks are in the way of wanted ones of the same epoch.
func (r Rows) blocks(wanted Rows) bool {
	held := [...]rowset.Set{r.Shared, r.Deleted, r.Exclusive}
	asked := [...]rowset.Set{wanted.Shared, wanted.Deleted, wanted.Exclusive}
	for i, a := range held {
		for j, b := range asked {
			if bothShared := i == 0 && j == 0; !bothShared && a.Intersects(b) {
				return true
			}
		}
	}
	return r.Deleted.Intersects(wanted.Watched)
}

// Latest returns a table as it was last committed, or nil if it has been dropped. It is called
// under the manager's mutex. A transaction publishes its commit before it releases its locks, so
// each conflict shows either in the result or in a claim.
type Latest func(catalog.ID) *segment.DataSet

// LockRows locks rows of a table, once nobody else has them. It fails as stale if one of them has
// been deleted since the snapshot.
func (o *Owner) LockRows(ctx context.Context, id catalog.ID, wanted Rows, policy WaitPolicy, latest Latest) error {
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
	c.rows.Deleted = c.rows.Deleted.Union(wanted.Deleted)
	c.rows.Exclusive = c.rows.Exclusive.Union(wanted.Exclusive)
	c.rows.Shared = c.rows.Shared.Union(wanted.Shared)
	o.register(key, c)
	if o.favoured == o.Manager.object(key) {
		o.endFavour()
	}
	o.losses = 0
	return nil
}

func (o *Owner) awaitRows(ctx context.Context, id catalog.ID, wanted Rows, policy WaitPolicy, latest Latest) error {
	object := o.Manager.object(o.key(id))
	rows := wanted.Deleted.Union(wanted.Exclusive).Union(wanted.Shared).Union(wanted.Watched)
	var predecessor *Owner
	for waited := false; len(rows) > 0; waited = true {
		table := latest(id)
		if table == nil {
			return o.FailStale(catalog.ErrConcurrentUpdate)
		}
		var complete bool
		rows, complete = wanted.Epoch.Forward(rows, table.Epoch())
		if !complete || rows.Intersects(table.Deleted()) {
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
func (object *lockedObject) advance(latest *rowset.Epoch) {
	for owner, c := range object.claims {
		if c.rows.Epoch != latest {
			c.rows = c.rows.in(latest)
			object.claims[owner] = c
		}
	}
}

// retryQueue orders the transactions that have waited for the same one's rows. Each lets its
// predecessor finish before it runs its statement again, or else all but one would do so in vain.
type retryQueue struct{ last *Owner }

// joinQueue returns the Owner that o comes after, if any.
func (o *Owner) joinQueue(id catalog.ID, holder *Owner) (predecessor *Owner) {
	queue := holder.queues[id]
	if queue == nil {
		queue = new(retryQueue)
	}
	for _, member := range []*Owner{o, holder} {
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
func (o *Owner) lose(ctx context.Context, object *lockedObject, predecessor *Owner) error {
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
func (o *Owner) LockedByOthers(id catalog.ID, epoch *rowset.Epoch, shared bool) (locked rowset.Set) {
	o.enter()
	defer o.leave()
	for other, c := range o.Manager.object(o.key(id)).claims {
		if other == o {
			continue
		}
		rows := c.rows.in(epoch)
		locked = locked.Union(rows.Deleted).Union(rows.Exclusive)
		if !shared {
			locked = locked.Union(rows.Shared)
		}
	}
	return locked
}

// Deletion is the rows that another open transaction has deleted.
type Deletion struct {
	Rows    rowset.Set
	deleter holder
}

// Deletions returns a table as it was last committed, and what others are deleting from that.
func (o *Owner) Deletions(id catalog.ID, latest Latest) (table *segment.DataSet, deletions []Deletion) {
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
func (o *Owner) AwaitDeletion(ctx context.Context, d Deletion) error {
	ctx, cancel := o.limited(ctx)
	defer cancel()
	o.enter()
	defer o.leave()
	return o.await(ctx, []holder{d.deleter})
}
