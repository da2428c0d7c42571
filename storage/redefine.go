package storage

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/storage/catalog"
)

// NewID returns an ID that no object has had.
func (t *Txn) NewID() catalog.ID { return t.store.newID() }

// Schema returns the schema that has the name. Its ID is 0 if there is none.
func (t *Txn) Schema(name string) catalog.Schema {
	s := t.view.Load()
	schema := catalog.Schema{ID: s.schemas[name], Name: name, About: s.about[s.schemas[name]]}
	if schema.ID != 0 && schema.Owner == 0 && !strings.HasPrefix(name, catalog.TemporaryPrefix) {
		schema.About = catalog.FirstSchema() // every later one is given an owner
	}
	return schema
}

// Index returns the index that has the name, and its table, or else nils.
func (t *Txn) Index(name catalog.Name) (*catalog.Table, *catalog.Index) {
	s := t.view.Load()
	if id := s.names[name]; id != 0 && s.tables[id] == nil && s.views[id] == nil {
		return s.index(id)
	}
	return nil, nil
}

func (s *snapshot) index(id catalog.ID) (*catalog.Table, *catalog.Index) {
	for _, d := range s.tables {
		if index := d.table.Index(id); index != nil {
			return d.table, index
		}
	}
	return nil, nil
}

// Children returns the tables that have a foreign key to a table, oldest first.
func (t *Txn) Children(id catalog.ID) (children []*catalog.Table) {
	for _, d := range t.view.Load().tables {
		if slices.ContainsFunc(d.table.ForeignKeys, func(k catalog.ForeignKey) bool { return k.Parent == id }) {
			children = append(children, d.table)
		}
	}
	slices.SortFunc(children, func(a, b *catalog.Table) int { return int(a.ID) - int(b.ID) })
	return children
}

// namesOf yields the names that a table and its indexes take in their schema.
func namesOf(t *catalog.Table) iter.Seq2[catalog.Name, catalog.ID] {
	return func(yield func(catalog.Name, catalog.ID) bool) {
		more := yield(t.Name, t.ID)
		for i := 0; more && i < len(t.Indexes); i++ {
			more = yield(catalog.Name{Schema: t.Schema, Name: t.Indexes[i].Name}, t.Indexes[i].ID)
		}
	}
}

func (s *snapshot) releaseNames(id catalog.ID) {
	switch {
	case s.tables[id] != nil:
		for name := range namesOf(s.tables[id].table) {
			delete(s.names, name)
		}
	case s.views[id] != nil:
		delete(s.names, s.views[id].Name)
	case s.sequences[id] != nil:
		delete(s.names, s.sequences[id].Name)
	}
}

// putTable adds a table, or replaces the one that has its ID.
func (s *snapshot) putTable(d *DataSet) error {
	s.releaseNames(d.table.ID)
	s.tables[d.table.ID] = d
	for name, id := range namesOf(d.table) {
		if err := s.claimName(name, id); err != nil {
			return err
		}
	}
	if f := d.table.Foreign; f != nil && s.meta[serverKey(f.Server)] == nil {
		return errConcurrentUpdate
	}
	return s.requireRelations(needsOf(d.table))
}

// needsOf lists the relations that a table's definition names.
func needsOf(t *catalog.Table) (needs []catalog.ID) {
	for _, c := range t.Columns {
		needs = append(needs, c.Reads...)
	}
	for _, k := range t.ForeignKeys {
		needs = append(needs, k.Parent)
	}
	if t.Materialized != nil {
		needs = append(needs, t.Materialized.Reads...)
	}
	return needs
}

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

// NewTransient returns an empty table that has an ID but no place in the catalog.
// It can be written and read until the transaction ends.
func (t *Txn) NewTransient(name string, columns []catalog.Column) *catalog.Table {
	d := emptyDataSet(t.store, catalog.Table{ID: t.store.newID(), Name: catalog.Name{Name: name}, Columns: columns})
	t.transients.Store(d.table.ID, d)
	return d.table
}

func (t *Txn) addTransient(work task, d *DataSet, s *segment) error {
	d, err := d.extended([]*segment{s}, nil)
	if err == nil {
		d, _, err = d.foldOwn(work, 0)
	}
	if err == nil {
		t.transients.Store(d.table.ID, d)
	}
	return err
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
