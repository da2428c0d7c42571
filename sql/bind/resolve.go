package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// resolve binds a copy of a tree that is being defined, and returns its stored form.
func (rs *Resolver) resolve(tree *pg.Node, bind func(*binder, *pg.Node) error) (*catalog.Expr, error) {
	b, tree := newBinder(rs.ctx, rs.source), proto.CloneOf(tree)
	b.resolution, b.examining, b.KeepsDates = newResolution(tree), true, rs.KeepsDates
	if err := bind(b, tree); err != nil {
		return nil, err
	}
	return b.resolution.finish(tree)
}

// ResolvedQuery is the query of a view or a materialized view.
type ResolvedQuery struct {
	Expr *catalog.Expr
	// Plan gives the names and types of its columns. It is not for running.
	Plan *plan.Query
	// Temporary says that it reads a temporary relation.
	Temporary bool
}

// ResolveQuery returns the stored form of a view's query.
func (rs *Resolver) ResolveQuery(query *pg.Node) (q ResolvedQuery, err error) {
	q.Expr, err = rs.resolve(query, func(b *binder, query *pg.Node) (err error) {
		if q.Plan, err = b.query(query.GetSelectStmt()); err != nil {
			return err
		}
		q.Temporary = b.resolution.temporary
		if slices.ContainsFunc(q.Plan.Types(), func(t column.Type) bool { return t.Element().Kind == column.Record }) {
			b.resolution.selectsField() // the view's readers may
		}
		return nil
	})
	return q, err
}

// ResolveDefault returns the stored form of a column's default.
func (rs *Resolver) ResolveDefault(value *pg.Node, c catalog.Column) (*catalog.Expr, error) {
	return rs.resolve(value, func(b *binder, value *pg.Node) error {
		_, err := b.defaultExpr(value, c)
		return err
	})
}

// ResolveParameterDefault returns the stored form of the default of a function's parameter.
func (rs *Resolver) ResolveParameterDefault(value *pg.Node, p catalog.Column) (*catalog.Expr, error) {
	return rs.resolve(value, func(b *binder, value *pg.Node) error {
		_, err := b.parameterDefault(value, p)
		return err
	})
}

// ResolveBody returns the stored form of a function's body in the standard's syntax: a SELECT or a RETURN.
func (rs *Resolver) ResolveBody(body *pg.Node, f *catalog.Function) (*catalog.Expr, error) {
	return rs.resolve(body, func(b *binder, body *pg.Node) error {
		home, _ := b.openFunction(f, make([]*plan.Expr, len(f.Parameters)))
		_, err := home.inliner().functionQuery(resolved.Query(body))
		return err
	})
}

// CheckBody binds a function's body that is a string.
func (rs *Resolver) CheckBody(f *catalog.Function) error {
	if rs.setting("check_function_bodies") == "off" {
		return nil
	}
	b := newBinder(rs.ctx, rs.source)
	b.examining = true
	_, _, err := b.functionBody(f, make([]*plan.Expr, len(f.Parameters)))
	return err
}

// ResolveCheck returns the stored form of a CHECK constraint's condition.
func (rs *Resolver) ResolveCheck(condition *pg.Node, table *catalog.Table) (*catalog.Expr, error) {
	return rs.resolveOverRow(condition, table, inCheck, func(b *binder, value term) (*plan.Expr, error) {
		return b.argument(value, boolType, "CHECK")
	})
}

// ResolveGenerated returns the stored form of what computes a generated column.
func (rs *Resolver) ResolveGenerated(value *pg.Node, table *catalog.Table, c catalog.Column) (*catalog.Expr, error) {
	return rs.resolveOverRow(value, table, inGenerated, func(b *binder, value term) (*plan.Expr, error) {
		return b.assign(value, c, "default expression")
	})
}

// ResolveIndexKey returns the stored form of an index's expression.
func (rs *Resolver) ResolveIndexKey(value *pg.Node, table *catalog.Table) (*catalog.Expr, error) {
	return rs.resolveOverRow(value, table, inIndex, func(_ *binder, value term) (*plan.Expr, error) {
		return value.Expr, nil
	})
}

// ResolveIndexPredicate returns the stored form of a partial index's condition.
func (rs *Resolver) ResolveIndexPredicate(condition *pg.Node, table *catalog.Table) (*catalog.Expr, error) {
	return rs.resolveOverRow(condition, table, inIndexWhere, func(b *binder, value term) (*plan.Expr, error) {
		return b.argument(value, boolType, "WHERE")
	})
}

func (rs *Resolver) resolveOverRow(
	tree *pg.Node, table *catalog.Table, c clause, convert func(*binder, term) (*plan.Expr, error),
) (*catalog.Expr, error) {
	return rs.resolve(tree, func(b *binder, tree *pg.Node) error {
		value, err := b.rowExpr(tree, table, b.newColumns(table.Columns).ids, c)
		switch {
		case err != nil:
			return err
		case c == inGenerated && b.resolution.uses[0].wholeRow:
			return sqlerr.New(sqlerr.InvalidObjectDefinition,
				"cannot use whole-row variable in column generation expression").
				WithDetail("This would cause the generated column to depend on its own value.")
		case c == inCheck, isImmutable(tree, value.Expr) && !b.readsSystem(value.Expr):
			b.resolution.takesRows = false // the table's own row always has its current columns
			_, err = convert(b, value)
			return err
		case c == inGenerated:
			return sqlerr.New(sqlerr.InvalidObjectDefinition, "generation expression is not immutable")
		}
		return sqlerr.New(sqlerr.InvalidObjectDefinition,
			"functions in %s must be marked IMMUTABLE", strings.TrimSuffix(string(c), "s"))
	})
}
