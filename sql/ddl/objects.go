package ddl

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
)

// objects implements access.Objects.
type objects struct{ *definer }

func (d objects) Server(name string) (catalog.Object, error) { return d.serverObject(name) }

func (d objects) Drop(all []catalog.Object, cascade bool) (err error) {
	var relations []catalog.ID
	var others []catalog.Object
	for _, o := range all {
		switch o.Kind {
		case catalog.FunctionKind:
			err = d.editOverloads(o.Function, func(all []catalog.Function, i int) []catalog.Function { return slices.Delete(all, i, i+1) })
		case catalog.MappingKind:
			err = d.removeMapping(d.ctx.Server(o.ID), o.Owner)
		case catalog.SchemaKind, catalog.ServerKind:
			others = append(others, o)
		case catalog.TypeKind:
			others = slices.Insert(others, 0, o)
		default:
			relations = append(relations, o.ID)
		}
		if err != nil {
			return err
		}
	}
	err = d.remove(relations, cascade)
	for i := 0; i < len(others) && err == nil; i++ {
		switch o := others[i]; o.Kind {
		case catalog.ServerKind:
			err = d.dropServer(d.ctx.Server(o.ID), cascade)
		case catalog.TypeKind:
			err = d.dropEnum(o.Name, cascade, "")
		default:
			err = d.dropSchemas([]catalog.Object{o}, cascade)
		}
	}
	return err
}

// Store writes an object's owner, grants and comment.
func (d objects) Store(o catalog.Object) error {
	switch o.Kind {
	case catalog.DatabaseKind:
		d.ctx.Access = d.host.EditAccess()
		d.ctx.Access.Databases[o.Name.Name] = o.About
		return nil
	case catalog.SchemaKind:
		return d.txn.SetSchemaAbout(o.Name.Name, o.About)
	case catalog.TypeKind:
		return d.txn.SetTypeAbout(o.ID, o.About)
	case catalog.ServerKind:
		return d.storeServer(o)
	case catalog.MappingKind:
		return nil // it stays its role's
	case catalog.FunctionKind:
		return d.editOverloads(o.Function, func(all []catalog.Function, i int) []catalog.Function {
			all[i].About = o.About
			return all
		})
	}
	found, exists := d.ctx.Relation(o.Schema, o.Name.Name)
	if !exists {
		return nil // another session's temporary relation
	}
	return d.describe(&definedRelation{Relation: found, name: o.Name, kind: o.Kind, id: o.ID}, func(about *catalog.About) { *about = o.About })
}

func (d *definer) editOverloads(f *catalog.Function, edit func(all []catalog.Function, i int) []catalog.Function) error {
	all, err := d.ctx.Functions(f.Name)
	if err != nil {
		return err
	}
	return d.txn.SetFunctions(f.Name, edit(all, slices.IndexFunc(all, func(o catalog.Function) bool { return o.Takes(f.Types()) })))
}

// own gives a new object its first grants, and the current role as its owner unless it has one.
func (d *definer) own(about *catalog.About, kind catalog.Kind, schema string) error {
	defaults, err := d.txn.DefaultACLs()
	about.Owner = cmp.Or(about.Owner, d.ctx.Rights.Role)
	about.ACL = catalog.NewACL(defaults, kind, about.Owner, d.txn.SchemaID(schema))
	return err
}
