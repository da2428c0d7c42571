package ddl

import (
	"cmp"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// objects implements access.Objects.
type objects struct{ *definer }

func (d objects) Server(name string) (catalog.Object, error) { return d.foreign().serverObject(name) }

func (d objects) Drop(all []catalog.Object, cascade bool) error {
	var ids []catalog.ID
	for _, o := range all {
		if o.Kind == catalog.MappingKind {
			server := d.txn.Catalog.Server(o.ID)
			o.ID = server.Mappings[server.MappingIndex(o.Owner)].ID
		}
		ids = append(ids, o.ID)
	}
	return d.remove(ids, cascade)
}

// Store writes an object's owner, grants and comment. That does not lock out a table's writers.
func (d objects) Store(o catalog.Object) error {
	switch o.Kind {
	case catalog.DatabaseKind:
		d.ctx.Access = d.host.EditAccess()
		d.ctx.Access.Databases[o.Name.Name] = o.About
		return nil
	case catalog.MappingKind:
		return nil // it stays its role's
	}
	definition := d.txn.Catalog.Definitions().Get(o.ID)
	if definition == nil {
		return sqlerr.Denied(`permission denied: "%s" is a system catalog`, o.Name.Name)
	}
	return d.txn.Catalog.Put(catalog.WithAbout(definition, o.About))
}

// own gives a new object its first grants, and the current role as its owner unless it has one.
func (d *definer) own(about *catalog.About, kind catalog.Kind, schema string) {
	about.Owner = cmp.Or(about.Owner, d.ctx.Rights.Role)
	about.ACL = catalog.NewACL(d.txn.Catalog.DefaultACLs(), kind, about.Owner, d.txn.Catalog.SchemaID(schema))
}
