package storage

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

var errConcurrentUpdate = sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update")

// snapshot is the whole catalog at one moment. Once shared it never changes.
type snapshot struct {
	// version counts commits since the store was opened.
	version   uint64
	schemas   map[string]catalog.ID
	names     map[catalog.Name]catalog.ID
	tables    map[catalog.ID]*DataSet
	views     map[catalog.ID]*catalog.View
	meta      map[string][]byte
	sequences map[catalog.ID]*catalog.Sequence
	// about is for schemas: other objects carry their own.
	about map[catalog.ID]catalog.About
}

func newSnapshot() *snapshot {
	return &snapshot{
		schemas: map[string]catalog.ID{}, names: map[catalog.Name]catalog.ID{},
		tables: map[catalog.ID]*DataSet{}, views: map[catalog.ID]*catalog.View{}, meta: map[string][]byte{},
		sequences: map[catalog.ID]*catalog.Sequence{}, about: map[catalog.ID]catalog.About{},
	}
}

func (s *snapshot) clone() *snapshot {
	return &snapshot{
		version: s.version, schemas: maps.Clone(s.schemas), names: maps.Clone(s.names),
		tables: maps.Clone(s.tables), views: maps.Clone(s.views), meta: maps.Clone(s.meta),
		sequences: maps.Clone(s.sequences), about: maps.Clone(s.about),
	}
}

// with returns a copy in which only the tables may be changed, starting with those given.
func (s *snapshot) with(tables ...*DataSet) *snapshot {
	next := *s
	next.tables = maps.Clone(s.tables)
	for _, d := range tables {
		next.tables[d.table.ID] = d
	}
	return &next
}

// nameOf names a table for a message.
func (s *snapshot) nameOf(id catalog.ID) string {
	if d := s.tables[id]; d != nil {
		return d.table.Name.Name
	}
	return strconv.Itoa(int(id))
}

func (s *snapshot) sortedViews() []*catalog.View {
	return slices.SortedFunc(maps.Values(s.views), func(a, b *catalog.View) int { return cmp.Compare(a.ID, b.ID) })
}

func errNoRelation(id catalog.ID) error {
	return sqlerr.New(sqlerr.UndefinedTable, "relation with OID %d does not exist", id)
}

func errNoSchema(name string) error {
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

func (s *snapshot) dataSet(id catalog.ID) (*DataSet, error) {
	if d := s.tables[id]; d != nil {
		return d, nil
	}
	return nil, errNoRelation(id)
}

func (s *snapshot) requireRelations(ids []catalog.ID) error {
	for _, id := range ids {
		if s.tables[id] == nil && s.views[id] == nil && s.sequences[id] == nil {
			return errNoRelation(id)
		}
	}
	return nil
}

func (s *snapshot) createSchema(name string, id catalog.ID) error {
	if s.schemas[name] != 0 {
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, name)
	}
	s.schemas[name] = id
	return nil
}

func (s *snapshot) claimName(name catalog.Name, id catalog.ID) error {
	if s.schemas[name.Schema] == 0 {
		return errNoSchema(name.Schema)
	}
	if s.names[name] != 0 {
		return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, name.Name)
	}
	s.names[name] = id
	return nil
}

// createView adds view in place of old, which may be nil.
func (s *snapshot) createView(view, old *catalog.View) error {
	if s.views[view.ID] != old {
		return errConcurrentUpdate
	}
	if err := s.requireRelations(view.Reads); err != nil {
		return err
	}
	s.views[view.ID] = view
	if old == nil {
		return s.claimName(view.Name, view.ID)
	}
	for _, d := range append(s.dependentRelations([]catalog.ID{view.ID}), dependency{id: view.ID}) {
		if slices.Contains(view.Reads, d.id) {
			return sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name.Name)
		}
	}
	return catalog.CheckReplacement(old.Columns, view.Columns)
}

func (s *snapshot) index(id catalog.ID) (*catalog.Table, *catalog.Index) {
	for _, d := range s.tables {
		if index := d.table.Index(id); index != nil {
			return d.table, index
		}
	}
	return nil, nil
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
