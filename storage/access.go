package storage

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/storage/catalog"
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
