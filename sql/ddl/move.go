package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// isMovable reports whether ALTER of a type of object other than a relation can give it another name or schema.
func isMovable(t pg.ObjectType) bool {
	return t == pg.ObjectType_OBJECT_FUNCTION || t == pg.ObjectType_OBJECT_ROUTINE || t == pg.ObjectType_OBJECT_TYPE
}

// moveObject gives a function or a type another name, or another schema. The one that is empty stays.
func (d renamer) moveObject(t pg.ObjectType, node *pg.Node, schema, name string) error {
	o, err := d.findMovable(t, node)
	if err != nil {
		return err
	}
	if err := d.NeedToOwn(o); err != nil {
		return err
	}
	to, err := d.NewName(&pg.RangeVar{
		Schemaname: cmp.Or(schema, o.Schema), Relname: cmp.Or(name, o.Name.Name), Location: parse.NoLocation,
	})
	switch {
	case err != nil, name == "" && to == o.Name:
		return err
	case to.IsTemporary() != o.IsTemporary():
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
	}
	if err := d.host.PrepareSchema(to); err != nil {
		return err
	}
	if o.Function != nil {
		return d.moveFunction(*o.Function, to)
	}
	return d.moveType(*d.txn.Catalog.TypeByID(o.ID), to)
}

func (d renamer) findMovable(t pg.ObjectType, node *pg.Node) (catalog.Object, error) {
	if t == pg.ObjectType_OBJECT_TYPE {
		_, name, err := d.FindEnum(node.GetList().GetItems())
		if err != nil {
			return catalog.Object{}, err
		}
		return d.TypeObject(name), nil
	}
	f, err := d.FindFunction(node.GetObjectWithArgs())
	if err != nil {
		return catalog.Object{}, err
	}
	return f.Object(), nil
}

func (d renamer) moveFunction(f catalog.Function, to catalog.Name) error {
	if slices.ContainsFunc(d.txn.Catalog.Functions(to), func(other catalog.Function) bool {
		return other.Takes(f.Types())
	}) {
		return sqlerr.New(sqlerr.DuplicateFunction,
			`function %s already exists in schema "%s"`, catalog.Signature(to.Name, f.Types()), to.Schema)
	}
	f.Name = to
	return d.txn.Catalog.Put(&f)
}

func (d renamer) moveType(t catalog.Type, to catalog.Name) error {
	if d.txn.Catalog.Type(to) != nil || d.txn.Catalog.Table(to) != nil || d.txn.Catalog.View(to) != nil {
		if to.Schema != t.Schema {
			return sqlerr.New(sqlerr.DuplicateObject, `type "%s" already exists in schema "%s"`, to.Name, to.Schema)
		}
		return sqlerr.New(sqlerr.DuplicateObject, `type "%s" already exists`, to.Name)
	}
	enum := t.Type.Enumeration()
	enum.Name = to.Name
	t.Name, t.Type = to, enum.Type()
	return d.txn.Catalog.Put(&t)
}
