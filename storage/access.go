package storage

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
)

const defaultACLsKey = "default-privileges"

// DefaultACLs lists what ALTER DEFAULT PRIVILEGES has set.
func (t *Txn) DefaultACLs() (defaults []catalog.DefaultACL, err error) {
	stored := t.Meta(defaultACLsKey)
	if stored == nil {
		return nil, nil
	}
	err = json.Unmarshal(stored, &defaults)
	schemas := slices.Collect(maps.Values(t.view.Load().schemas))
	return slices.DeleteFunc(defaults, func(d catalog.DefaultACL) bool { return d.Schema != 0 && !slices.Contains(schemas, d.Schema) }), err
}

// SetDefaultACLs replaces the list.
func (t *Txn) SetDefaultACLs(defaults []catalog.DefaultACL) error {
	return t.putMeta(defaultACLsKey, defaults)
}

// Objects lists the database's schemas, types, functions, foreign servers and relations, apart from indexes.
func (t *Txn) Objects() (objects []catalog.Object, err error) {
	for _, name := range t.Schemas() {
		schema := t.Schema(name)
		objects = append(objects, catalog.Object{Kind: catalog.SchemaKind, ID: schema.ID, Name: catalog.Name{Name: name}, About: schema.About})
		for _, enum := range t.Enums(name) {
			full := catalog.Name{Schema: name, Name: enum.Enumeration().Name}
			objects = append(objects, catalog.Object{Kind: catalog.TypeKind, ID: catalog.ID(enum.OID()), Name: full, About: t.TypeAbout(enum)})
		}
		for _, f := range t.FunctionsIn(name) {
			objects = append(objects, catalog.Object{Kind: catalog.FunctionKind, Name: f.Name, About: f.About, Function: &f})
		}
	}
	for _, table := range t.Tables() {
		objects = append(objects, catalog.Object{Kind: table.Kind(), ID: table.ID, Name: table.Name, About: table.About})
	}
	for _, view := range t.Views() {
		objects = append(objects, catalog.Object{Kind: catalog.ViewKind, ID: view.ID, Name: view.Name, About: view.About})
	}
	for _, q := range t.Sequences() {
		objects = append(objects, catalog.Object{Kind: catalog.SequenceKind, ID: q.ID, Name: q.Name, About: q.About})
	}
	return append(objects, t.foreignObjects()...), nil
}

// CurrentAbout returns an object's owner and grants as others have last committed them, unless the
// transaction has changed them itself. As in PostgreSQL, an old snapshot keeps no revoked privilege.
// An object that others have dropped grants nothing.
func (t *Txn) CurrentAbout(o catalog.Object) catalog.About {
	base, latest := t.baseAndLatest()
	if base == latest || o.Kind == catalog.DatabaseKind {
		return o.About
	}
	schema := t.SchemaID(o.Schema)
	if was, existed := base.aboutOf(o, schema); !existed || !was.Equal(o.About) {
		return o.About
	}
	if is, exists := latest.aboutOf(o, schema); exists {
		return is
	}
	return catalog.About{Owner: catalog.FirstRole, ACL: catalog.ACL{}}
}

func (t *Txn) baseAndLatest() (base, latest *snapshot) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.base, t.store.latest()
}

// aboutOf finds an object by its ID, or a function by its schema's ID and its signature.
func (s *snapshot) aboutOf(o catalog.Object, schema catalog.ID) (_ catalog.About, exists bool) {
	switch {
	case o.Function != nil:
		for _, f := range decodeFunctions(o.Schema, s.meta[functionKey(schema, o.Function.Name.Name)]) {
			if f.Takes(o.Function.Types()) {
				return f.About, true
			}
		}
	case o.Kind == catalog.ServerKind && s.meta[serverKey(o.ID)] != nil:
		return decodeMeta[catalog.Server](s.meta[serverKey(o.ID)]).About, true
	case o.Kind == catalog.TypeKind && s.meta[typeAboutKey(o.ID)] != nil:
		return *decodeMeta[catalog.About](s.meta[typeAboutKey(o.ID)]), true
	case o.Kind == catalog.SchemaKind:
		for name, id := range s.schemas {
			if id == o.ID {
				return s.schema(name).About, true
			}
		}
	case s.tables[o.ID] != nil:
		return s.tables[o.ID].table.About, true
	case s.views[o.ID] != nil:
		return s.views[o.ID].About, true
	case s.sequences[o.ID] != nil:
		return s.sequences[o.ID].About, true
	}
	return catalog.About{}, false
}
