package bind

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// enterStored makes the binder read a tree that is not the client's, until the result is called.
// byID says that the tree is resolved, and so names nothing that a search path could find.
func (b *binder) enterStored(byID bool) (leave func()) {
	outer := b.Resolver
	b.source, b.resolution, b.types, b.byID = parse.Statement{}, nil, nil, byID
	b.actor = actor{reader: b.actor.reader, stored: true}
	return func() {
		outer.dependencies = b.dependencies
		b.Resolver = outer
	}
}

// withinExpr binds a stored expression. Errors there have no position in the statement.
func (b *binder) withinExpr(e *catalog.Expr, bind func(*pg.Node) error) error {
	tree, err := resolved.Tree(e, false)
	if err == nil {
		defer b.enterStored(e.Tree != "")()
		err = bind(tree)
	}
	return parse.Unplaced(err)
}

// withinQuery is withinExpr for a stored query.
func (b *binder) withinQuery(e *catalog.Expr, bind func(*pg.SelectStmt) error) error {
	tree, err := resolved.Tree(e, true)
	if err == nil {
		defer b.enterStored(e.Tree != "")()
		err = bind(resolved.Query(tree))
	}
	return parse.Unplaced(err)
}

// within is withinQuery for text, such as a function's body that is a string.
func (b *binder) within(text string, bind func(*pg.SelectStmt) error) error {
	query, err := parse.Query(text)
	if err == nil {
		defer b.enterStored(false)()
		err = bind(query)
	}
	return parse.Unplaced(err)
}

// StoredQuery binds the query of a materialized view, to be run wholly as its owner.
func StoredQuery(ctx *Context, e *catalog.Expr, owner catalog.ID) (query *plan.Query, err error) {
	b := newBinder(ctx.As(cmp.Or(owner, catalog.FirstRole), &Context{}), parse.Statement{})
	err = b.withinQuery(e, func(n *pg.SelectStmt) (err error) {
		query, err = b.query(n)
		return err
	})
	return query, err
}

// relationByID finds a relation that a resolved tree names.
func (rs *Resolver) relationByID(id catalog.ID) (Relation, catalog.Name, bool) {
	objects := rs.ctx.Objects
	found := Relation{Table: objects.TableByID(id), View: objects.ViewByID(id), Sequence: objects.SequenceByID(id)}
	return found, found.Object().Name, found != Relation{}
}

// columnID returns the ID of the column at a position.
func (r Relation) columnID(position int) catalog.ColumnID {
	switch {
	case r.Table != nil:
		return r.Table.Columns[position].ID
	case r.View != nil:
		return r.View.Columns[position].ID
	}
	return catalog.ColumnID(position + 1)
}

// showOnly gives an item of FROM, which has all of a relation's columns, the names that a resolved tree knows it by.
func (r *rangeVar) showOnly(stored resolved.Range, found Relation) {
	all, listed := r.fields, stored.Columns
	r.name, r.aliased, r.fields = stored.Label(), true, make([]field, 0, len(listed))
	for i, f := range all {
		// Both lists are in the order of their IDs. A column that is listed but not read may have been dropped.
		for len(listed) > 0 && listed[0].ID < found.columnID(i) {
			listed = listed[1:]
		}
		if len(listed) > 0 && listed[0].ID == found.columnID(i) {
			r.fields = append(r.fields, field{listed[0].Label(), f.id, r})
			all[i].name = cmp.Or(listed[0].Name, f.name)
		}
	}
	if !stored.Closed {
		r.row = all
	}
}

// storedLiteral returns the input text of a constant in a resolved tree, which may hold IDs.
func (rs *Resolver) storedLiteral(text string, t column.Type) string {
	ids, found := resolved.CutLiteral(text)
	switch {
	case !found || !rs.byID:
		return text
	case t.Element().Kind == column.Enum:
		return resolved.LabelNames(t, ids)
	}
	return ids
}

// TypesOf binds a resolved tree in order to print it, and returns the type of each of its expressions.
// The tree is a query, a function's body if f is set, or an expression over a row if table is set.
// If it no longer binds, as when it reads a file that has gone, some types are missing.
func TypesOf(ctx *Context, tree *pg.Node, table *catalog.Table, f *catalog.Function) map[*pg.Node]column.Type {
	inspecting := *ctx
	inspecting.ParamTypes, inspecting.ParamValues, inspecting.Describe = nil, nil, true
	b := newBinder(&inspecting, parse.Statement{})
	b.enterStored(true)
	b.types, b.examining = map[*pg.Node]column.Type{}, true
	switch {
	case table != nil:
		_, _ = b.rowExpr(tree, table, b.newColumns(table.Columns).ids, inCheck)
	case f != nil:
		home, _ := b.openFunction(f, make([]*plan.Expr, len(f.Parameters)))
		_, _ = home.subselect(resolved.Query(tree))
	default:
		_, _ = b.query(tree.GetSelectStmt())
	}
	return b.types
}

// StoredType resolves a type that a resolved tree names.
func (rs *Resolver) StoredType(n *pg.TypeName) (column.Type, error) {
	stored := Resolver{Guard: Guard{ctx: rs.ctx}, byID: true}
	return stored.TypeName(n)
}
