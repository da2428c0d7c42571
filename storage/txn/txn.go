package txn

import (
	"sync"
	"sync/atomic"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/changelog"
	"github.com/tutti-sql/tutti/storage/lock"
	"github.com/tutti-sql/tutti/storage/rowset"
	"github.com/tutti-sql/tutti/storage/segment"
)

var errTxnEnded = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the transaction has ended")

// Txn is a snapshot of a database plus its own changes. Goroutines may share it.
// It must end with Commit or Rollback, and its data sets may not be read after that.
type Txn struct {
	Catalog Catalog
	Locks   Locks

	store *Manager
	// current is workspace.view, for readers that do not take mu.
	current atomic.Pointer[snapshot]
	owner   lock.Owner
	// deleters counts those that are open. They name rows by their IDs, so no row may move.
	deleters atomic.Int32
	// transients holds a *DataSet for each table that is not in the catalog, by ID.
	transients sync.Map

	mu        sync.Mutex
	ended     bool
	committed changelog.Number
	workspace workspace
	// locked is the definitions as they were when their changes were last locked.
	locked *catalog.Snapshot
	// replaced says that a write set has had a replacement.
	replaced bool
	// held is an earlier base whose row groups are still needed, or nil.
	held     *snapshot
	prepared *preparedTxn
	// stored own the row groups that the transaction has written.
	stored []*segment.GroupSet
}

func newTxn(s *Manager, base *snapshot) *Txn {
	t := &Txn{store: s, locked: base.definitions}
	t.Catalog, t.Locks = Catalog{catalog.Reader{Source: liveSource{t}}, t}, Locks{t}
	t.owner.Manager, t.owner.Database = s.locks, s.database
	t.setWorkspace(workspace{base: base, view: base})
	return t
}

// setWorkspace needs t.mu.
func (t *Txn) setWorkspace(w workspace) {
	t.workspace = w
	t.current.Store(w.view)
}

// setRows records a new version of a table, with the write set that leads to it. It needs t.mu.
func (t *Txn) setRows(d *segment.DataSet, set writeSet) {
	w := t.workspace
	w.view, w.writes = w.view.with(d), w.writes.With(d.Table().ID, set)
	t.setWorkspace(w)
}

// newGroupSet needs t.mu.
func (t *Txn) newGroupSet() *segment.GroupSet {
	set := segment.NewGroupSet(t.store.groups)
	t.stored = append(t.stored, set)
	return set
}

// DataSet returns a table's rows as they are now. Later writes do not change it.
func (t *Txn) DataSet(id catalog.ID) (*segment.DataSet, error) {
	if d, ok := t.transients.Load(id); ok {
		return d.(*segment.DataSet), nil
	}
	return t.current.Load().dataSet(id)
}

// transientCopy returns a transient table that has d's stored rows, under the same row IDs, less the deleted ones.
func (t *Txn) transientCopy(d *segment.DataSet, deleted rowset.Set) *catalog.Table {
	id := t.store.newID()
	d = d.CopyAs(id, deleted)
	t.transients.Store(id, d)
	return d.Table()
}

// Meta returns a value that SetMeta has stored, or nil.
func (t *Txn) Meta(name string) []byte {
	if value := t.current.Load().meta.Get(name); value != "" {
		return []byte(value)
	}
	return nil
}

// SetMeta stores a small value that is no object of the database, such as the server's roles.
// An empty value removes the name.
func (t *Txn) SetMeta(name string, value []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return errTxnEnded
	}
	w := t.workspace
	w.view = new(*w.view)
	w.view.setMeta(name, string(value))
	t.setWorkspace(w)
	return nil
}
