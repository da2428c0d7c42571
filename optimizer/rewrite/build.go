package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// filter returns input under the conditions, if there are any.
func filter(input plan.Node, conditions []*plan.Expr) plan.Node {
	if len(conditions) == 0 {
		return input
	}
	return &plan.Filter{Input: input, Conditions: conditions}
}

// project returns input with the definitions, if there are any.
func project(input plan.Node, definitions []plan.Definition) plan.Node {
	if len(definitions) == 0 {
		return input
	}
	return &plan.Project{Input: input, Definitions: definitions}
}

// unit returns one row of no columns.
func unit() plan.Node { return &plan.Values{Rows: [][]*plan.Expr{nil}} }

// emptyLike returns no rows of a node's columns.
func emptyLike(node plan.Node) plan.Node { return &plan.Values{Columns: plan.Output(node).List()} }

// fresh returns a new column like id.
func (r *rewriter) fresh(id plan.ColumnID) plan.ColumnID {
	return r.columns.Add(r.columns.Name(id), r.columns.Type(id))
}

// define adds a column for e to the node at input.
func (r *rewriter) define(input *plan.Node, name string, e *plan.Expr) plan.ColumnID {
	id := r.columns.Add(name, e.Type)
	*input = project(*input, []plan.Definition{{Column: id, Expr: e}})
	return id
}

// withNulls adds columns that are always null.
func (r *rewriter) withNulls(input plan.Node, ids plan.ColumnSet) plan.Node {
	var definitions []plan.Definition
	for id := range ids.All() {
		definitions = append(definitions, plan.Definition{Column: id, Expr: null(r.columns.Type(id))})
	}
	return project(input, definitions)
}

// aliases defines each of ids as the source at the same position.
func (r *rewriter) aliases(input plan.Node, ids, sources []plan.ColumnID) plan.Node {
	definitions := make([]plan.Definition, len(ids))
	for i, id := range ids {
		definitions[i] = plan.Definition{Column: id, Expr: widen(r.columns.Ref(sources[i]), r.columns.Type(id))}
	}
	return project(input, definitions)
}

func null(t column.Type) *plan.Expr { return plan.Constant(t, column.Null) }

// onlyIf returns e where the condition is true, and elsewhere null without computing e.
func onlyIf(condition, e *plan.Expr) *plan.Expr {
	return &plan.Expr{Op: plan.Case, Type: e.Type, Args: []*plan.Expr{condition, e, null(e.Type)}}
}

func coalesce(args ...*plan.Expr) *plan.Expr {
	return &plan.Expr{Op: plan.Coalesce, Type: args[0].Type, Args: args}
}

// agree returns the condition that two columns of one type are not distinct: as an equality,
// if a is notNull and that is as good.
func (r *rewriter) agree(a, b plan.ColumnID, notNull bool) *plan.Expr {
	x, y := r.columns.Ref(a), r.columns.Ref(b)
	if notNull && x.Type.IsOrdinal() {
		return plan.Compare(function.Equal, x, y)
	}
	return plan.Predicate(plan.NotDistinct, x, y)
}

// asCTE returns a reader, under a tree's own column ids, of a new CTE that has a copy of the tree.
func (r *rewriter) asCTE(name string, root plan.Node) *plan.CTERef {
	copied, renaming := r.clone(root)
	ref := &plan.CTERef{CTE: &plan.CTE{Name: name, Root: copied}, Columns: plan.Output(root).List()}
	for i, id := range ref.Columns {
		ref.CTE.Columns, ref.Positions = append(ref.CTE.Columns, renaming.Of(id)), append(ref.Positions, i)
	}
	return ref
}

// widen gives e a type of the same kind that may lack its modifiers.
func widen(e *plan.Expr, t column.Type) *plan.Expr {
	switch {
	case e.Type == t:
		return e
	case e.Op == plan.Const:
		return plan.Constant(t, e.Value)
	}
	return &plan.Expr{Op: plan.Coalesce, Type: t, Args: []*plan.Expr{e, null(t)}}
}

func isTrue(e *plan.Expr) bool { return e.Op == plan.Const && !e.Value.Null && e.Value.Word != 0 }

func isNull(e *plan.Expr) bool { return e.Op == plan.Const && e.Value.Null }

// neverTrue reports whether a condition is the constant false or null.
func neverTrue(e *plan.Expr) bool { return e.Op == plan.Const && !isTrue(e) }

func isConstant(e *plan.Expr) bool { return e.Op == plan.Const }

// isHarmless reports whether e may be computed for any rows, any number of times.
func isHarmless(e *plan.Expr) bool { return !e.CanFail() && !e.Volatile() }

func every[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// partition splits items into those that pass the test and the rest, in order.
func partition[T any](items []T, test func(T) bool) (passed, rest []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			rest = append(rest, item)
		}
	}
	return passed, rest
}

// distinct returns the columns without repeats, in order.
func distinct(ids []plan.ColumnID) []plan.ColumnID {
	var seen plan.ColumnSet
	first, _ := partition(ids, func(id plan.ColumnID) bool {
		repeated := seen.Has(id)
		seen.Add(id)
		return !repeated
	})
	return first
}

// maxCompared bounds the searches for equal expressions, which would be quadratic.
const maxCompared = 128

// appendNew adds a condition to a conjunction or disjunction that does not have it yet.
func appendNew(conditions []*plan.Expr, c *plan.Expr) []*plan.Expr {
	if slices.ContainsFunc(conditions[:min(len(conditions), maxCompared)], c.Equal) && !c.Volatile() {
		return conditions
	}
	return append(conditions, c)
}

func withArgs(e *plan.Expr, args []*plan.Expr) *plan.Expr {
	if slices.Equal(e.Args, args) {
		return e
	}
	clone := *e
	clone.Args = args
	return &clone
}

func definitionsOf(ids []plan.ColumnID, values []*plan.Expr) []plan.Definition {
	definitions := make([]plan.Definition, len(ids))
	for i, id := range ids {
		definitions[i] = plan.Definition{Column: id, Expr: values[i]}
	}
	return definitions
}
