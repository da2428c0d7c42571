package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// decorrelate makes a lateral join an ordinary one if that needs no domain.
func (r *rewriter) decorrelate(j *plan.Join) plan.Node {
	if !j.Lateral {
		return j
	}
	if !givesRight(j.Kind) {
		j.Right = dropForExistence(j)
	}
	outer := plan.Output(j.Left)
	volatile := isVolatile(j.Right)
	if !volatile {
		j.Row = 0
	}
	if j.Row == 0 && !readsAny(j.Right, outer) {
		j.Lateral = false
		if !givesRight(j.Kind) && len(j.Conditions) == 0 && j.Test == nil {
			j.Right = &plan.Limit{Input: j.Right, Count: 1}
		}
		return j
	}
	if j.Kind == plan.LeftJoin && len(j.Conditions) == 0 && hasOneRow(j.Right) {
		j.Kind = plan.InnerJoin
	}
	if g, ok := j.Right.(*plan.Generate); ok && j.Kind == plan.LeftJoin && len(j.Conditions) == 0 {
		j.Kind, j.Right = plan.InnerJoin, &plan.Generate{
			Func: function.Padded(g.Func), Args: g.Args, Columns: g.Columns,
		}
	}
	// Above the join, a volatile call would be made for each left row.
	if j.Kind == plan.InnerJoin && (!volatile || j.Row != 0) {
		if hoisted := r.hoistOverInner(j, outer); hoisted != nil {
			return hoisted
		}
	}
	// A value that can fail would become a key, which is computed for right rows that no left row asks for.
	if volatile || plan.NodeReads(j).Intersects(fragileColumns(j.Right)) {
		return j
	}
	if right, conditions, ok := r.lift(j.Right, outer); ok {
		j.Right, j.Conditions, j.Lateral = right, append(conditions, j.Conditions...), false
		return j
	}
	return r.hoistProjects(j)
}

// dropForExistence returns the right side of a join that asks only whether there is
// a match, without the nodes on top that cannot change the answer.
func dropForExistence(j *plan.Join) plan.Node {
	anyRow := len(j.Conditions) == 0 && j.Test == nil
	for right := j.Right; ; right = *right.Inputs()[0] {
		needless := false
		switch n := right.(type) {
		case *plan.Project, *plan.Serial, *plan.Fence:
			needless = anyRow
		case *plan.Limit:
			needless = anyRow && n.Offset == 0 && n.Count != 0
		case *plan.Aggregate:
			needless = anyRow && len(n.Keys) > 0
		}
		if !needless {
			return right
		}
	}
}

// hoistOverInner moves the top of an inner lateral join's right side above the join,
// where the left columns are at hand. It returns nil if it cannot.
func (r *rewriter) hoistOverInner(j *plan.Join, outer plan.ColumnSet) plan.Node {
	joinedTo := func(right plan.Node) plan.Node {
		below := &plan.Join{Left: j.Left, Right: right, Lateral: true}
		if readsAny(right, outer) {
			below.Row = j.Row
		}
		return r.decorrelate(below)
	}
	var node plan.Node
	switch n := j.Right.(type) {
	case *plan.Project:
		if isUnit(n.Input) {
			node = project(j.Left, n.Definitions)
		} else {
			node = projectMatches(joinedTo(n.Input), n.Definitions)
		}
	case *plan.Serial:
		node = &plan.Serial{Input: joinedTo(n.Input), Definitions: n.Definitions, Order: after(j.Row, n.Order)}
	case *plan.Filter:
		node = filter(joinedTo(n.Input), n.Conditions)
	case *plan.Generate:
		node = &plan.Join{Left: j.Left, Right: n, Lateral: true}
	case *plan.Values:
		if len(n.Rows) != 1 {
			return nil
		}
		node = project(j.Left, definitionsOf(n.Columns, n.Rows[0]))
	case *plan.Aggregate:
		if len(n.Keys) > 0 || plan.NodeReads(n).Intersects(outer) || j.Row != 0 {
			return nil
		}
		input, keys, conditions, ok := r.liftAsKeys(n.Input, outer)
		if !ok || len(keys) == 0 {
			return nil
		}
		node = r.joinGroups(j.Left, &plan.Aggregate{Input: input, Keys: keys, Calls: n.Calls}, conditions)
	default:
		return nil
	}
	return filter(node, j.Conditions)
}

