package system

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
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
		"encoding": number(utf8Encoding), "datlocprovider": letter('c'), "datallowconn": yes,
		"datconnlimit":  number(-1),
		"dattablespace": oid(defaultTablespaceID), "datcollate": text("C"), "datctype": text("C.UTF-8"),
	})
}

func (c *Catalog) databaseSize(args []column.Value) (column.Value, error) {
	d, err := c.databaseGiven(args[0])
	switch {
	case err != nil:
		return column.Null, err
	case d == nil:
		return column.Null, sqlerr.New(sqlerr.UndefinedObject, "database with OID %d does not exist", args[0].Word)
	case !c.Rights.May(catalog.Connect, catalog.DatabaseKind, c.Access.Database(d.Name)) &&
		!c.Rights.Has(catalog.ReadAllStats):
		return column.Null, sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for database %s", d.Name)
	}
	size, err := d.Size()
	return number(size), err
}

// databaseGiven finds a database by its name or its OID. Only a name that finds none is an error.
func (c *Catalog) databaseGiven(v column.Value) (*Database, error) {
	for _, d := range c.Databases() {
		if either(v.Spans, d.Name == v.Bytes, int64(d.ID) == v.Word) {
			return &d, nil
		}
	}
	if v.Spans {
		return nil, sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, v.Bytes)
	}
	return nil, nil
}
