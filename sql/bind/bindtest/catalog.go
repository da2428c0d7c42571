// Package bindtest gives tests a catalog in memory, made from SQL, and binds
// statements against it.
package bindtest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

const defaultSchema = "public"

// Catalog holds schemas, views, and tables without rows. It implements bind.Catalog.
type Catalog struct {
	schemas   map[string]bool
	relations map[catalog.Name]bind.Relation
	lastID    catalog.ID
}

// New returns a catalog that has the schema public and what the script creates.
func New(t testing.TB, script string) *Catalog {
	t.Helper()
	c := &Catalog{schemas: map[string]bool{defaultSchema: true}, relations: map[catalog.Name]bind.Relation{}}
	require.NoError(t, c.Define(script))
	return c
}

// Define runs CREATE SCHEMA, CREATE TABLE and CREATE VIEW statements.
func (c *Catalog) Define(script string) error {
	statements, err := parse.Script(script)
	if err != nil {
		return err
	}
	for _, s := range statements {
		bound, err := bind.Bind(c.Context(), s)
		if err != nil {
			return err
		}
		switch created := bound.(type) {
		case *bind.CreateSchema:
			c.schemas[created.Name] = true
		case *bind.CreateTable:
			table := &created.Table
			table.Contents = catalog.Contents{Layout: table.Declared, Sorted: true, Stats: make([]catalog.Stats, len(table.Columns))}
			c.relations[table.Name] = bind.Relation{Table: table}
		case *bind.CreateView:
			created.View.ID = c.newID()
			c.relations[created.View.Name] = bind.Relation{View: &created.View}
		default:
			return fmt.Errorf("not a definition: %s", s.Text)
		}
	}
	return nil
}

func (c *Catalog) newID() catalog.ID {
	c.lastID++
	return catalog.FirstID + c.lastID
}

// Relation implements bind.Catalog.
func (c *Catalog) Relation(schema, name string) (bind.Relation, bool) {
	r, ok := c.relations[catalog.Name{Schema: schema, Name: name}]
	return r, ok
}

// HasSchema implements bind.Catalog.
func (c *Catalog) HasSchema(name string) bool { return c.schemas[name] }

// Table returns a table of the schema public, or nil. A test may set its Contents.
func (c *Catalog) Table(name string) *catalog.Table {
	r, _ := c.Relation(defaultSchema, name)
	return r.Table
}

// TableByID returns a table, or nil.
func (c *Catalog) TableByID(id catalog.ID) *catalog.Table {
	for _, r := range c.relations {
		if r.Table != nil && r.Table.ID == id {
			return r.Table
		}
	}
	return nil
}

// Context returns a new context for the catalog, with a fixed time.
func (c *Catalog) Context() *bind.Context {
	access := catalog.NewAccess("tutti")
	return &bind.Context{
		Catalog: c,
		Security: bind.Security{
			Access: access, Rights: access.Rights(catalog.FirstRole, "tutti"), SessionRole: catalog.FirstRole,
			CurrentAbout: func(o catalog.Object) catalog.About { return o.About },
		},
		NewID:      c.newID,
		SearchPath: []string{defaultSchema},
		Style:      &datetime.Style{Now: datetime.FromTime(time.Date(2024, time.February, 29, 12, 30, 0, 0, time.UTC))},
		User:       "tutti",
		Database:   "tutti",
	}
}

// Bind binds one statement.
func (c *Catalog) Bind(sql string) (bind.Statement, error) { return BindIn(c.Context(), sql) }

// BindIn binds one statement in a context.
func BindIn(ctx *bind.Context, sql string) (bind.Statement, error) {
	statements, err := parse.Script(sql)
	if err != nil {
		return nil, err
	}
	if len(statements) != 1 {
		return nil, fmt.Errorf("%d statements instead of one", len(statements))
	}
	return bind.Bind(ctx, statements[0])
}

// Query binds a SELECT, and fails the test if it cannot.
func (c *Catalog) Query(t testing.TB, sql string) *plan.Query {
	t.Helper()
	bound, err := c.Bind(sql)
	require.NoError(t, err, sql)
	require.IsType(t, &bind.Select{}, bound)
	return bound.(*bind.Select).Query
}

// Enum implements bind.Catalog. There are none.
func (*Catalog) Enum(catalog.Name) (column.Type, bool) { return column.Type{}, false }
