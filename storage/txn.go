package storage

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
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

// Schemas returns the names of the schemas, in order.
func (t *Txn) Schemas() []string { return slices.Sorted(maps.Keys(t.view.Load().schemas)) }

// HasSchema reports whether the schema exists.
func (t *Txn) HasSchema(name string) bool { return t.SchemaID(name) != 0 }

// SchemaID returns a schema's ID, or 0 if there is no such schema.
func (t *Txn) SchemaID(name string) catalog.ID { return t.view.Load().schemas[name] }

// Table returns the table that has the name, or nil.
func (t *Txn) Table(name catalog.Name) *catalog.Table {
	s := t.view.Load()
	if d := s.tables[s.names[name]]; d != nil {
		return d.table
	}
	return nil
}

// TableByID returns the table that has the ID, or nil.
func (t *Txn) TableByID(id catalog.ID) *catalog.Table {
	if d, err := t.DataSet(id); err == nil {
		return d.table
	}
	return nil
}

// View returns the view that has the name, or nil.
func (t *Txn) View(name catalog.Name) *catalog.View { return t.ViewByID(t.view.Load().names[name]) }

// ViewByID returns the view that has the ID, or nil.
func (t *Txn) ViewByID(id catalog.ID) *catalog.View { return t.view.Load().views[id] }

// Tables returns all tables, oldest first.
func (t *Txn) Tables() []*catalog.Table {
	var tables []*catalog.Table
	for _, d := range t.view.Load().tables {
		tables = append(tables, d.table)
	}
	slices.SortFunc(tables, func(a, b *catalog.Table) int { return cmp.Compare(a.ID, b.ID) })
	return tables
}

// Views returns all views, oldest first.
func (t *Txn) Views() []*catalog.View { return t.view.Load().sortedViews() }

// DataSet returns a table's rows as they are now. Later writes do not change it.
func (t *Txn) DataSet(id catalog.ID) (*DataSet, error) {
	if d, ok := t.transients.Load(id); ok {
		return d.(*DataSet), nil
	}
	return t.view.Load().dataSet(id)
}

// Meta returns a small value that SetMeta stored, or nil. It must not be changed.
func (t *Txn) Meta(key string) []byte { return t.view.Load().meta[key] }

// SetMeta stores a small value, such as a role. A nil value removes the key.
func (t *Txn) SetMeta(key string, value []byte) error {
	seen, value := t.Meta(key), slices.Clone(value)
	return t.apply(func(s *snapshot) error {
		switch {
		case !slices.Equal(s.meta[key], seen):
			return errConcurrentUpdate
		case value == nil:
			delete(s.meta, key)
		default:
			s.meta[key] = value
		}
		return nil
	})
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
