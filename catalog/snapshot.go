package catalog

import (
	"cmp"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/tutti-sql/tutti/catalog/immutable"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Snapshot is all of a database's definitions at one moment. It never changes: Put and Drop
// return a new one, which shares everything else with the old. The zero value is empty.
//
// A transaction's changes are the difference between the snapshot that it started from and its
// own. Changes lists them, and Rebase makes them again on top of what others have committed.
//
// Definitions refer to each other by ID. Two things in a definition are only copies, which the
// snapshot keeps up to date and which are not stored: the name of its schema, and the descriptors
// of the user-defined types of its columns. Renaming a schema thus changes one stored record.
type Snapshot struct {
	objects immutable.Map[ID, *entry]
	// The rest is derived from objects, by install and uninstall.
	names immutable.Map[NameKey, ID]
	// owners has the object that each index, constraint and user mapping is part of.
	owners immutable.Map[ID, ID]
	groups immutable.Map[group, idSet]
}

type idSet = immutable.Map[ID, struct{}]

// NameKey is a name that only one object can have.
type NameKey struct {
	Space  Namespace
	Schema ID
	Name   string
}

// group names a set of objects that the snapshot can list without a search. Its fields are set
// as the functions below set them.
type group struct {
	kind            Kind
	dependsOn, role ID
	overloads       NameKey
}

func ofKind(kind Kind) group {
	if kind == MaterializedKind || kind == ForeignKind {
		kind = TableKind
	}
	return group{kind: kind}
}

func dependentsOf(id ID) group { return group{dependsOn: id} }

func usersOf(role ID) group { return group{role: role} }

func overloadsOf(schema ID, name string) group {
	return group{overloads: NameKey{functionNames, schema, name}}
}

// entry is a definition in its place in a snapshot. It never changes.
type entry struct {
	definition Definition
	// schema is 0 for an object that is in none.
	schema ID
	// The numbers below come from the counter versions. stamp changes at every Put, and revision
	// at each one that changes more than annotations. referrers changes when a table gains a child.
	stamp, revision, referrers uint64
}

var versions atomic.Uint64

func (e *entry) id() ID { return e.definition.Object().ID }

func (e *entry) key(n partName) NameKey { return NameKey{n.space, e.schema, n.name} }

// Get returns the object that has the ID, or nil.
func (s *Snapshot) Get(id ID) Definition {
	if e := s.objects.Get(id); e != nil {
		return e.definition
	}
	return nil
}

// get returns the object that has the ID, or nil if there is none of the type.
func get[D Definition](s *Snapshot, id ID) D {
	definition, _ := s.Get(id).(D)
	return definition
}

// SchemaOf returns the ID of the schema that an object is in, or 0.
func (s *Snapshot) SchemaOf(id ID) ID {
	if e := s.objects.Get(id); e != nil {
		return e.schema
	}
	return 0
}

// Owner returns the object that an index, constraint or user mapping is part of. Any other ID is its own.
func (s *Snapshot) Owner(id ID) ID { return cmp.Or(s.owners.Get(id), id) }

func (s *Snapshot) schemaID(name string) ID {
	return s.names.Get(NameKey{Space: schemaNames, Name: name})
}

func (s *Snapshot) named(space Namespace, name Name) ID {
	return s.names.Get(NameKey{space, s.schemaID(name.Schema), name.Name})
}

// members returns the objects of a group, oldest first.
func (s *Snapshot) members(g group) (ids []ID) {
	for id := range s.groups.Get(g).All() {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return ids
}

func list[D Definition](s *Snapshot, g group) (all []D) {
	for _, id := range s.members(g) {
		if definition, ok := s.Get(id).(D); ok {
			all = append(all, definition)
		}
	}
	return all
}

// Put returns the snapshot with an object added, or in place of the one that has its ID. The
// definition must not be changed afterwards. What it refers to may be added later, before Check.
func (s *Snapshot) Put(definition Definition) (*Snapshot, error) {
	o, version := definition.Object(), versions.Add(1)
	e := &entry{definition: definition, schema: s.schemaID(o.Schema), stamp: version, revision: version}
	if e.schema == 0 && definition.names()[0].space < schemaNames {
		return nil, sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, o.Schema)
	}
	next, old := *s, s.objects.Get(o.ID)
	if old != nil {
		e.referrers = old.referrers
		if reflect.DeepEqual(withoutAnnotations(old.definition), withoutAnnotations(definition)) {
			e.revision = old.revision
		}
		next.uninstall(old)
	}
	if err := next.install(e); err != nil {
		return nil, err
	}
	next.propagate(old, e)
	return &next, nil
}

// install adds an entry to a snapshot that nobody else has yet.
func (s *Snapshot) install(e *entry) error {
	id := e.id()
	for _, n := range e.definition.names() {
		if s.names.Get(e.key(n)) != 0 {
			return errNameTaken(n, e.definition.Object())
		}
		s.names = s.names.With(e.key(n), n.id)
	}
	s.objects = s.objects.With(id, e)
	for _, part := range partsOf(e.definition) {
		s.owners = s.owners.With(part, id)
	}
	for _, g := range e.groups() {
		s.groups = s.groups.With(g, s.groups.Get(g).With(id, struct{}{}))
	}
	return nil
}

// uninstall undoes install.
func (s *Snapshot) uninstall(e *entry) {
	id := e.id()
	s.objects = s.objects.Without(id)
	for _, n := range e.definition.names() {
		s.names = s.names.Without(e.key(n))
	}
	for _, part := range partsOf(e.definition) {
		s.owners = s.owners.Without(part)
	}
	for _, g := range e.groups() {
		if rest := s.groups.Get(g).Without(id); rest.IsEmpty() {
			s.groups = s.groups.Without(g)
		} else {
			s.groups = s.groups.With(g, rest)
		}
	}
}

// groups lists those that the entry's object is in.
func (e *entry) groups() []group {
	o := e.definition.Object()
	groups := []group{ofKind(o.Kind)}
	if o.Kind == FunctionKind {
		groups = append(groups, overloadsOf(e.schema, o.Name.Name))
	}
	seen := map[ID]bool{o.ID: true}
	for _, d := range e.dependencies() {
		if !seen[d.On.Object] {
			seen[d.On.Object] = true
			groups = append(groups, dependentsOf(d.On.Object))
		}
	}
	for _, role := range rolesOf(e.definition) {
		groups = append(groups, usersOf(role))
	}
	return groups
}

// partsOf lists the IDs of an object's indexes, constraints and user mappings. A constraint that
// has an index goes by the index's ID.
func partsOf(definition Definition) (parts []ID) {
	switch d := definition.(type) {
	case *Table:
		for _, x := range d.Indexes {
			parts = append(parts, x.ID)
		}
		for _, c := range d.Checks {
			parts = append(parts, c.ID)
		}
		for _, k := range d.ForeignKeys {
			parts = append(parts, k.ID)
		}
	case *Server:
		for _, m := range d.Mappings {
			parts = append(parts, m.ID)
		}
	case *Extension:
		parts = append(parts, d.Wrapper)
	}
	return parts
}

// propagate brings other entries in line with one that has replaced old, which may be nil.
func (s *Snapshot) propagate(old, e *entry) {
	switch d := e.definition.(type) {
	case *Schema:
		if old != nil && old.revision != e.revision {
			s.refreshDependents(d.ID)
		}
	case *Type:
		if old != nil && old.definition.(*Type).Type != d.Type {
			s.refreshDependents(d.ID)
		}
	case *Table:
		var known []ForeignKey
		if old != nil {
			known = old.definition.(*Table).ForeignKeys
		}
		for _, k := range d.ForeignKeys {
			isNew := !slices.ContainsFunc(known, func(other ForeignKey) bool { return other.ID == k.ID })
			if parent := s.objects.Get(k.Parent); isNew && parent != nil {
				marked := *parent
				marked.referrers = versions.Add(1)
				s.objects = s.objects.With(k.Parent, &marked)
			}
		}
	}
}

func (s *Snapshot) refreshDependents(id ID) {
	for _, dependent := range s.members(dependentsOf(id)) {
		s.refresh(dependent)
	}
}

// refresh updates an object's copies of its schema's name and of its types' descriptors.
func (s *Snapshot) refresh(id ID) {
	e, r, outdated := *s.objects.Get(id), copier(), false
	r.name = func(n Name) Name {
		if schema := get[*Schema](s, e.schema); schema != nil && schema.Name != n.Schema {
			n.Schema, outdated = schema.Name, true
		}
		return n
	}
	r.column = func(c Column) Column {
		if current := c.Type.Current(s.FindType); current != c.Type {
			c.Type, outdated = current, true
		}
		return c
	}
	e.definition = e.definition.rewritten(r)
	if outdated {
		s.objects = s.objects.With(id, &e)
	}
}

func errNameTaken(n partName, o Object) error {
	switch n.space {
	case relationNames:
		return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, n.name)
	case schemaNames:
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, n.name)
	case functionNames:
		return sqlerr.New(sqlerr.DuplicateFunction, `function "%s" already exists with same argument types`,
			o.Name.Name)
	case serverNames:
		return sqlerr.New(sqlerr.DuplicateObject, `server "%s" already exists`, n.name)
	case defaultACLNames:
		return ErrConcurrentUpdate
	}
	return sqlerr.New(sqlerr.DuplicateObject, `%s "%s" already exists`, o.Kind, n.name)
}
