// Package system shows the catalog as PostgreSQL's system schemas do. It has tables whose columns are
// computed from the catalog, views of those in SQL, and the functions that read the catalog.
package system

import (
	"strings"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/session/settings"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/storage/txn"
)

// The schemas that every database has and that nothing can be added to.
const (
	catalogSchema     = "pg_catalog"
	informationSchema = "information_schema"
)

// IsSchema reports whether the name is pg_catalog or information_schema.
func IsSchema(name string) bool { return name == catalogSchema || name == informationSchema }

// Session is what the catalogs and their functions need of a session, as one statement finds it.
type Session struct {
	Txn   *txn.Txn
	Cache *Cache
	// Access has the roles, and Rights are the current one's.
	Access *catalog.Access
	Rights *catalog.Rights
	// Scope has the search path and the names of the user and the database.
	Scope *bind.Context

	// Settings are those in force, and Initial those to which RESET returns.
	Settings, Initial *settings.Values
	// With is Values.With that also knows which roles the session may take.
	With func(v *settings.Values, name, value string) (*settings.Values, error)
	// Set is told of each change that set_config has checked. Players call it.
	Set func(name, value string, local bool)

	Prepared  []Prepared
	Databases func() []Database
	PID       int32
	Backends  Backends
}

// Database is one of the server's databases.
type Database struct {
	ID   catalog.ID
	Name string
	// Size returns the bytes of its tables.
	Size func() (int64, error)
}

// Catalog is the system's relations and functions for one statement. Its players may share it.
type Catalog struct {
	Session
	// snapshot and path are computed when they are first needed.
	snapshot func() *snapshot
	path     func() []string

	mu         sync.Mutex
	scalars    map[string][]*function.Scalar
	generators map[string][]*function.Generator
	live       map[*shape]*rows
	// configured is Settings with what set_config has changed since.
	configured *settings.Values
}

// New returns the catalog that a statement of the session sees.
func New(s Session) *Catalog {
	return &Catalog{
		Session: s, configured: s.Settings,
		snapshot: sync.OnceValue(func() *snapshot { return s.Cache.snapshot(s.Txn, s.Access) }),
		path:     sync.OnceValue(func() []string { return bind.SearchPath(s.Scope, true) }),
		scalars:  map[string][]*function.Scalar{}, generators: map[string][]*function.Generator{},
		live: map[*shape]*rows{},
	}
}

// HasRelation reports whether the system has a table or view of the name.
func HasRelation(name catalog.Name) bool { return IsSchema(name.Schema) && shapes().named[name] != nil }

// Relation returns a table or view for which HasRelation holds.
func (c *Catalog) Relation(name catalog.Name) bind.Relation {
	s := shapes().named[name]
	if s.view != nil {
		return bind.Relation{View: s.view()}
	}
	return bind.Relation{Virtual: &bind.Virtual{Columns: s.columns, Vectors: c.rowsOf(s)}}
}

// find looks an object up by a name that is held in a value, along the search path if it has no schema.
func find[T any](c *Catalog, text string, named func(catalog.Name) *T) (found *T, written string, err error) {
	parts, err := bind.NameParts(text)
	if err != nil {
		return nil, "", err
	}
	written, path := strings.Join(parts, "."), c.path()
	if len(parts) == 3 && parts[0] == c.Scope.Database {
		parts = parts[1:]
	}
	switch {
	case len(parts) > 2:
		return nil, "", errOtherDatabase(written)
	case len(parts) == 2 && parts[0] == "pg_temp":
		path = []string{c.Scope.TemporarySchema}
	case len(parts) == 2:
		path = parts[:1]
	}
	for _, schema := range path {
		if found := named(catalog.Name{Schema: schema, Name: parts[len(parts)-1]}); found != nil {
			return found, written, nil
		}
	}
	return nil, written, nil
}

// spell writes a name, with its schema unless the search path finds it.
func spell(name catalog.Name, visible bool) string {
	if visible {
		return format.Identifier(name.Name)
	}
	return format.Identifier(name.Schema) + "." + format.Identifier(name.Name)
}
