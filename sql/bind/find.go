package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// Find returns the relation that a name would stand for in a query, and its full name.
// A name without a schema is looked for along the search path.
func Find(ctx *Context, name catalog.Name) (Relation, catalog.Name, error) {
	return newBinder(ctx, parse.Statement{}).lookUp(&pg.RangeVar{Schemaname: name.Schema, Relname: name.Name, Location: noLocation})
}
