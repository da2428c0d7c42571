package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Definition is a statement that the binder leaves to package ddl. Each step of such a statement
// depends on what the steps before it did, so its names are resolved as it runs.
type Definition struct {
	Context *Context
	Source  parse.Statement
	// Query gives the rows of CREATE TABLE AS or SELECT INTO. It is nil for any other statement.
	Query *plan.Query
}

func (*Definition) statement() {}

func (b *binder) definitionOf(node *pg.Node, rows *pg.SelectStmt) (_ Statement, err error) {
	d := &Definition{Context: b.ctx, Source: b.source}
	d.Source.Tree = node
	if rows != nil {
		d.Query, err = b.query(rows)
	}
	return d, err
}
