package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
)

func (b *binder) storedDefault(c catalog.Column) (e *plan.Expr, err error) {
	if c.Default == nil {
		return nullOf(c.Type), nil
	}
	err = b.withinExpr(c.Default, func(node *pg.Node) (err error) {
		b.actor.identity = c.Identity != 0 // withinExpr restores the actor
		e, err = b.defaultExpr(node, c)
		return err
	})
	return e, err
}

func (b *binder) defaultExpr(node *pg.Node, c catalog.Column) (*plan.Expr, error) {
	t, err := b.rootScope(inDefault).expr(node)
	if err != nil {
		return nil, err
	}
	return b.assign(t, c, "default expression")
}

// storedValue binds an expression, or DEFAULT, that goes into a column.
func (s changeScope) storedValue(node *pg.Node, c catalog.Column) (*plan.Expr, error) {
	if node.GetSetToDefault() != nil {
		return s.storedDefault(c)
	}
	t, err := s.expr(node)
	if err != nil {
		return nil, err
	}
	return s.assign(t, c, "expression")
}
