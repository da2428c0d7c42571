package storage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Dropped is a relation, or a part of one, that went with the object that was dropped.
type Dropped struct {
	Kind catalog.Kind
	Name catalog.Name
	// Part, if set, names what the relation lost, as in "constraint c on".
	Part string
}

// String names the object as PostgreSQL's messages do under the default search path.
func (d Dropped) String() string {
	if d.Name.Schema == defaultSchema || d.Name.IsTemporary() {
		return d.Called(d.Name.Name)
	}
	return d.Called(d.Name.Schema + "." + d.Name.Name)
}

// Called names the object, given how to spell its relation.
func (d Dropped) Called(name string) string {
	return strings.TrimPrefix(fmt.Sprintf("%s %s %s", d.Part, d.Kind, name), " ")
}

// dependency is a relation that cannot outlive the object that on describes.
// One that is on nothing goes without a word, as a table's own sequence does.
type dependency struct {
	id catalog.ID
	on string
}

// dependentRelations returns the other relations that need those given, however indirectly.
func (s *snapshot) dependentRelations(ids []catalog.ID) (found []dependency) {
	needs := map[catalog.ID][]catalog.ID{}
	for id, view := range s.views {
		needs[id] = view.Reads
	}
	for id, d := range s.tables {
		if m := d.table.Materialized; m != nil {
			needs[id] = m.Reads
		}
	}
	for id, q := range s.sequences {
		needs[id] = []catalog.ID{q.Table}
	}
	neededBy, seen := map[catalog.ID][]catalog.ID{}, map[catalog.ID]bool{}
	for _, id := range slices.Sorted(maps.Keys(needs)) {
		for _, needed := range needs[id] {
			neededBy[needed] = append(neededBy[needed], id)
		}
	}
	for _, id := range ids {
		seen[id] = true
	}
	for queue := slices.Clone(ids); len(queue) > 0; queue = queue[1:] {
		for _, id := range neededBy[queue[0]] {
			if seen[id] {
				continue
			}
			seen[id], queue = true, append(queue, id)
			if s.sequences[id] != nil {
				found = append(found, dependency{id: id})
			} else {
				found = append(found, dependency{id, s.describe(queue[0]).String()})
			}
		}
	}
	return found
}

// describe returns nothing if there is no such relation or index.
func (s *snapshot) describe(id catalog.ID) Dropped {
	switch {
	case s.tables[id] != nil:
		return Dropped{Kind: s.tables[id].table.Kind(), Name: s.tables[id].table.Name}
	case s.views[id] != nil:
		return Dropped{Kind: catalog.ViewKind, Name: s.views[id].Name}
	case s.sequences[id] != nil:
		return Dropped{Kind: catalog.SequenceKind, Name: s.sequences[id].Name}
	}
	if table, index := s.index(id); index != nil {
		return Dropped{Kind: catalog.IndexKind, Name: catalog.Name{Schema: table.Schema, Name: index.Name}}
	}
	return Dropped{}
}

func (s *snapshot) drop(ids []catalog.ID, cascade bool) ([]Dropped, error) {
	var named []dependency
	for _, id := range ids {
		if s.describe(id).Kind == "" {
			return nil, errNoRelation(id)
		}
		named = append(named, dependency{id: id})
	}
	subject := "desired object(s) because other objects depend on them"
	if len(ids) == 1 {
		subject = s.describe(ids[0]).String() + " because other objects depend on it"
	}
	return s.removeAll(subject, append(named, s.dependentRelations(ids)...), cascade)
}

func (s *snapshot) dropSchema(name string, cascade bool) ([]Dropped, error) {
	if s.schemas[name] == 0 {
		return nil, errNoSchema(name)
	}
	functions, err := s.dropFunctions(name, cascade)
	if err != nil {
		return nil, err
	}
	var ids []catalog.ID
	for relation, id := range s.names {
		q := s.sequences[id]
		if relation.Schema == name && (s.tables[id] != nil || s.views[id] != nil || q != nil && q.Table == 0) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	var members []dependency
	for _, id := range ids {
		members = append(members, dependency{id, "schema " + name})
	}
	dropped, err := s.removeAll("schema "+name+" because other objects depend on it", append(members, s.dependentRelations(ids)...), cascade)
	delete(s.about, s.schemas[name])
	delete(s.schemas, name)
	return append(dropped, functions...), err
}

func errDependents(subject string, reasons ...string) error {
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s", subject).
		WithDetail("%s", strings.Join(reasons, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

// removal gathers what goes in one DROP.
type removal struct {
	*snapshot
	gone    map[catalog.ID]bool
	dropped []Dropped
	reasons []string
}

func (r *removal) report(object Dropped, on string) {
	r.dropped, r.reasons = append(r.dropped, object), append(r.reasons, fmt.Sprintf("%s depends on %s", object, on))
}

// removeAll removes relations and indexes, and the foreign keys and defaults that need them.
func (s *snapshot) removeAll(subject string, objects []dependency, cascade bool) ([]Dropped, error) {
	r := &removal{snapshot: s, gone: map[catalog.ID]bool{}}
	for _, d := range objects {
		if r.gone[d.id] = true; d.on != "" {
			r.report(s.describe(d.id), d.on)
		}
	}
	var trimmed []*catalog.Table
	for _, id := range slices.Sorted(maps.Keys(s.tables)) {
		if table := r.trim(s.tables[id].table); table != nil {
			trimmed = append(trimmed, table)
		}
	}
	if len(r.dropped) > 0 && !cascade {
		return nil, errDependents(subject, r.reasons...)
	}
	for _, table := range trimmed {
		if err := s.putTable(s.tables[table.ID].redefined(*table)); err != nil {
			return nil, err
		}
	}
	for id := range r.gone {
		s.releaseNames(id)
		delete(s.tables, id)
		delete(s.views, id)
		delete(s.sequences, id)
	}
	return r.dropped, nil
}

// trim returns a table that stays, without the parts that go. It returns nil if it loses none.
func (r *removal) trim(old *catalog.Table) *catalog.Table {
	isGone := func(id catalog.ID) bool { return r.gone[id] }
	losesIndex := func(x catalog.Index) bool { return r.gone[x.ID] }
	losesKey := func(k catalog.ForeignKey) bool { return r.gone[k.Parent] || r.gone[k.ParentIndex] }
	losesDefault := func(c catalog.Column) bool { return slices.ContainsFunc(c.Reads, isGone) }
	if r.gone[old.ID] || !slices.ContainsFunc(old.Indexes, losesIndex) &&
		!slices.ContainsFunc(old.ForeignKeys, losesKey) && !slices.ContainsFunc(old.Columns, losesDefault) {
		return nil
	}
	table := old.Clone()
	for i, c := range old.Columns {
		if at := slices.IndexFunc(c.Reads, isGone); at >= 0 {
			r.report(Dropped{old.Kind(), old.Name, "default value for column " + c.Name + " of"}, r.describe(c.Reads[at]).String())
			table.Columns[i].Default, table.Columns[i].Reads = "", nil
		}
	}
	for _, k := range old.ForeignKeys {
		needed := k.ParentIndex
		if r.gone[k.Parent] {
			needed = k.Parent
		}
		if r.gone[needed] {
			r.report(Dropped{old.Kind(), old.Name, "constraint " + k.Name + " on"}, r.describe(needed).String())
		}
	}
	table.Indexes, table.ForeignKeys = slices.DeleteFunc(table.Indexes, losesIndex), slices.DeleteFunc(table.ForeignKeys, losesKey)
	return table
}
