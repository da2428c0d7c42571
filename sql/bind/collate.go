package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// A collation is a modifier of a string type, so it follows a value through queries,
// views and tables.

func isCollatable(t column.Type) bool { return t.Kind.IsString() && !t.Array }

// collatedType applies a COLLATE clause, if there is one, to a type.
func (b *binder) collatedType(t column.Type, n *pg.CollateClause) (column.Type, error) {
	if n == nil {
		return t, nil
	}
	name, err := b.builtinName(n.Collname, n.Location)
	if err == nil {
		t.Collation, err = function.FindCollation(name)
	}
	switch {
	case err != nil:
		return t, b.locate(n.Location, err)
	case !t.Kind.IsString():
		return t, b.errorAt(n.Location, sqlerr.DatatypeMismatch, "collations are not supported by type %s", t.Bare())
	case t.Array && t.Collation != "":
		return t, b.unsupported(n.Location, "a collation of an array")
	}
	return t, nil
}

func (s *scope) collate(n *pg.CollateClause) (*plan.Expr, error) {
	t, err := s.typedExpr(n.Arg)
	if err != nil {
		return nil, err
	}
	to, err := s.collatedType(t.Type, n)
	if err != nil {
		return nil, err
	}
	return &plan.Expr{Op: plan.Call, Type: to, Func: function.Collate, Args: []*plan.Expr{t.Expr}}, nil
}

// hasExplicitCollation reports whether a string is made of one that has a COLLATE clause.
func hasExplicitCollation(e *plan.Expr) bool {
	return isCollatable(e.Type) && (e.Func == function.Collate || slices.ContainsFunc(e.Args, hasExplicitCollation))
}

// collationOf returns the collation of a value that is made of the terms. One that is
// written outranks those of columns. Two that conflict are an error if they are
// written, or if the order is needed.
func (b *binder) collationOf(terms []term, needed bool) (collation string, err error) {
	explicit := false
	for _, t := range terms {
		if hasExplicitCollation(t.Expr) {
			if explicit && collation != t.Type.Collation {
				return "", b.errorAt(t.at, sqlerr.CollationMismatch, "collation mismatch between explicit collations")
			}
			collation, explicit = t.Type.Collation, true
		}
	}
	for _, t := range terms {
		switch own := t.Type.Collation; {
		case explicit, own == "", own == collation:
		case collation == "":
			collation = own
		case needed:
			return "", sqlerr.New(sqlerr.IndeterminateCollation, "could not determine which collation to use for string comparison").
				WithHint("Use the COLLATE clause to set the collation explicitly.")
		}
	}
	return collation, nil
}

// collateCall gives a new call the collation of the terms that it was made from.
func (b *binder) collateCall(e *plan.Expr, args []term) (*plan.Expr, error) {
	orders := e.Func.OrdersText()
	if !orders && !isCollatable(e.Type) {
		return e, nil
	}
	collation, err := b.collationOf(args, orders)
	if isCollatable(e.Type) {
		e.Type.Collation = collation
	}
	if orders && collation != "" {
		e.Func = e.Func.Collated(collation)
	}
	return e, err
}

// bySortKeys makes an aggregate's keys that have a collation order by sort keys, which it adds to the arguments.
func bySortKeys(keys []column.SortKey, args []*plan.Expr) []*plan.Expr {
	for i, key := range keys {
		if text := args[key.Column]; text.Type.Collation != "" && !text.Type.Array {
			keys[i].Column, args = len(args), append(slices.Clip(args), plan.Apply(function.SortKey, text))
		}
	}
	return args
}
