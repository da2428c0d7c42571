package storage

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
)

// Definitions returns a transaction that has already ended and that goes on seeing the
// catalog as t does now. It holds nothing, and no rows may be read through it.
func (t *Txn) Definitions() *Txn {
	frozen := &Txn{store: t.store, ended: true}
	frozen.view.Store(t.view.Load())
	return frozen
}

// SameDefinitions reports whether what two transactions see differs in nothing but the rows of tables.
func (t *Txn) SameDefinitions(other *Txn) bool {
	a, b := t.view.Load(), other.view.Load()
	return a == b || maps.Equal(a.schemas, b.schemas) && maps.Equal(a.views, b.views) && maps.Equal(a.sequences, b.sequences) &&
		maps.EqualFunc(a.meta, b.meta, bytes.Equal) && maps.EqualFunc(a.about, b.about, catalog.About.Equal) &&
		maps.EqualFunc(a.tables, b.tables, sameDefinition)
}

func sameDefinition(a, b *DataSet) bool {
	return a == b || reflect.DeepEqual(a.definition(), b.definition())
}

// RelationID returns the ID of the relation or index that has the name, or 0.
func (t *Txn) RelationID(name catalog.Name) catalog.ID { return t.view.Load().names[name] }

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

// Schema returns the schema that has the name. Its ID is 0 if there is none.
func (t *Txn) Schema(name string) catalog.Schema { return t.view.Load().schema(name) }

func (s *snapshot) schema(name string) catalog.Schema {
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

// Children returns the tables that have a foreign key to a table, oldest first.
func (t *Txn) Children(id catalog.ID) (children []*catalog.Table) {
	for _, d := range t.view.Load().tables {
		if slices.ContainsFunc(d.table.ForeignKeys, func(k catalog.ForeignKey) bool { return k.Parent == id }) {
			children = append(children, d.table)
		}
	}
	slices.SortFunc(children, func(a, b *catalog.Table) int { return cmp.Compare(a.ID, b.ID) })
	return children
}