// joinGroups gives each left row its group, or what the calls give for no rows if it
// has none. That avoids the "count bug".
func (r *rewriter) joinGroups(left plan.Node, groups *plan.Aggregate, conditions []*plan.Expr) plan.Node {
	var defaults []plan.Definition
	for i, call := range groups.Calls {
		if value := r.valueForNoRows(call); !isNull(value) {
			found := r.fresh(call.Column)
			groups.Calls[i].Column = found
			defaults = append(defaults,
				plan.Definition{Column: call.Column, Expr: coalesce(r.columns.Ref(found), value)})
		}
	}
	return project(&plan.Join{Kind: plan.LeftJoin, Left: left, Right: groups, Conditions: conditions}, defaults)
}

func (r *rewriter) valueForNoRows(call plan.AggregateCall) *plan.Expr {
	t := r.columns.Type(call.Column)
	accumulator := call.Func.New(r.columns.Types(call.Args), t)
	accumulator.Resize(1)
	out := column.NewVector(t)
	if err := accumulator.Results(0, 1, out); err != nil {
		r.fail(err)
		return null(t)
	}
	return plan.Constant(t, out.Value(0))
}

// inlineIntoJoin makes a join's expressions do without the columns of a Project
// below it, and reports whether it could. It changes nothing if not.
func (r *rewriter) inlineIntoJoin(j *plan.Join, p *plan.Project) bool {
	inlined, ok := *j, true
	inlined.Conditions = slices.Clone(j.Conditions)
	values := valuesOf(p)
	plan.VisitExprs(&inlined, func(e **plan.Expr) {
		if ok {
			*e, ok = r.inline(*e, values)
		}
	})
	if ok {
		j.Conditions, j.Test = conjuncts(inlined.Conditions...), inlined.Test
	}
	return ok
}

// hoistProjects moves the Projects on top of a lateral join's right side above the
// join. Their columns stay null for a left row without a match.
func (r *rewriter) hoistProjects(j *plan.Join) plan.Node {
	var hoisted []*plan.Project
	for {
		p, ok := j.Right.(*plan.Project)
		if !ok || isMarker(p) || !r.inlineIntoJoin(j, p) {
			break
		}
		hoisted, j.Right = append(hoisted, p), p.Input
	}
	if len(hoisted) == 0 {
		return j
	}
	if !givesRight(j.Kind) {
		return r.decorrelate(j)
	}
	matched := r.columns.Ref(r.define(&j.Right, "matched", plan.Boolean(true)))
	node := r.decorrelate(j)
	for _, p := range slices.Backward(hoisted) {
		plan.VisitExprs(p, func(e **plan.Expr) { *e = onlyIf(matched, *e) })
		node = projectMatches(node, p.Definitions)
	}
	return node
}

// projectMatches is project for definitions that have moved above a lateral join. If they can
// fail, a condition that reads them must not take them back to right rows that have no match.
func projectMatches(joined plan.Node, definitions []plan.Definition) plan.Node {
	if slices.ContainsFunc(definitions, func(d plan.Definition) bool { return mayFail(d.Expr) }) &&
		!hasEffects(joined) {
		joined = &plan.Fence{Input: joined}
	}
	return project(joined, definitions)
}

// isMarker reports whether p only adds the constant true, as hoistProjects itself does.
func isMarker(p *plan.Project) bool {
	return len(p.Definitions) == 1 && p.Definitions[0].Expr.Equal(plan.Boolean(true))
}
