package txn

import (
	"cmp"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/counter"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Catalog is a transaction's definitions. Its Reader sees each change as soon as it is made.
// Changes take no locks by themselves: each statement ends with Locks.LockChanges.
type Catalog struct {
	catalog.Reader
	txn *Txn
}

// liveSource lets a catalog.Reader follow a transaction.
type liveSource struct{ txn *Txn }

func (s liveSource) Definitions() *catalog.Snapshot { return s.txn.current.Load().definitions }

func (s liveSource) TableByID(id catalog.ID) *catalog.Table {
	if d := s.txn.current.Load().tables.Get(id); d != nil {
		return d.Table()
	}
	if d, ok := s.txn.transients.Load(id); ok {
		return d.(*segment.DataSet).Table()
	}
	return nil
}

func (s liveSource) Unseal(sealed string) (string, bool) { return s.txn.store.key.Unseal(sealed) }

// Frozen returns a Reader that goes on seeing the catalog as it is now, even after the transaction.
func (c Catalog) Frozen() catalog.Reader {
	return catalog.Reader{Source: frozenSource{c.txn.current.Load(), c.txn.store.key}}
}

// NewID returns an ID that no object has had.
func (c Catalog) NewID() catalog.ID { return c.txn.store.newID() }

// edit changes the definitions and then, if rows is set, the rows of tables. It does all or nothing.
func (c Catalog) edit(define func(*catalog.Snapshot) (*catalog.Snapshot, error), rows func(*workspace)) error {
	t := c.txn
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return errTxnEnded
	}
	w := t.workspace
	definitions, err := define(w.view.definitions)
	if err != nil {
		return err
	}
	for _, change := range definitions.Changes(w.view.definitions) {
		if change.New == nil {
			w.writes = w.writes.Without(change.ID)
		}
	}
	w.view = w.view.withDefinitions(t.store, definitions)
	if rows != nil {
		rows(&w)
		t.replaced = true
	}
	t.setWorkspace(w)
	return nil
}

func put(definition catalog.Definition) func(*catalog.Snapshot) (*catalog.Snapshot, error) {
	return func(s *catalog.Snapshot) (*catalog.Snapshot, error) { return s.Put(definition) }
}

// Put adds an object, or replaces the one that has its ID. The definition must not be changed
// afterwards. Tables, sequences and servers have methods of their own, which do more.
func (c Catalog) Put(definition catalog.Definition) error { return c.edit(put(definition), nil) }

// Drop removes objects or parts of them, along with what depends on them. Without cascade it
// refuses what does not go automatically. The caller must remove the plan's Columns.
func (c Catalog) Drop(
	targets []catalog.Ref, cascade bool, spelling catalog.Spelling,
) (plan *catalog.DropPlan, err error) {
	err = c.edit(func(s *catalog.Snapshot) (*catalog.Snapshot, error) {
		if plan, err = s.PlanDrop(targets, cascade, spelling); err != nil {
			return nil, err
		}
		return s.Drop(plan)
	}, nil)
	return plan, err
}

// Discard drops objects with all that depends on them, where there is no client to tell.
func (c Catalog) Discard(ids ...catalog.ID) error {
	_, err := c.Drop(catalog.RefsTo(ids), true, catalog.DefaultSpelling)
	return err
}

// PutSequence is Put that gives the sequence a new Counter if it has none.
func (c Catalog) PutSequence(q catalog.Sequence) error {
	if q.Counter == 0 {
		q.Counter = c.NewID()
	}
	return c.Put(&q)
}

// PutServer is Put that encrypts the server's passwords. The database must have the extension.
func (c Catalog) PutServer(server *catalog.Server) error {
	key := c.txn.store.key
	server = server.Clone()
	server.Wrapper = c.Extension().Wrapper
	if err := cmp.Or(server.Seal(key.Seal), key.Save()); err != nil {
		return disk.Error(err)
	}
	return c.Put(server)
}

// Latest returns the definitions as others have last committed them, with the transaction's changes.
func (c Catalog) Latest() (*catalog.Snapshot, error) {
	base, mine, latest := c.versions()
	return mine.Rebase(base, latest.definitions)
}

func (c Catalog) versions() (base, mine *catalog.Snapshot, latest *snapshot) {
	t := c.txn
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.workspace.base.definitions, t.workspace.view.definitions, t.store.latest()
}

// CurrentAbout returns an object's owner and grants as others have last committed them, unless the
// transaction has changed them itself. As in PostgreSQL, an old snapshot keeps no revoked privilege.
// An object that others have dropped grants nothing.
func (c Catalog) CurrentAbout(o catalog.Object) catalog.About {
	base, _, latest := c.versions()
	if base == latest.definitions || o.Kind == catalog.DatabaseKind {
		return o.About
	}
	if was := base.Get(o.ID); was == nil || !was.Object().About.Equal(o.About) {
		return o.About
	}
	if is := latest.definitions.Get(o.ID); is != nil {
		return is.Object().About
	}
	return catalog.About{Owner: catalog.FirstRole, ACL: catalog.ACL{}}
}

// CurrentServer is Server as others have last committed it, unless the transaction has changed
// it itself. An old snapshot thus cannot log in by a user mapping that has been taken away.
func (c Catalog) CurrentServer(id catalog.ID) *catalog.Server {
	if base, mine, latest := c.versions(); base.Get(id) == mine.Get(id) {
		return catalog.Reader{Source: frozenSource{latest, c.txn.store.key}}.Server(id)
	}
	return c.Server(id)
}

// Counter returns a sequence's counter, which no transaction's end affects.
func (c Catalog) Counter(q *catalog.Sequence) *counter.Counter {
	return c.txn.store.counters.Get(q.Counter, q.Initial)
}
