package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/session/settings"
	"github.com/tutti-sql/tutti/session/system"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// maxListedDrops is how many objects a notice of a cascade names.
const maxListedDrops = 100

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

func (c *command) createEmptyTable(st *bind.CreateTable) error {
	if err := c.beginWrite("CREATE TABLE"); err != nil {
		return err
	}
	_, err := c.createTable(st)
	return err
}

// createTable returns no table if IF NOT EXISTS skipped it.
func (c *command) createTable(st *bind.CreateTable) (*catalog.Table, error) {
	name := st.Table.Name
	if err := c.prepareSchema(name); err != nil {
		return nil, err
	}
	if st.IfNotExists && (c.txn.Table(name) != nil || c.txn.View(name) != nil) {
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

func (c *command) truncate(ctx context.Context, st *bind.Truncate) error {
	if err := c.beginWrite("TRUNCATE TABLE"); err != nil {
		return err
	}
	tables, err := c.withChildren(ctx, st)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := c.txn.Truncate(table.ID); err != nil {
			return err
		}
		if st.RestartIdentity {
			if err := c.restartSequences(table.ID); err != nil {
				return err
			}
		}
	}
	return c.truncateForeign(ctx, st)
}

func (c *command) drop(st *bind.Drop) (string, error) {
	tag := "DROP " + strings.ToUpper(string(st.Kind))
	if err := c.beginWrite(tag); err != nil {
		return "", err
	}
	for _, message := range st.Notices {
		c.notify(Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "%s", message))
	}
	also, err := c.dropObjects(st)
	if err == nil && len(also) > 0 {
		c.notify(Notice, c.cascadeNotice(also))
	}
	return tag, err
}

// dropObjects returns the relations that went with those named.
func (c *command) dropObjects(st *bind.Drop) (also []storage.Dropped, err error) {
	var ids []catalog.ID
	for _, object := range st.Objects {
		switch {
		case object.Schema == systemSchema:
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist,
				"cannot drop %s %s because it is required by the database system", st.Kind, cmp.Or(object.Name.Name, object.Schema))
		case st.Kind == catalog.SchemaKind:
			if err := c.dropSchemaEnums(object.Schema, st.Cascade); err != nil {
				return nil, err
			}
			contents, err := c.txn.DropSchema(object.Schema, st.Cascade)
			if err != nil {
				return nil, err
			}
			also = append(also, contents...)
		default:
			ids = append(ids, object.ID)
		}
	}
	if ids == nil {
		return also, nil
	}
	return c.txn.DropAll(ids, st.Cascade)
}

func (c *command) cascadeNotice(also []storage.Dropped) *sqlerr.Error {
	var lines []string
	for _, dropped := range also[:min(len(also), maxListedDrops)] {
		name := settings.QuoteName(dropped.Name.Name)
		if !slices.Contains(c.settings.SearchPath, dropped.Name.Schema) && !dropped.Name.IsTemporary() {
			name = settings.QuoteName(dropped.Name.Schema) + "." + name
		}
		lines = append(lines, "drop cascades to "+dropped.Called(name))
	}
	if len(also) == 1 {
		return sqlerr.New(sqlerr.SuccessfulCompletion, "%s", lines[0])
	}
	if len(also) > len(lines) {
		lines = append(lines, fmt.Sprintf("and %d other objects", len(also)-len(lines)))
	}
	return sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %d other objects", len(also)).
		WithDetail("%s", strings.Join(lines, "\n"))
}
