package bind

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

func (b *binder) createSchema(n *pg.CreateSchemaStmt) (Statement, error) {
	owner, err := b.roleID(n.Authrole)
	name := cmp.Or(n.Schemaname, b.ctx.Access.RoleName(owner))
	return &CreateSchema{Name: name, Owner: owner, IfNotExists: n.IfNotExists},
		cmp.Or(err, checkSchemaName(name), refuse(feature{len(n.SchemaElts) > 0, "CREATE SCHEMA with objects in it"}))
}

// findSchema returns a schema that users may change.
func (d *definer) findSchema(name string) (catalog.Schema, error) {
	schema := d.editor.Schema(name)
	if err := d.checkSchema(name); err != nil {
		return schema, err
	}
	if schema.ID == 0 || strings.HasPrefix(name, catalog.TemporaryPrefix) {
		return schema, denied("permission denied for schema %s", name)
	}
	return schema, d.needToOwn(d.schemaObject(name))
}

func (d *definer) renameSchema(from, to string) error {
	if _, err := d.findSchema(from); err != nil {
		return err
	}
	if err := cmp.Or(d.need(catalog.Create, d.databaseObject(d.ctx.Database)), checkSchemaName(to)); err != nil {
		return err
	}
	if d.ctx.HasSchema(to) {
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, to)
	}
	var names []catalog.Name
	for _, t := range d.editor.Tables() {
		names = append(names, t.Name)
	}
	for _, v := range d.editor.Views() {
		names = append(names, v.Name)
	}
	for _, q := range d.editor.Sequences() {
		if q.Table == 0 {
			names = append(names, q.Name)
		}
	}
	return d.editor.RenameSchema(from, to, func() (err error) {
		for _, name := range names {
			if name.Schema == from && err == nil {
				err = d.move(name, catalog.Name{Schema: to, Name: name.Name})
			}
		}
		return err
	})
}
