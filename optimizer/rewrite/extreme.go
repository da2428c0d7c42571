package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// keepExtremes thins the right side of EXISTS, ANY or ALL on one inequality, which would
// else try every pair. Some value is greater than x only if the greatest is.
//
//	WHERE x < ANY (SELECT y FROM u)
//	=> WHERE x < ANY (SELECT max(y) FROM u)
func (r *rewriter) keepExtremes() {
	r.bottomUp(func(node plan.Node) plan.Node {
		if j, ok := node.(*plan.Join); ok && !givesRight(j.Kind) && !j.Lateral {
			if keys, test := soleInequality(j); test != nil && !test.value().ReadsAny(fragileColumns(j.Right)) {
				r.groupRight(j, keys, test)
			}
		}
		return node
	})
}

// crossing is a comparison of a left value with a right one, and its place in a join.
type crossing struct {
	place **plan.Expr
	// right is the position of that argument.
	right int
}

func (c *crossing) value() *plan.Expr { return (*c.place).Args[c.right] }

// with returns the comparison with another right value.
func (c *crossing) with(value *plan.Expr) *plan.Expr {
	args := slices.Clone((*c.place).Args)
	args[c.right] = value
	return withArgs(*c.place, args)
}

func crossingAt(place **plan.Expr, right plan.ColumnSet) *crossing {
	e := *place
	if e.Comparison() == 0 && !props.IsEquality(e) || e.Volatile() {
		return nil
	}
	for side, arg := range e.Args {
		if arg.ReadsOnly(right) && !e.Args[1-side].ReadsAny(right) && isHarmless(arg) {
			return &crossing{place, side}
		}
	}
	return nil
}

// soleInequality returns a join's equalities and its one other comparison, or no test if it
// reads the right side otherwise.
func soleInequality(j *plan.Join) (keys []*crossing, test *crossing) {
	right, plain := plan.Output(j.Right), true
	plan.VisitExprs(j, func(place **plan.Expr) {
		isTest := place == &j.Test
		switch c := crossingAt(place, right); {
		case !(*place).ReadsAny(right):
			plain = plain && !isTest && !(*place).Volatile()
		case c != nil && props.IsEquality(*place) && !isTest:
			keys = append(keys, c)
		case c != nil && !props.IsEquality(*place) && test == nil:
			test = c
		default:
			plain = false
		}
	})
	if !plain || test == nil || props.Of(j.Right).MatchesAtMostOnce(j.Conditions) {
		return nil, nil
	}
	// Among a key's rows, one that differs is found at once. A foreign table may be read by key.
	if keys != nil && ((*test.place).Comparison() == function.NotEqual || hasRemoteSource(j.Right)) {
		return nil, nil
	}
	return keys, test
}

func hasRemoteSource(root plan.Node) (found bool) {
	plan.Walk(root, func(node plan.Node) {
		found = found || isRemote(node)
	})
	return found
}

// groupRight leaves the right side one row for each key, and another for its nulls if a mark must tell of those.
func (r *rewriter) groupRight(j *plan.Join, keys []*crossing, test *crossing) {
	op := (*test.place).Comparison()
	if test.right == 1 {
		op = op.Commuted()
	}
	var extremes []*function.Aggregate
	for _, wanted := range []struct {
		outcome function.Comparison
		name    string
	}{{function.Less, "min"}, {function.Greater, "max"}} {
		f, err := function.ResolveAggregate(wanted.name, []column.Type{test.value().Type})
		if err != nil || f.Result.Bare() != test.value().Type.Bare() {
			return
		}
		if op&wanted.outcome != 0 {
			extremes = append(extremes, f)
		}
	}
	group := &plan.Aggregate{Input: j.Right}
	columnOf := func(e *plan.Expr) plan.ColumnID {
		if e.Op == plan.Ref {
			return e.Column
		}
		return r.define(&group.Input, "key", e)
	}
	value := columnOf(test.value())
	for _, key := range keys {
		id := columnOf(key.value())
		group.Keys, *key.place = append(group.Keys, id), key.with(r.columns.Ref(id))
	}
	if j.Test != nil {
		group.Keys = append(group.Keys, columnOf(plan.Predicate(plan.IsNull, r.columns.Ref(value))))
	}
	var arms []*plan.Expr
	for _, f := range extremes {
		id := r.columns.Add(f.Name, r.columns.Type(value))
		group.Calls = append(group.Calls, plan.AggregateCall{Column: id, Func: f, Args: []plan.ColumnID{value}})
		arms = append(arms, test.with(r.columns.Ref(id)))
	}
	group.Keys = distinct(group.Keys)
	j.Right, *test.place = group, plan.OrOf(arms...)
}
