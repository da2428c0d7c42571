package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// operator resolves and applies an operator or a scalar function.
func (b *typer) operator(name string, at int32, args ...term) (*plan.Expr, error) {
	f, err := function.ResolveScalar(name, typesOf(args))
	// The planner may compare json as text, but SQL may not.
	if err == nil && f.Comparison != 0 && f.Args[0].Element().Family().Incomparable {
		err = sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s %s %s", args[0].Type,
			name, args[1].Type)
	}
	if err != nil {
		return nil, b.locate(at, err)
	}
	exprs, err := b.passAll(args, f.Args)
	if err != nil {
		return nil, err
	}
	for i := 0; f.Comparison != 0 && i < len(args); i++ {
		if cast := function.ComparisonCast(args[i].Type, f.Args[i]); cast != nil {
			exprs[i] = b.call(cast, cast.Result, args[i].Expr)
		}
	}
	return b.collateCall(b.call(f, f.Result, exprs...), args)
}

func (s *scope) operatorExpr(n *pg.A_Expr) (*plan.Expr, error) {
	name, err := s.builtinName(n.Name, n.Location)
	if err != nil {
		return nil, err
	}
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP, pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE, pg.A_Expr_Kind_AEXPR_SIMILAR:
		// The grammar has already turned ESCAPE and SIMILAR TO into function calls.
		return s.plainOperator(name, n)
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return s.comparisons().arrayComparison(name, n)
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return s.comparisons().distinctFrom(n)
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return s.nullIf(n)
	case pg.A_Expr_Kind_AEXPR_IN:
		return s.comparisons().inList(name, n)
	default:
		return s.comparisons().between(n)
	}
}

func (s *scope) plainOperator(name string, n *pg.A_Expr) (*plan.Expr, error) {
	if n.Lexpr.GetRowExpr() != nil && (n.Rexpr.GetRowExpr() != nil || n.Rexpr.GetSubLink() != nil) {
		return s.comparisons().rowOperator(name, n)
	}
	sides := []*pg.Node{n.Lexpr, n.Rexpr}
	if n.Lexpr == nil {
		sides = sides[1:]
	}
	args, err := s.exprs(sides)
	if err != nil {
		return nil, err
	}
	return s.operator(name, n.Location, args...)
}

func (s comparisonScope) rowOperator(name string, n *pg.A_Expr) (*plan.Expr, error) {
	if link := n.Rexpr.GetSubLink(); link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
		return s.rowSubquery(name, n.Lexpr, link, n.Location)
	}
	left, err := s.row(n.Lexpr)
	if err != nil {
		return nil, err
	}
	right, err := s.rowBeside(n.Lexpr, n.Rexpr)
	if err != nil {
		return nil, err
	}
	return s.compareRows(name, left, right, n.Location)
}

func (s comparisonScope) between(n *pg.A_Expr) (*plan.Expr, error) {
	value, err := s.row(n.Lexpr)
	if err != nil {
		return nil, err
	}
	var bounds [2]row
	for i, node := range n.Rexpr.GetList().GetItems() {
		if bounds[i], err = s.rowBeside(n.Lexpr, node); err != nil {
			return nil, err
		}
	}
	inside := n.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN || n.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN_SYM
	ops := [2]string{"<", ">"}
	if inside {
		ops = [2]string{">=", "<="}
	}
	orders := [][2]row{bounds}
	if n.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN_SYM || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		orders = append(orders, [2]row{bounds[1], bounds[0]})
	}
	var tests []*plan.Expr
	for _, order := range orders {
		ends := make([]*plan.Expr, len(order))
		for i, bound := range order {
			if ends[i], err = s.compareRows(ops[i], value, bound, n.Location); err != nil {
				return nil, err
			}
		}
		tests = append(tests, connect(inside, ends))
	}
	return connect(!inside, tests), nil
}

