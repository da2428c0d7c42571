package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/sql/bind"
)

// TypeOf finds a type, which may be one of the database's enums, by its OID.
func (s *Session) TypeOf(oid uint32) (column.Type, bool) {
	if t, builtin := column.TypeOf(oid); builtin || oid == 0 {
		return t, builtin
	}
	txn := s.store.Begin()
	defer txn.Rollback()
	if s.txn != nil {
		txn = s.txn.Txn
	}
	for _, schema := range txn.Schemas() {
		for _, t := range txn.Enums(schema) {
			if t.Array = t.Enumeration().ArrayOID == oid; t.OID() == oid {
				return t, true
			}
		}
	}
	return column.Type{}, false
}

func (c *command) createEnum(st *bind.CreateEnum) error {
	if err := c.beginWrite("CREATE TYPE"); err != nil {
		return err
	}
	if err := checkUserSchema(st.Name); err != nil {
		return err
	}
	if _, exists := c.txn.Enum(st.Name); exists || c.txn.Table(st.Name) != nil || c.txn.View(st.Name) != nil {
		return sqlerr.New(sqlerr.DuplicateObject, `type "%s" already exists`, st.Name.Name)
	}
	e := column.Enumeration{Name: st.Name.Name, OID: uint32(c.txn.NewID()), ArrayOID: uint32(c.txn.NewID()), Labels: st.Labels}
	return cmp.Or(c.txn.PutEnum(st.Name.Schema, e), c.txn.SetTypeAbout(catalog.ID(e.OID), catalog.About{Owner: c.settings.Role}))
}

// alterEnum rewrites the tables that use the enum, since a value is its label's position.
func (c *command) alterEnum(ctx context.Context, st *bind.AlterEnum) error {
	if err := c.beginWrite("ALTER TYPE"); err != nil {
		return err
	}
	if st.Notice != nil {
		c.notify(Notice, st.Notice)
		return nil
	}
	if err := c.relabel(st); err != nil {
		return err
	}
	for _, table := range c.txn.Tables() {
		if err := c.convertEnumColumns(ctx, st, *table); err != nil {
			return err
		}
	}
	for _, old := range c.txn.Views() {
		view := *old
		if view.Columns = st.Retype(view.Columns); view.Columns != nil {
			if err := c.txn.RedefineView(view); err != nil {
				return err
			}
		}
	}
	return c.txn.PutEnum(st.Schema, st.New.Enumeration())
}

// relabel edits the definitions that spell a renamed label. All are read before any is changed.
func (c *command) relabel(st *bind.AlterEnum) error {
	var edits []func() error
	for _, old := range c.txn.Tables() {
		table, err := st.RelabelTable(c.bindContext(), old)
		if err != nil {
			return err
		}
		if table != nil {
			edits = append(edits, func() error { return c.txn.Redefine(*table) })
		}
	}
	for _, old := range c.txn.Views() {
		view := *old
		var err error
		if view.Query, err = st.RelabelQuery(c.bindContext(), old.Query); err != nil {
			return err
		}
		if view.Query != old.Query {
			edits = append(edits, func() error { return c.txn.RedefineView(view) })
		}
	}
	for _, edit := range edits {
		if err := edit(); err != nil {
			return err
		}
	}
	return nil
}

func (c *command) convertEnumColumns(ctx context.Context, st *bind.AlterEnum, table catalog.Table) error {
	if table.Columns = st.Retype(table.Columns); table.Columns == nil {
		return nil
	}
	rows, err := c.txn.Rebuild(table)
	if err == nil {
		_, err = c.planAndRun(ctx, &exec.Job{}, st.Conversion(rows), c.txn.TableByID(table.ID))
	}
	return err
}

func (c *command) dropEnums(st *bind.DropEnums) error {
	if err := c.beginWrite("DROP TYPE"); err != nil {
		return err
	}
	c.informOfSkipped(st.Notices)
	for _, name := range st.Names {
		if err := c.dropEnum(name, st.Cascade, ""); err != nil {
			return err
		}
	}
	return nil
}

// dropSchemaEnums drops the enums of a schema that is about to go.
func (c *command) dropSchemaEnums(schema string, cascade bool) error {
	for _, t := range c.txn.Enums(schema) {
		if !cascade {
			return stillNeeded("schema "+schema, fmt.Sprintf("type %s depends on schema %s", t, schema))
		}
		if err := c.dropEnum(catalog.Name{Schema: schema, Name: t.Enumeration().Name}, true, schema); err != nil {
			return err
		}
	}
	return nil
}

func stillNeeded(object string, reasons ...string) error {
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", object).
		WithDetail("%s", strings.Join(reasons, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

// dropEnum ignores the relations of a schema that is going too.
func (c *command) dropEnum(name catalog.Name, cascade bool, going string) error {
	t, _ := c.txn.Enum(name)
	var reasons []string
	uses := func(kind catalog.Kind, relation catalog.Name, columns []catalog.Column) bool {
		before := len(reasons)
		for _, col := range columns {
			if col.Type.Element().OID() == t.OID() && relation.Schema != going {
				reasons = append(reasons, fmt.Sprintf("column %s of %s %s depends on type %s", col.Name, kind, relation.Name, col.Type))
			}
		}
		return len(reasons) > before
	}
	tables := slices.DeleteFunc(c.txn.Tables(), func(table *catalog.Table) bool { return !uses(table.Kind(), table.Name, table.Columns) })
	var views []catalog.ID
	for _, view := range c.txn.Views() {
		if uses(catalog.ViewKind, view.Name, view.Columns) {
			views = append(views, view.ID)
		}
	}
	switch {
	case reasons != nil && !cascade:
		return stillNeeded("type "+name.Name, reasons...)
	case len(tables) > 0:
		return sqlerr.Unsupported("dropping a table's column along with its type").WithDetail("%s", reasons[0]).WithHint("Drop the column first.")
	case views != nil:
		if _, err := c.txn.DropAll(views, true); err != nil {
			return err
		}
	}
	return c.txn.DropEnum(name)
}
