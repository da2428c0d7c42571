package bind

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// build stacks the block's nodes in the order in which SQL computes its clauses.
func (q *selection) build() (_ relation, err error) {
	lent := q.lendWindowOperands()
	node, order := q.from.node, q.from.order
	effects := len(order) > 0 && q.hasEffects()
	// PostgreSQL tries WHERE before a subquery's sort, unless a fence is in the way.
	if effects && isFenced(node) {
		node = sorted(node, order)
	}
	node = q.filter(node, q.where)
	if effects {
		node = sorted(node, order)
	}
	if q.grouped || len(q.block.aggregatesAt) > 0 {
		if node, order, err = q.group(node, order); err != nil {
			return relation{}, err
		}
		node = q.filter(node, q.having)
	}
	node = q.applyWindows(node, lent, order)
	return q.result(node, order)
}

// result computes the select list, and applies DISTINCT, ORDER BY and LIMIT to rows that arrive in an order.
func (q *selection) result(node plan.Node, arriving []plan.SortKey) (_ relation, err error) {
	late, lateSets := q.lateTargets()
	var ties []plan.SortKey
	if !lateSets {
		node, ties = q.expandSets(node, q.block.sets, !q.distinct && len(arriving)+len(q.orderBy) > 0)
	}
	if len(arriving) > 0 {
		arriving = thenBy(arriving, ties)
	}
	ids := make([]plan.ColumnID, len(q.targets))
	node = q.projectTargets(node, ids, func(position int) bool { return !slices.Contains(late, position) })
	own := sortKeys(q.orderBy, ids)
	node, order := q.applyDistinct(node, ids, own, arriving)
	if len(q.distinctOn) == 0 && !q.sortsBySets() {
		order = thenBy(order, ties)
	}

	// PostgreSQL computes the late targets for all rows that LIMIT looks at, not only for those that it keeps.
	limitsFirst := len(late) > 0 && !lateSets &&
		(q.offset == 0 && q.count != plan.NoLimit && !q.withTies || q.lateCounts != nil)
	switch {
	case limitsFirst:
		if node, err = q.limit(node, order, len(own)); err != nil {
			return relation{}, err
		}
	case len(late) == 0 || lateSets || q.count <= 0 || q.offset > math.MaxInt64-q.count:
	case q.withTies:
		node = q.tiesAndNext(node, order[:len(own)])
	default:
		node = &plan.Limit{Input: node, Order: slices.Clone(order), Count: q.offset + q.count}
	}
	if slices.ContainsFunc(xslices.Pick(q.targets, late), q.targetHasEffects) {
		node = sorted(node, order)
	}
	if lateSets {
		node, ties = q.expandSets(node, q.block.sets, len(order) > 0)
		order = thenBy(order, ties)
	}
	if len(late) > 0 {
		node = q.projectTargets(node, ids, func(position int) bool { return slices.Contains(late, position) })
	}
	if limitsFirst {
		node = &plan.Fence{Input: node}
	} else {
		node, err = q.limit(node, order, len(own))
	}
	if q.count == 1 && !q.withTies {
		order = nil
	}
	names := make([]string, q.shown)
	for i := range names {
		names[i] = q.targets[i].name
	}
	return relation{
		node: node, ids: ids[:q.shown:q.shown], names: names, order: order, targets: q.targets[:q.shown],
	}, err
}

// projectTargets computes the chosen targets, and notes their columns in ids.
func (q *selection) projectTargets(input plan.Node, ids []plan.ColumnID, chosen func(position int) bool) plan.Node {
	p := q.projectOver(input)
	for i, t := range q.targets {
		if chosen(i) {
			ids[i] = p.column(t.name, t.asText())
		}
	}
	return p.node()
}

// applyDistinct returns the rows that DISTINCT [ON] keeps, if there is one, and the order of the block's result.
func (q *selection) applyDistinct(
	node plan.Node, ids []plan.ColumnID, own, arriving []plan.SortKey,
) (plan.Node, []plan.SortKey) {
	switch {
	case q.distinct:
		return distinctRows(node, ids[:q.shown]), resorted(orderOfGroups(arriving, ids[:q.shown]), own)
	case len(q.distinctOn) > 0:
		per := distinctIDs(xslices.Pick(ids, q.distinctOn))
		return &plan.Limit{
			Input: node, Per: per, Order: thenBy(own, arriving), Count: 1,
		}, resorted(orderOfGroups(arriving, per), own)
	}
	return node, resorted(arriving, own)
}

