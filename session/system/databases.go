package system

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// utf8Encoding is the number of the one encoding.
const utf8Encoding = 6

func databaseTable(c *Catalog) table {
	return tableOf(c.Databases(), fields[Database]{
		"oid":     func(d *Database) column.Value { return oid(d.ID) },
		"datname": func(d *Database) column.Value { return text(d.Name) },
		"datdba":  func(d *Database) column.Value { return oid(c.Access.Database(d.Name).Owner) },
		"datacl":  func(d *Database) column.Value { return c.snapshot().acl(c.Access.Database(d.Name).ACL) },
	}).with(map[string]column.Value{
		"encoding": number(utf8Encoding), "datlocprovider": letter('c'), "datallowconn": yes, "datconnlimit": number(-1),
		"dattablespace": oid(defaultTablespaceID), "datcollate": text("C"), "datctype": text("C.UTF-8"),
	})
}

func (c *Catalog) databaseSize(args []column.Value) (column.Value, error) {
	for _, d := range c.Databases() {
		if d.Name != args[0].Bytes && (args[0].Spans || d.ID != idOf(args[0])) {
			continue
		}
		if !c.Rights.May(catalog.Connect, catalog.DatabaseKind, c.Access.Database(d.Name)) && !c.Rights.Has(catalog.ReadAllStats) {
			return column.Null, sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for database %s", d.Name)
		}
		size, err := d.Size()
		return number(size), err
	}
	if args[0].Spans {
		return column.Null, sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, args[0].Bytes)
	}
	return column.Null, sqlerr.New(sqlerr.UndefinedObject, "database with OID %d does not exist", args[0].Word)
}
