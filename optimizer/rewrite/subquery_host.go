package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// host is a place in the plan to whose rows subqueries are joined.
type host struct {
	*unnester
	input *plan.Node
	// hidden are columns that the expressions may read but that are not known here.
	hidden plan.ColumnSet
	// order is that in which the rows run a subquery with side effects.
	order []plan.SortKey
	// joined holds the values of the subqueries that are known for every row.
	joined map[*plan.Subquery]*plan.Expr
}

func (u *unnester) hostAt(input *plan.Node) *host { return &host{unnester: u, input: input} }

func (h *host) extractAt(e **plan.Expr) { *e = h.extract(*e, nil) }

// extract joins e's subqueries to the host and returns e reading their columns.
func (h *host) extract(e *plan.Expr, g guard) *plan.Expr {
	if e.Op == plan.SubqueryOp {
		return h.valueOf(e, g)
	}
	if !hasSubquery(e) {
		return e
	}
	args := make([]*plan.Expr, len(e.Args))
	for i, arg := range e.Args {
		isBranch := e.Op == plan.Case && i%2 == 1
		if isBranch {
			args[i] = h.extract(arg, g.and(args[i-1]))
		} else {
			args[i] = h.extract(arg, g)
		}
		guards := !isBranch && e.Op != plan.Call && slices.ContainsFunc(e.Args[i+1:], hasSubquery)
		if guards && args[i].Volatile() && !args[i].ReadsAny(h.hidden) {
			// It decides about a subquery as well as about e, and must do both with one value.
			args[i] = h.columns.Ref(h.defineInOrder(g.protect(args[i])))
		}
		switch {
		case isBranch:
			g = g.and(notTrue(args[i-1]))
		case e.Op == plan.Or:
			g = g.and(notTrue(args[i]))
		case e.Op == plan.And:
			g = g.and(coalesce(args[i], plan.Boolean(true)))
		case e.Op == plan.Coalesce:
			g = g.and(plan.Predicate(plan.IsNull, args[i]))
		}
	}
	return withArgs(e, args)
}

// defineInOrder adds a column to the host's rows.
func (h *host) defineInOrder(e *plan.Expr) plan.ColumnID {
	id := h.columns.Add("condition", e.Type)
	*h.input = definedInOrder(*h.input, []plan.Definition{{Column: id, Expr: e}}, h.order)
	return id
}

func notTrue(c *plan.Expr) *plan.Expr {
	return plan.Predicate(plan.Not, coalesce(c, plan.Boolean(false)))
}

// instance returns a join, as yet without a kind or left side, to a copy of the
// subquery's tree. Expressions are shared, so one subquery may be joined many times.
func (h *host) instance(sub *plan.Subquery, g guard) (j *plan.Join, value plan.ColumnID) {
	if !h.unnested[sub] {
		h.unnested[sub] = true
		sub.Root = h.tree.apply(sub.Root)
	}
	root, renaming := h.clone(sub.Root)
	j = &plan.Join{Right: root, Lateral: true}
	if sub.Test != nil {
		// A subquery in the test is joined before the rows that it is compared with.
		hidden := h.hidden
		h.hidden = hidden.Union(plan.Output(sub.Root))
		j.Test = h.extract(sub.Test, g).MapColumns(renaming.Of)
		h.hidden = hidden
	}
	value = renaming.Of(sub.Column)
	if sub.Kind == plan.ScalarSubquery && !plan.Output(root).Has(value) {
		value = h.define(&j.Right, h.columns.Name(value), h.columns.Ref(value))
	}
	return j, value
}

// runsPerRow reports whether a subquery must not share its result among rows that agree.
func (h *host) runsPerRow(sub *plan.Subquery, j *plan.Join) bool {
	return isVolatile(j.Right) && (sub.PerRow || readsAny(j.Right, plan.Output(*h.input)))
}

func (h *host) attach(j *plan.Join, perRow bool) {
	j.Left = *h.input
	if perRow {
		h.runPerRow(j, h.order)
	}
	*h.input = h.decorrelate(j)
}

// valueOf joins a subquery and returns its value.
func (h *host) valueOf(e *plan.Expr, g guard) *plan.Expr {
	if known := h.joined[e.Subquery]; known != nil {
		return known
	}
	j, value := h.instance(e.Subquery, g)
	switch {
	case e.Subquery.Kind != plan.ScalarSubquery:
		value = h.columns.Add("mark", column.Bool.Type())
		j.Kind, j.Mark = plan.MarkJoin, value
	case !hasOneRow(j.Right):
		j.Kind = plan.SingleJoin
	}
	perRow := h.runsPerRow(e.Subquery, j)
	if len(g) == 0 && !perRow && hasEffects(j.Right) && !hasOneRow(*h.input) {
		// It runs once if there is a row, and else not at all.
		g = guard{plan.Boolean(true)}
	}
	guardByCorrelation(j.Right, plan.Output(*h.input))
	guarded := h.applyGuard(j, g)
	h.attach(j, perRow)
	result := widen(h.columns.Ref(value), e.Type)
	if !guarded {
		if h.joined == nil {
			h.joined = map[*plan.Subquery]*plan.Expr{}
		}
		h.joined[e.Subquery] = result
	}
	return result
}

// joinCondition applies [NOT] EXISTS or [NOT] IN as a join, and reports whether c is one.
func (h *host) joinCondition(c *plan.Expr) bool {
	kind := plan.SemiJoin
	if c.Op == plan.Not {
		kind, c = plan.AntiJoin, c.Args[0]
	}
	if c.Op != plan.SubqueryOp || c.Subquery.Kind == plan.ScalarSubquery {
		return false
	}
	j, _ := h.instance(c.Subquery, nil)
	perRow := h.runsPerRow(c.Subquery, j)
	if kind == plan.AntiJoin && j.Test != nil &&
		!props.NeverNull(j.Test, props.Of(*h.input).NotNull.Union(props.Of(j.Right).NotNull)) {
		mark := h.columns.Add("mark", column.Bool.Type())
		j.Kind, j.Mark = plan.MarkJoin, mark
		h.attach(j, perRow)
		*h.input = filter(*h.input, []*plan.Expr{negate(h.columns.Ref(mark))})
		return true
	}
	j.Kind = kind
	if j.Test != nil {
		j.Conditions, j.Test = conjuncts(j.Test), nil
	}
	h.attach(j, perRow)
	return true
}
