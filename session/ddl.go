package session

import (
	"cmp"
	"context"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/session/system"
	"github.com/tutti-sql/tutti/sql/bind"
)

func (c *command) createSchema(st *bind.CreateSchema) error {
	if err := c.beginWrite("CREATE SCHEMA"); err != nil {
		return err
	}
	switch exists := c.bindContext().HasSchema(st.Name); {
	case !exists:
		about := catalog.About{Owner: st.Owner}
		if err := c.own(&about, catalog.SchemaKind, ""); err != nil {
			return err
		}
		return cmp.Or(c.txn.CreateSchema(st.Name), c.txn.SetSchemaAbout(st.Name, about))
	case !st.IfNotExists:
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, st.Name)
	}
	c.notify(Notice, sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists, skipping`, st.Name))
	return nil
}

func (c *command) createEmptyTable(ctx context.Context, st *bind.CreateTable) error {
	if err := c.beginWrite("CREATE TABLE"); err != nil {
		return err
	}
	table, err := c.createTable(st)
	if table == nil {
		return err
	}
	return c.holdParents(ctx, table)
}

// createTable returns no table if IF NOT EXISTS skipped it.
func (c *command) createTable(st *bind.CreateTable) (*catalog.Table, error) {
	name := st.Table.Name
	if err := c.prepareSchema(name); err != nil {
		return nil, err
	}
	if st.IfNotExists && c.txn.RelationID(name) != 0 {
		c.notify(Notice, sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists, skipping`, name.Name))
		return nil, nil
	}
	for _, q := range st.Sequences {
		if err := c.putSequence(q); err != nil {
			return nil, err
		}
	}
	if err := c.own(&st.Table.About, catalog.TableKind, name.Schema); err != nil {
		return nil, err
	}
	return c.txn.CreateTable(st.Table)
}

func (c *command) createTableAs(ctx context.Context, st *bind.CreateTableAs) (string, error) {
	const tag = "CREATE TABLE AS"
	if err := c.beginWrite(tag); err != nil {
		return "", err
	}
	table, err := c.createTable(&st.CreateTable)
	if table == nil || st.NoData {
		return tag, err
	}
	// The name is locked first, so that the job does not run in vain.
	if err := c.txn.LockNames(ctx); err != nil {
		return "", err
	}
	rows, err := c.planAndRun(ctx, &exec.Job{}, st.Query, table)
	return countTag("SELECT", rows), err
}

func (c *command) createView(st *bind.CreateView) error {
	if err := c.beginWrite("CREATE VIEW"); err != nil {
		return err
	}
	if err := c.prepareSchema(st.View.Name); err != nil {
		return err
	}
	if err := c.own(&st.View.About, catalog.ViewKind, st.View.Schema); err != nil {
		return err
	}
	_, err := c.txn.CreateView(st.View, st.Replace)
	return err
}

func checkUserSchema(name catalog.Name) error {
	if name.Schema != systemSchema && !system.IsSchema(name.Schema) {
		return nil
	}
	return sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied to create "%s.%s"`, name.Schema, name.Name).
		WithDetail("System catalog modifications are currently disallowed.")
}

func (c *command) defineDatabase(st *bind.Database) (tag string, err error) {
	if tag = "CREATE DATABASE"; st.Drop {
		tag = "DROP DATABASE"
	}
	if err := c.outsideBlock(tag); err != nil {
		return "", err
	}
	if err := c.beginWrite(tag); err != nil {
		return "", err
	}
	switch {
	case !st.Drop:
		c.editRoles().Databases[st.Name] = catalog.About{Owner: st.Owner}
		return tag, c.engine.databases.create(st.Name)
	case c.engine.databases.has(st.Name) && !c.rights().Has(c.access().Database(st.Name).Owner):
		return "", sqlerr.New(sqlerr.InsufficientPrivilege, "must be owner of database %s", st.Name)
	case st.Name == c.database:
		return "", sqlerr.New(sqlerr.ObjectInUse, "cannot drop the currently open database")
	}
	delete(c.editRoles().Databases, st.Name)
	err = c.engine.databases.drop(st.Name)
	if err != nil && st.IfExists && sqlerr.From(err).Code == sqlerr.InvalidCatalogName {
		c.inform("%v, skipping", err)
		return tag, nil
	}
	return tag, err
}
