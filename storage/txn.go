package storage

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

var errTxnEnded = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the transaction has ended")

// Txn is a snapshot of the store plus its own changes. Goroutines may share it.
// It must end with Commit or Rollback, and its data sets may not be read after that.
type Txn struct {
	store *Store
	view  atomic.Pointer[snapshot] // base with the changes
	waiter
	stale       atomic.Bool
	lockTimeout atomic.Int64
	// deleters counts those that are open. They name rows by their places, so none may move.
	deleters atomic.Int32

	mu    sync.Mutex
	ended bool
	// held is an earlier base whose row groups are still needed, or nil.
	base, held *snapshot
	// changes are made again at commit, on whatever has been committed by then.
	changes []change
	stakes  map[catalog.ID]stake
	// names are those that it has locked, for the first namedChanges of its changes.
	names        []objectName
	namedChanges int
	prepared     *preparedTxn
	// losses counts the times in a row that a statement found its rows changed.
	losses int
	// writes own the row groups that the transaction stored.
	writes []*writeSet
	// transients holds a *DataSet for each ID that NewTransient or Rebuild gave out.
	transients sync.Map
}

// change edits a private copy of a snapshot.
type change func(*snapshot) error

// apply makes a change, or none of it. What the transaction did to the rows of the
// tables that it drops, empties or replaces is forgotten.
func (t *Txn) apply(c change) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return errTxnEnded
	}
	next := t.view.Load().clone()
	if err := c(next); err != nil {
		return err
	}
	old := t.view.Load()
	for id, k := range t.stakes {
		if next.tables[id] == nil {
			t.stakes[id] = stake{modes: k.modes}
		}
	}
	for id, d := range next.tables {
		if was := old.tables[id]; was == nil || was.era != d.era {
			t.setStake(id, stake{modes: t.stakes[id].modes, private: true})
		}
	}
	t.changes = append(t.changes, c)
	t.view.Store(next)
	return nil
}

// DataSet returns a table's rows as they are now. Later writes do not change it.
func (t *Txn) DataSet(id catalog.ID) (*DataSet, error) {
	if d, ok := t.transients.Load(id); ok {
		return d.(*DataSet), nil
	}
	return t.view.Load().dataSet(id)
}

// CreateSchema adds an empty schema.
func (t *Txn) CreateSchema(name string) error {
	id := t.store.newID()
	return t.apply(func(s *snapshot) error { return s.createSchema(name, id) })
}

// DropSchema removes a schema. With cascade it removes, and returns, the relations
// that are in it or read those; without, there must be none.
func (t *Txn) DropSchema(name string, cascade bool) (also []Dropped, err error) {
	err = t.apply(func(s *snapshot) (err error) {
		also, err = s.dropSchema(name, cascade)
		return err
	})
	return also, err
}

// CreateTable adds an empty table. It sets the Contents, and the ID if it is 0, makes the key
// NOT NULL, and fills in a KeyName, Order or number of Buckets that is missing.
func (t *Txn) CreateTable(definition catalog.Table) (*catalog.Table, error) {
	if definition.ID == 0 {
		definition.ID = t.store.newID()
	}
	definition.Columns = catalog.Numbered(definition.Columns)
	definition.LastColumn = catalog.ColumnID(len(definition.Columns))
	d, err := newDataSet(t.store, definition)
	if err == nil {
		err = t.apply(func(s *snapshot) error { return s.putTable(d) })
	}
	if err != nil {
		return nil, err
	}
	return d.table, nil
}

// CreateView adds a view, or with replace redefines one. It sets the ID.
func (t *Txn) CreateView(view catalog.View, replace bool) (*catalog.View, error) {
	view.Columns = catalog.Numbered(view.Columns)
	var old *catalog.View
	if replace {
		old = t.View(view.Name)
	}
	if old != nil {
		view.ID, view.About = old.ID, old.About
	} else {
		view.ID = t.store.newID()
	}
	if replace && t.Table(view.Name) != nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a view`, view.Name.Name)
	}
	if err := t.apply(func(s *snapshot) error { return s.createView(&view, old) }); err != nil {
		return nil, err
	}
	return &view, nil
}

// Drop removes a relation or index. With cascade it removes, and returns, what
// depends on it; without, there must be none.
func (t *Txn) Drop(id catalog.ID, cascade bool) ([]Dropped, error) {
	return t.DropAll([]catalog.ID{id}, cascade)
}

// DropAll is Drop for several relations, which may read each other.
func (t *Txn) DropAll(ids []catalog.ID, cascade bool) (also []Dropped, err error) {
	ids = slices.Clone(ids)
	err = t.apply(func(s *snapshot) (err error) {
		also, err = s.drop(ids, cascade)
		return err
	})
	return also, err
}

// Truncate removes all rows of a table.
func (t *Txn) Truncate(id catalog.ID) error {
	return t.apply(func(s *snapshot) error {
		d, err := s.dataSet(id)
		if err == nil {
			s.tables[id] = d.with(nil, nil).anew(d)
		}
		return err
	})
}

// NewID returns an ID that no object has had.
func (t *Txn) NewID() catalog.ID { return t.store.newID() }

// require makes the commit fail if others have by then made a condition false.
func (t *Txn) require(holds func(*snapshot) bool) error {
	return t.apply(func(s *snapshot) error {
		if !holds(s) {
			return errConcurrentUpdate
		}
		return nil
	})
}