func (s comparisonScope) distinctFrom(n *pg.A_Expr) (*plan.Expr, error) {
	left, err := s.row(n.Lexpr)
	if err != nil {
		return nil, err
	}
	right, err := s.rowBeside(n.Lexpr, n.Rexpr)
	if err != nil {
		return nil, err
	}
	if left, err = s.matching(left, right); err != nil {
		return nil, err
	}
	if err := s.checkRows(left, right, n.Location); err != nil {
		return nil, err
	}
	same := make([]*plan.Expr, len(left))
	for i := range same {
		if same[i], err = s.notDistinct(left[i].term, right[i].term, n.Location); err != nil {
			return nil, err
		}
	}
	return negatedIf(n.Kind == pg.A_Expr_Kind_AEXPR_DISTINCT, plan.AndOf(same...)), nil
}

func (b *typer) notDistinct(left, right term, at int32) (*plan.Expr, error) {
	equal, err := b.operator("=", at, left, right)
	if err != nil {
		return nil, err
	}
	return plan.Predicate(plan.NotDistinct, equal.Args...), nil
}

func (s *scope) boolExpr(n *pg.BoolExpr) (*plan.Expr, error) {
	op, word := plan.Not, "NOT"
	switch n.Boolop {
	case pg.BoolExprType_AND_EXPR:
		op, word = plan.And, "AND"
	case pg.BoolExprType_OR_EXPR:
		op, word = plan.Or, "OR"
	}
	args := make([]*plan.Expr, len(n.Args))
	for i, node := range n.Args {
		var err error
		if args[i], err = s.condition(node, word); err != nil {
			return nil, err
		}
	}
	return plan.Predicate(op, args...), nil
}

// nullTest binds IS NULL and IS NOT NULL. For a row, each must hold of every field.
func (s *scope) nullTest(n *pg.NullTest) (*plan.Expr, error) {
	fields, err := s.comparisons().row(n.Arg)
	if err != nil {
		return nil, err
	}
	if n.Arg.GetRowExpr() == nil && isRecord(fields[0].Type) {
		return s.recordNullTest(fields[0], n.Nulltesttype == pg.NullTestType_IS_NOT_NULL)
	}
	tests := make([]*plan.Expr, len(fields))
	for i, f := range fields {
		// Any type will do, so a parameter is left for another place to infer.
		tests[i] = negatedIf(n.Nulltesttype == pg.NullTestType_IS_NOT_NULL, isNull(f.asText()))
	}
	return plan.AndOf(tests...), nil
}

func (s *scope) booleanTest(n *pg.BooleanTest) (*plan.Expr, error) {
	e, err := s.condition(n.Arg, parse.SQLWords(n.Booltesttype.String(), ""))
	if err != nil {
		return nil, err
	}
	switch n.Booltesttype {
	case pg.BoolTestType_IS_TRUE, pg.BoolTestType_IS_NOT_TRUE:
		e = plan.Predicate(plan.Coalesce, e, plan.Boolean(false))
	case pg.BoolTestType_IS_FALSE, pg.BoolTestType_IS_NOT_FALSE:
		e = plan.Predicate(plan.Coalesce, not(e), plan.Boolean(false))
	default:
		e = isNull(e)
	}
	return negatedIf(strings.HasPrefix(n.Booltesttype.String(), "IS_NOT"), e), nil
}

// call returns a call of f, which carries the session's style if that bears on it.
func (b *typer) call(f *function.Scalar, result column.Type, args ...*plan.Expr) *plan.Expr {
	types := make([]column.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type
	}
	if needsStyle := f.NeedsStyle(b.ctx.Style, types, result); needsStyle || f.OnSession != nil {
		// Expressions are equal only if they call the same copy.
		if b.ownFunctions == nil {
			b.ownFunctions = map[*function.Scalar]*function.Scalar{}
		}
		switch {
		case b.ownFunctions[f] != nil:
		case needsStyle:
			b.ownFunctions[f] = f.In(b.ctx.Style)
		default:
			b.ownFunctions[f] = f.For(b.ctx.Session)
		}
		f = b.ownFunctions[f]
	}
	return &plan.Expr{Op: plan.Call, Type: result, Func: f, Args: args}
}