// lateTargets returns the positions of the targets that are computed only after DISTINCT ON,
// ORDER BY and LIMIT, as in PostgreSQL: those with side effects, and those with set-returning
// calls, which then all wait. A key of those clauses cannot wait.
func (q *selection) lateTargets() (late []int, sets bool) {
	sorts := len(q.orderBy) > 0
	if q.distinct || !sorts && (!q.limited || len(q.distinctOn) > 0) {
		return nil, false
	}
	keys := slices.Clone(q.distinctOn)
	for _, item := range q.orderBy {
		keys = append(keys, item.target)
	}
	// Only DISTINCT ON can tell whether the calls come before the sort.
	sets = len(q.distinctOn) > 0 && len(q.block.sets) > 0 &&
		!slices.ContainsFunc(xslices.Pick(q.targets, keys), q.expands)
	for position, t := range q.targets {
		if !slices.Contains(keys, position) && (q.hasPart(t.Expr, q.waitsForSort) || sets && q.expands(t)) {
			late = append(late, position)
		}
	}
	return late, sets
}

// expands reports whether a target reads the result of a set-returning call.
func (q *selection) expands(t target) bool {
	return slices.ContainsFunc(q.block.sets, func(call *setCall) bool {
		return q.hasPart(t.Expr, func(e *plan.Expr) bool {
			return e.Op == plan.Ref && slices.Contains(call.Columns, e.Column)
		})
	})
}

// sortsBySets reports whether ORDER BY reads the result of a set-returning call.
func (q *selection) sortsBySets() bool {
	return slices.ContainsFunc(q.orderBy, func(item sortItem) bool { return q.expands(q.targets[item.target]) })
}

// waitsForSort reports whether part of a target has side effects that PostgreSQL puts off. It does
// not look into a subquery, and puts one off only as being costly, which matters under a LIMIT.
func (q *selection) waitsForSort(e *plan.Expr) bool {
	if e.Op != plan.SubqueryOp {
		return e.Op == plan.Call && e.Func.InOrder
	}
	isScan := func(node plan.Node) bool {
		scan, ok := node.(*plan.Scan)
		return ok && scan.Table() != nil
	}
	return e.HasEffects() &&
		(e.Subquery.PerRow || len(q.orderBy) == 0 || q.limited && plan.HasNode(e.Subquery.Root, isScan))
}

func (q *selection) targetHasEffects(t target) bool { return q.exprHasEffects(t.Expr) }

func (b *assembler) exprHasEffects(e *plan.Expr) bool {
	return e.HasEffects() || len(b.hoisted) > 0 && b.hasPart(e, (*plan.Expr).HasEffects)
}

// hasEffects reports whether any clause after FROM has side effects.
func (q *selection) hasEffects() bool {
	exprs := slices.Concat(q.where, q.having)
	for _, call := range q.block.aggregates {
		exprs = append(append(exprs, call.filter), call.args...)
	}
	return slices.ContainsFunc(q.targets, q.targetHasEffects) || slices.ContainsFunc(exprs, q.exprHasEffects)
}

// hasPart is e.Contains, but it also looks at hoisted operands and at what subqueries are compared with.
func (b *assembler) hasPart(e *plan.Expr, test func(*plan.Expr) bool) bool {
	return e.Contains(func(part *plan.Expr) bool {
		inner := b.hoisted[part.Column]
		if part.Op == plan.SubqueryOp {
			inner = part.Subquery.Test
		}
		return test(part) || inner != nil && b.hasPart(inner, test)
	})
}

func isFenced(node plan.Node) bool {
	if ref, ok := node.(*plan.CTERef); ok {
		return ref.CTE.Fenced
	}
	_, fenced := node.(*plan.Fence)
	return fenced
}
