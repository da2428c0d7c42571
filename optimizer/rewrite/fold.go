package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// foldConstants simplifies every expression, those of subqueries too. Each execution is planned for
// its own inputs and data, so this is also where those become assumptions of the plan.
//
//	WHERE 2 * 5 < n AND extract(year FROM d) = $1
//	=> WHERE n > 10 AND d >= '2024-01-01' AND d < '2025-01-01'
func (r *rewriter) foldConstants() {
	entered := map[*plan.Subquery]bool{}
	tree := &transformer{}
	var step func(*plan.Expr) *plan.Expr
	step = func(e *plan.Expr) *plan.Expr {
		if sub := e.Subquery; sub != nil && !entered[sub] {
			entered[sub], r.subqueries = true, append(r.subqueries, sub)
			sub.Root = tree.apply(sub.Root)
			if sub.Test != nil {
				sub.Test = sub.Test.Rewrite(step)
			}
		}
		if e.Op == plan.Param {
			return r.query.Assumptions.Peek(e, r.query.Execution)
		}
		r.effects = r.effects || e.Op == plan.Call && e.Func.InOrder
		return r.simplifyTop(e)
	}
	tree.f = func(node plan.Node) plan.Node {
		plan.VisitExprs(node, func(e **plan.Expr) { *e = (*e).Rewrite(step) })
		switch n := node.(type) {
		case *plan.Scan:
			if table := n.Table(); table != nil {
				r.query.Assumptions.Trust(table, n.Positions)
			}
		case *plan.Filter:
			return filter(n.Input, conjuncts(n.Conditions...))
		case *plan.Join:
			n.Conditions = conjuncts(n.Conditions...)
		}
		return node
	}
	r.query.Root = tree.apply(r.query.Root)
}

// raiseConstantErrors fails as PostgreSQL's planner does: for a constant expression
// that is still needed once constant conditions have removed what they can, whether
// or not a row would reach it.
//
//	SELECT CASE WHEN a > 9 THEN 1 / 0 END FROM t
//	=> ERROR: division by zero
func (r *rewriter) raiseConstantErrors() {
	if len(r.unfoldable) == 0 {
		return
	}
	r.pruneColumns()
	r.bottomUp(func(node plan.Node) plan.Node {
		plan.VisitExprs(node, func(e **plan.Expr) {
			(*e).Contains(func(part *plan.Expr) bool {
				r.fail(r.unfoldable[part])
				return r.err != nil
			})
		})
		return node
	})
}

func (r *rewriter) simplify(e *plan.Expr) *plan.Expr { return e.Rewrite(r.simplifyTop) }

// simplifyTop simplifies an expression whose arguments are simple already.
func (r *rewriter) simplifyTop(e *plan.Expr) *plan.Expr {
	switch e.Op {
	case plan.Const, plan.Ref, plan.SubqueryOp:
		return e
	case plan.And:
		return connect(plan.And, e.Args)
	case plan.Or:
		return disjunction(e.Args)
	case plan.Not:
		return negate(e.Args[0])
	case plan.Case:
		return simplifyCase(e)
	case plan.Coalesce:
		return simplifyCoalesce(e)
	}
	switch {
	case e.Op == plan.Call && e.Func.Volatile:
		return e
	case e.Op == plan.Call && !e.Func.SeesNulls && slices.ContainsFunc(e.Args, isNull):
		return null(e.Type)
	case every(e.Args, isConstant):
		return r.evaluate(e)
	case e.Op == plan.In && len(e.Args) == 2 && !isNull(e.Args[1]):
		return simplifyComparison(plan.Compare(function.Equal, e.Args[0], e.Args[1]))
	case e.Comparison() != 0:
		return simplifyComparison(e)
	}
	return e
}

// evaluate returns e's value, or e itself if it raises an error.
func (r *rewriter) evaluate(e *plan.Expr) *plan.Expr {
	value, err := eval.Constant(e)
	if err == nil {
		return plan.Constant(e.Type, value)
	}
	if readsByStyle(e) {
		return e
	}
	if r.unfoldable == nil {
		r.unfoldable = map[*plan.Expr]error{}
	}
	r.unfoldable[e] = err
	return e
}

// readsByStyle reports whether e casts text to a type whose spelling depends on the session.
// PostgreSQL does not fold such a cast, so its error waits for a row.
func readsByStyle(e *plan.Expr) bool {
	if e.Op != plan.Call || !e.Func.IsCast() || !e.Args[0].Type.Element().Kind.IsString() {
		return false
	}
	return e.Type.IsArray() || slices.Contains([]column.Kind{
		column.Date, column.Time, column.TimeTZ, column.Timestamp, column.TimestampTZ, column.Interval,
	}, e.Type.Kind)
}

func simplifyCase(e *plan.Expr) *plan.Expr {
	var kept []*plan.Expr
	args := e.Args
	for ; len(args) > 1 && !isTrue(args[0]); args = args[2:] {
		if !neverTrue(args[0]) {
			kept = append(kept, args[0], args[1])
		}
	}
	otherwise := args[min(1, len(args)-1)]
	if len(kept) == 0 {
		return widen(otherwise, e.Type)
	}
	return withArgs(e, append(kept, otherwise))
}

func simplifyCoalesce(e *plan.Expr) *plan.Expr {
	_, args := partition(e.Args, isNull)
	if last := slices.IndexFunc(args, isConstant); last >= 0 {
		args = args[:last+1]
	}
	switch len(args) {
	case 0:
		return null(e.Type)
	case 1:
		return widen(args[0], e.Type)
	}
	return withArgs(e, args)
}
