// Package bindtest binds statements for tests, against a catalog in memory that is made from SQL.
package bindtest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/ddl"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/txn"
)

const defaultSchema = "public"

// Catalog holds schemas, views, and tables without rows. It implements bind.Catalog.
type Catalog struct{ txn *txn.Txn }

// New returns a catalog that has the schema public and what the script creates.
func New(t testing.TB, script string) *Catalog {
	t.Helper()
	store, err := storage.Open("data", storage.Options{FS: vfs.NewMem()})
	require.NoError(t, err)
	c := &Catalog{store.Begin()}
	t.Cleanup(func() {
		c.txn.Rollback()
		require.NoError(t, store.Close())
	})
	require.NoError(t, c.Define(script))
	return c
}

// host runs no job, so tables stay empty.
type host struct{ ddl.Host }

func (host) Notice(*sqlerr.Error)                        {}
func (host) Load(catalog.ID, *plan.Query) (int64, error) { return 0, nil }
func (host) CheckDeferred() error                        { return nil }
func (host) BeginWrite(string) error                     { return nil }
func (host) PrepareSchema(catalog.Name) error            { return nil }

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
		if _, err := ddl.Run(context.Background(), bound.(*bind.Definition), c.txn, host{}); err != nil {
			return err
		}
	}
	return nil
}

// Relation implements bind.Catalog.
func (c *Catalog) Relation(schema, name string) (bind.Relation, bool) {
	full := catalog.Name{Schema: schema, Name: name}
	r := bind.Relation{Table: c.txn.Catalog.Table(full), View: c.txn.Catalog.View(full)}
	return r, r.Table != nil || r.View != nil
}

// HasSchema implements bind.Catalog.
func (c *Catalog) HasSchema(name string) bool { return c.txn.Catalog.HasSchema(name) }

// Table returns a table of the schema public, or nil. A test may set its Contents.
func (c *Catalog) Table(name string) *catalog.Table {
	r, _ := c.Relation(defaultSchema, name)
	return r.Table
}

// TableByID returns a table, or nil.
func (c *Catalog) TableByID(id catalog.ID) *catalog.Table { return c.txn.Catalog.TableByID(id) }

// Context returns a new context for the catalog, with a fixed time.
func (c *Catalog) Context() *bind.Context {
	access := catalog.NewAccess("tutti")
	return &bind.Context{
		Catalog: c,
		Objects: c.txn.Catalog.Reader,
		Security: bind.Security{
			Access: access, Rights: access.Rights(catalog.FirstRole, "tutti"), SessionRole: catalog.FirstRole,
			SchemaNamed:  c.txn.Catalog.Schema,
			CurrentAbout: func(o catalog.Object) catalog.About { return o.About },
		},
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
