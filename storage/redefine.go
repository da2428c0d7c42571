package storage

import (
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
)

// successor returns the next revision of d's table, without rows.
func (d *DataSet) successor(definition catalog.Table) *DataSet {
	next := emptyDataSet(d.store, definition)
	next.revision, next.edits, next.era, next.deleted = d.revision+1, d.edits, d.era, d.deleted
	return next
}

func (d *DataSet) redefined(definition catalog.Table) *DataSet {
	return d.successor(definition).withLayers(d.layers)
}

// Redefine changes a table's definition and keeps its rows. The types of the
// columns, the primary key and the layout must stay as they are.
func (t *Txn) Redefine(definition catalog.Table) error {
	seen, err := t.DataSet(definition.ID)
	if err != nil {
		return err
	}
	return t.apply(func(s *snapshot) error {
		d := s.tables[definition.ID]
		if d == nil || d.revision != seen.revision {
			return errConcurrentUpdate
		}
		return s.putTable(d.redefined(definition))
	})
}

// HoldRows makes the commit fail if another transaction has changed the table by
// then. It is for a transaction that has checked every row.
func (t *Txn) HoldRows(id catalog.ID) error {
	d, err := t.DataSet(id)
	if err != nil {
		return err
	}
	return t.replace(d, d)
}

// Rebuild gives a table any new definition and empties it. It returns a transient
// table that has the old definition and rows, from which to fill it again.
func (t *Txn) Rebuild(definition catalog.Table) (*catalog.Table, error) {
	old, err := t.DataSet(definition.ID)
	if err != nil {
		return nil, err
	}
	next, err := newDataSet(t.store, definition)
	if err != nil {
		return nil, err
	}
	next.revision = old.revision + 1
	kept := old.withLayers(old.layers)
	kept.table.ID = t.store.newID()
	t.transients.Store(kept.table.ID, kept)
	return kept.table, t.replace(old, next)
}

// replace puts next, which was made from all of seen's rows, in seen's place.
func (t *Txn) replace(seen, next *DataSet) error {
	id := seen.table.ID
	next = next.withLayers(next.layers).anew(seen)
	return t.apply(func(s *snapshot) error {
		if d := s.tables[id]; d == nil || d.revision != seen.revision || d.edits != seen.edits {
			return errConcurrentUpdate
		}
		return s.putTable(next)
	})
}

// RedefineView changes a view in any way that keeps the types of its columns.
func (t *Txn) RedefineView(view catalog.View) error {
	seen := t.ViewByID(view.ID)
	return t.apply(func(s *snapshot) error {
		if s.views[view.ID] != seen {
			return errConcurrentUpdate
		}
		s.releaseNames(view.ID)
		s.views[view.ID] = &view
		return s.claimName(view.Name, view.ID)
	})
}

// SetSchemaAbout changes a schema's owner, grants and comment.
func (t *Txn) SetSchemaAbout(name string, about catalog.About) error {
	seen := t.view.Load().about[t.SchemaID(name)]
	return t.apply(func(s *snapshot) error {
		if s.schemas[name] == 0 {
			return errNoSchema(name)
		}
		if !s.about[s.schemas[name]].Equal(seen) {
			return errConcurrentUpdate
		}
		s.about[s.schemas[name]] = about
		return nil
	})
}

// RenameSchema renames a schema. move is called while both names stand for it,
// and must move every relation to the new one.
func (t *Txn) RenameSchema(from, to string, move func() error) error {
	id := t.SchemaID(from)
	if err := t.apply(func(s *snapshot) error { return s.createSchema(to, id) }); err != nil {
		return err
	}
	if err := move(); err != nil {
		return err
	}
	return t.apply(func(s *snapshot) error {
		left := slices.ContainsFunc(slices.Collect(maps.Keys(s.names)), func(n catalog.Name) bool { return n.Schema == from })
		if left || s.schemas[from] != id {
			return errConcurrentUpdate
		}
		delete(s.schemas, from)
		return nil
	})
}
