package ddl

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func checkSchemaName(name string) error {
	if !strings.HasPrefix(name, "pg_") {
		return nil
	}
	return sqlerr.New(sqlerr.ReservedName, `unacceptable schema name "%s"`, name).
		WithDetail(`The prefix "pg_" is reserved for system schemas.`)
}

func (d *definer) createSchema(n *pg.CreateSchemaStmt) error {
	owner, err := d.RoleID(n.Authrole)
	name := cmp.Or(n.Schemaname, d.ctx.Access.RoleName(owner))
	if err := cmp.Or(
		err, checkSchemaName(name), sqlerr.UnsupportedIf(len(n.SchemaElts) > 0, "CREATE SCHEMA with objects in it"),
		d.Need(catalog.Create, d.DatabaseObject(d.ctx.Database)), d.NeedToBecome(owner),
	); err != nil {
		return err
	}
	if d.ctx.HasSchema(name) {
		return d.excuse(n.IfNotExists, sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, name))
	}
	schema := &catalog.Schema{ID: d.txn.Catalog.NewID(), Name: name, About: catalog.About{Owner: owner}}
	d.own(&schema.About, catalog.SchemaKind, "")
	return d.txn.Catalog.Put(schema)
}

// findSchema returns a schema that users may change.
func (d *definer) findSchema(name string) (catalog.Schema, error) {
	schema := d.txn.Catalog.Schema(name)
	if err := d.CheckSchema(name); err != nil {
		return schema, err
	}
	if schema.ID == 0 || strings.HasPrefix(name, catalog.TemporaryPrefix) {
		return schema, sqlerr.Denied("permission denied for schema %s", name)
	}
	return schema, d.NeedToOwn(d.SchemaObject(name))
}

func (d renamer) renameSchema(from, to string) error {
	schema, err := d.findSchema(from)
	if err != nil {
		return err
	}
	if err := cmp.Or(d.Need(catalog.Create, d.DatabaseObject(d.ctx.Database)), checkSchemaName(to)); err != nil {
		return err
	}
	if d.ctx.HasSchema(to) {
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, to)
	}
	schema.Name = to
	return d.txn.Catalog.Put(&schema)
}
