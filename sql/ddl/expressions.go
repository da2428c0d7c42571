package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/deparse"
	"github.com/tutti-sql/tutti/sql/parse"
)

// respell returns a stored expression as the tree that its printed SQL has, so that it can be resolved in
// another setting. Its constants and conversions keep their types, as they do in PostgreSQL.
func (d *definer) respell(e *catalog.Expr, table *catalog.Table, to column.Type) (*pg.Node, error) {
	return parse.Expression(deparse.Deparser{Context: d.ctx}.Expression(e, table, to))
}

// carryOver resolves some of a table's expressions over rows, which were resolved for another table, for this one.
// The other has columns of the same names.
func (d *definer) carryOver(from, table *catalog.Table, chosen func(*catalog.Expr) bool) (err error) {
	for _, slot := range rowSlots(d.Resolver, table) {
		if err != nil || !chosen(*slot.place) {
			continue
		}
		var tree *pg.Node
		if tree, err = d.respell(*slot.place, from, slot.as); err == nil {
			*slot.place, err = slot.resolve(tree)
		}
	}
	return parse.Unplaced(err)
}

// slot is a place in a definition that holds an expression.
type slot struct {
	place **catalog.Expr
	// as is the type that a bare literal has there, if any.
	as      column.Type
	resolve func(*pg.Node) (*catalog.Expr, error)
}

// rowSlots lists the expressions of a table that read its rows.
func rowSlots(rs *bind.Resolver, table *catalog.Table) (slots []slot) {
	add := func(place **catalog.Expr, as column.Type, resolve func(*pg.Node, *catalog.Table) (*catalog.Expr, error)) {
		if *place != nil {
			slots = append(slots, slot{
				place, as, func(tree *pg.Node) (*catalog.Expr, error) { return resolve(tree, table) },
			})
		}
	}
	for i, c := range table.Columns {
		add(&table.Columns[i].Generated, c.Type, func(tree *pg.Node, table *catalog.Table) (*catalog.Expr, error) {
			return rs.ResolveGenerated(tree, table, c)
		})
	}
	for i := range table.Checks {
		add(&table.Checks[i].Expression, column.Bool.Type(), rs.ResolveCheck)
	}
	for i, x := range table.Indexes {
		add(&table.Indexes[i].Where, column.Bool.Type(), rs.ResolveIndexPredicate)
		for k := range x.Keys {
			add(&x.Keys[k].Expression, column.Type{}, rs.ResolveIndexKey)
		}
	}
	return slots
}
