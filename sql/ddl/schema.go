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
	return sqlerr.New(sqlerr.ReservedName, `unacceptable schema name "%s"`, name).WithDetail(`The prefix "pg_" is reserved for system schemas.`)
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
	about := catalog.About{Owner: owner}
	if err := d.own(&about, catalog.SchemaKind, ""); err != nil {
		return err
	}
	return cmp.Or(d.txn.CreateSchema(name), d.txn.SetSchemaAbout(name, about))
}

// findSchema returns a schema that users may change.
func (d *definer) findSchema(name string) (catalog.Schema, error) {
	schema := d.txn.Schema(name)
	if err := d.CheckSchema(name); err != nil {
		return schema, err
	}
	if schema.ID == 0 || strings.HasPrefix(name, catalog.TemporaryPrefix) {
		return schema, sqlerr.Denied("permission denied for schema %s", name)
	}
	return schema, d.NeedToOwn(d.SchemaObject(name))
}

func (d *definer) renameSchema(from, to string) error {
	if _, err := d.findSchema(from); err != nil {
		return err
	}
	if err := cmp.Or(d.Need(catalog.Create, d.DatabaseObject(d.ctx.Database)), checkSchemaName(to)); err != nil {
		return err
	}
	if d.ctx.HasSchema(to) {
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, to)
	}
	var names []catalog.Name
	for _, t := range d.txn.Tables() {
		names = append(names, t.Name)
	}
	for _, v := range d.txn.Views() {
		names = append(names, v.Name)
	}
	for _, q := range d.txn.Sequences() {
		if q.Table == 0 {
			names = append(names, q.Name)
		}
	}
	return d.txn.RenameSchema(from, to, func() (err error) {
		for _, name := range names {
			if name.Schema == from && err == nil {
				err = d.move(name, catalog.Name{Schema: to, Name: name.Name})
			}
		}
		return err
	})
}
