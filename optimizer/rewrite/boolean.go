package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// conjuncts splits simplified conditions at their ANDs, where null is as good as
// false. Conditions that can never hold come back as the one constant false.
func conjuncts(conditions ...*plan.Expr) []*plan.Expr {
	var list []*plan.Expr
	var add func(c *plan.Expr)
	add = func(c *plan.Expr) {
		switch {
		case c.Op == plan.And:
			for _, arg := range c.Args {
				add(arg)
			}
		case c.Op == plan.Coalesce && len(c.Args) == 2 && neverTrue(c.Args[1]),
			c.Op == plan.NotDistinct && c.Args[1].Type == c.Type && isTrue(c.Args[1]):
			add(c.Args[0])
		case isNullSafeEquality(c):
			list = appendNew(list,
				plan.Predicate(plan.NotDistinct, c.Args[slices.IndexFunc(c.Args, isEquality)].Args...))
		case !isTrue(c):
			list = appendNew(list, c)
		}
	}
	for _, c := range conditions {
		add(c)
	}
	if slices.ContainsFunc(list, neverTrue) {
		return []*plan.Expr{plan.Boolean(false)}
	}
	return list
}

// isNullSafeEquality reports whether c is a = b OR a IS NULL AND b IS NULL, in any order.
func isNullSafeEquality(c *plan.Expr) bool {
	if c.Op != plan.Or || len(c.Args) != 2 || c.Volatile() {
		return false
	}
	equal, nulls := c.Args[0], c.Args[1]
	if equal.Op == plan.And {
		equal, nulls = nulls, equal
	}
	if !isEquality(equal) || nulls.Op != plan.And || len(nulls.Args) != 2 || equal.Args[0].Equal(equal.Args[1]) {
		return false
	}
	return every(equal.Args, func(side *plan.Expr) bool {
		return slices.ContainsFunc(nulls.Args, plan.Predicate(plan.IsNull, side).Equal)
	})
}

// terms returns the arguments of e if it has the form op, and else e alone.
func terms(op plan.Op, e *plan.Expr) []*plan.Expr {
	if e.Op == op {
		return e.Args
	}
	return []*plan.Expr{e}
}

// connect returns the AND or OR of simplified arguments, flat and without needless ones.
func connect(op plan.Op, args []*plan.Expr) *plan.Expr {
	kept := make([]*plan.Expr, 0, len(args))
	for _, arg := range args {
		for _, term := range terms(op, arg) {
			switch {
			case !isConstant(term) || isNull(term):
				kept = appendNew(kept, term)
			case isTrue(term) == (op == plan.Or):
				return term
			}
		}
	}
	if op == plan.And {
		return plan.AndOf(kept...)
	}
	return plan.OrOf(kept...)
}

// disjunction returns the simplified OR of simplified arms.
func disjunction(arms []*plan.Expr) *plan.Expr {
	e := connect(plan.Or, arms)
	if e.Op != plan.Or {
		return e
	}
	common, rest := factor(e.Args)
	if len(common) == 0 {
		return plan.OrOf(gatherLists(e.Args)...)
	}
	return connect(plan.And, append(common, disjunction(rest)))
}

// factor takes out of the arms of an OR the conjuncts that all of them have.
func factor(arms []*plan.Expr) (common, rest []*plan.Expr) {
	first := terms(plan.And, arms[0])
	common, _ = partition(first[:min(len(first), maxCompared)], func(c *plan.Expr) bool {
		return every(arms[1:], func(arm *plan.Expr) bool {
			return slices.ContainsFunc(terms(plan.And, arm), c.Equal)
		}) &&
			!c.Volatile()
	})
	if len(common) == 0 {
		return nil, arms
	}
	for _, arm := range arms {
		_, own := partition(terms(plan.And, arm), func(c *plan.Expr) bool {
			return slices.ContainsFunc(common, c.Equal)
		})
		rest = append(rest, plan.AndOf(own...))
	}
	return common, rest
}

// gatherLists joins into one IN the arms of an OR that test one value against constants.
func gatherLists(arms []*plan.Expr) []*plan.Expr {
	var gathered []*plan.Expr
	owned := map[int]bool{}
	for _, arm := range arms {
		at := -1
		if isListTest(arm) && !arm.Volatile() {
			at = slices.IndexFunc(gathered[:min(len(gathered), maxCompared)], func(other *plan.Expr) bool {
				return isListTest(other) && other.Args[0].Equal(arm.Args[0]) &&
					other.Args[1].Type.Bare() == arm.Args[1].Type.Bare()
			})
		}
		switch {
		case at < 0:
			gathered = append(gathered, arm)
		case owned[at]:
			gathered[at].Args = append(gathered[at].Args, arm.Args[1:]...)
		default:
			gathered[at], owned[at] = plan.Predicate(plan.In, slices.Concat(gathered[at].Args, arm.Args[1:])...), true
		}
	}
	return gathered
}

func isListTest(e *plan.Expr) bool {
	return e.Op == plan.In || e.Comparison() == function.Equal && isConstant(e.Args[1])
}

// negate returns the simplified NOT of a simplified expression.
func negate(e *plan.Expr) *plan.Expr {
	switch {
	case isNull(e):
		return e
	case isConstant(e):
		return plan.Boolean(!isTrue(e))
	case e.Op == plan.Not:
		return e.Args[0]
	case e.Comparison() != 0:
		return recompare(e.Comparison().Negated(), e.Func.Args, e.Args[0], e.Args[1])
	case e.Op != plan.And && e.Op != plan.Or:
		return plan.Predicate(plan.Not, e)
	}
	args := make([]*plan.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = negate(arg)
	}
	if e.Op == plan.And {
		return disjunction(args)
	}
	return connect(plan.And, args)
}

// implied returns conditions on the given columns alone that follow from an OR that
// reads others too. They are harmless, so they may be tried early.
func implied(c *plan.Expr, columns plan.ColumnSet) []*plan.Expr {
	if c.Op != plan.Or || !c.ReadsAny(columns) || c.ReadsOnly(columns) {
		return nil
	}
	return conjuncts(weaken(c, columns))
}

// weaken replaces by true the parts of a condition that cannot be tried on the columns.
func weaken(c *plan.Expr, columns plan.ColumnSet) *plan.Expr {
	if c.Op != plan.And && c.Op != plan.Or {
		if c.ReadsOnly(columns) && isHarmless(c) {
			return c
		}
		return plan.Boolean(true)
	}
	args := make([]*plan.Expr, len(c.Args))
	for i, arg := range c.Args {
		args[i] = weaken(arg, columns)
	}
	if c.Op == plan.Or {
		return disjunction(args)
	}
	return connect(plan.And, args)
}
