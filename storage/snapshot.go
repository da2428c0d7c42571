package storage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

var errConcurrentUpdate = sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update")

// snapshot is the whole catalog at one moment. Once shared it never changes.
type snapshot struct {
	// version counts commits since the store was opened.
	version uint64
	schemas map[string]catalog.ID
	names   map[catalog.Name]catalog.ID
	tables  map[catalog.ID]*DataSet
	views   map[catalog.ID]*catalog.View
	meta    map[string][]byte
}

func newSnapshot() *snapshot {
	return &snapshot{
		schemas: map[string]catalog.ID{}, names: map[catalog.Name]catalog.ID{},
		tables: map[catalog.ID]*DataSet{}, views: map[catalog.ID]*catalog.View{}, meta: map[string][]byte{},
	}
}

func (s *snapshot) clone() *snapshot {
	return &snapshot{
		version: s.version, schemas: maps.Clone(s.schemas), names: maps.Clone(s.names),
		tables: maps.Clone(s.tables), views: maps.Clone(s.views), meta: maps.Clone(s.meta),
	}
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
		if s.tables[id] == nil && s.views[id] == nil {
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

func (s *snapshot) createTable(d *DataSet) error {
	s.tables[d.table.ID] = d
	return s.claimName(d.table.Name, d.table.ID)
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
	for _, d := range append(s.dependents([]catalog.ID{view.ID}), dependency{id: view.ID}) {
		if slices.Contains(view.Reads, d.id) {
			return sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name.Name)
		}
	}
	return checkReplacement(old.Columns, view.Columns)
}

// checkReplacement allows a view only to gain columns, as other views may read it.
func checkReplacement(old, columns []catalog.Column) error {
	if len(columns) < len(old) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old {
		switch is := columns[i]; {
		case is.Name != was.Name:
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, is.Name)
		case is.Type != was.Type:
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`, was.Name, was.Type, is.Type)
		}
	}
	return nil
}

// dependency is a relation that cannot outlive the object that on describes.
type dependency struct {
	id catalog.ID
	on string
}

// dependents returns the other views that read the relations, however indirectly.
func (s *snapshot) dependents(ids []catalog.ID) (found []dependency) {
	readers, seen := map[catalog.ID][]catalog.ID{}, map[catalog.ID]bool{}
	for _, view := range s.sortedViews() {
		for _, id := range view.Reads {
			readers[id] = append(readers[id], view.ID)
		}
	}
	for _, id := range ids {
		seen[id] = true
	}
	for queue := slices.Clone(ids); len(queue) > 0; queue = queue[1:] {
		for _, reader := range readers[queue[0]] {
			if !seen[reader] {
				seen[reader], queue = true, append(queue, reader)
				found = append(found, dependency{reader, s.describe(queue[0]).String()})
			}
		}
	}
	return found
}

func (s *snapshot) describe(id catalog.ID) Dropped {
	if d := s.tables[id]; d != nil {
		return Dropped{"table", d.table.Name}
	}
	return Dropped{"view", s.views[id].Name}
}

// String names the relation as PostgreSQL's messages do under the default search path.
func (d Dropped) String() string {
	if d.Name.Schema == defaultSchema {
		return d.Kind + " " + d.Name.Name
	}
	return d.Kind + " " + d.Name.Schema + "." + d.Name.Name
}

func (s *snapshot) drop(ids []catalog.ID, cascade bool) ([]Dropped, error) {
	if err := s.requireRelations(ids); err != nil {
		return nil, err
	}
	subject := "desired object(s) because other objects depend on them"
	if len(ids) == 1 {
		subject = s.describe(ids[0]).String() + " because other objects depend on it"
	}
	also, err := s.dropDependents(subject, s.dependents(ids), cascade)
	for _, id := range ids {
		s.remove(id)
	}
	return also, err
}

func (s *snapshot) dropSchema(name string, cascade bool) ([]Dropped, error) {
	if s.schemas[name] == 0 {
		return nil, errNoSchema(name)
	}
	delete(s.schemas, name)
	var ids []catalog.ID
	for relation, id := range s.names {
		if relation.Schema == name {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	var members []dependency
	for _, id := range ids {
		members = append(members, dependency{id, "schema " + name})
	}
	return s.dropDependents("schema "+name+" because other objects depend on it", append(members, s.dependents(ids)...), cascade)
}

func (s *snapshot) dropDependents(subject string, dependents []dependency, cascade bool) (dropped []Dropped, err error) {
	var lines []string
	for _, d := range dependents {
		relation := s.describe(d.id)
		dropped, lines = append(dropped, relation), append(lines, fmt.Sprintf("%s depends on %s", relation, d.on))
		s.remove(d.id)
	}
	if len(dropped) > 0 && !cascade {
		return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s", subject).
			WithDetail("%s", strings.Join(lines, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	return dropped, nil
}

func (s *snapshot) remove(id catalog.ID) {
	if s.tables[id] != nil || s.views[id] != nil {
		delete(s.names, s.describe(id).Name)
		delete(s.tables, id)
		delete(s.views, id)
	}
}
