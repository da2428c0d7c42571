package plan

import "slices"

// The optimizer may compute most expressions for any rows, in any order and any number of times.
// This file has the exceptions: expressions that can fail, that are volatile or that have side effects.

// Serial is a Project whose definitions have side effects, as nextval does. They are computed
// once for each row, whether or not anything reads them, and row after row in Order.
type Serial struct {
	Input       Node
	Definitions []Definition
	Order       []SortKey
}

// Fence gives its input's rows. An expression above it that can fail sees no row that the
// input rejects. If the input has side effects, no condition from above passes it at all.
type Fence struct{ Input Node }

// Inputs implements Node.
func (n *Serial) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Fence) Inputs() []*Node { return []*Node{&n.Input} }

// Attempt returns an expression that cannot fail. It has e's value, or else the constant's.
func Attempt(e, otherwise *Expr) *Expr {
	return &Expr{Op: Try, Type: e.Type, Args: []*Expr{e, otherwise}}
}

// CanFail reports whether some row could make e raise an error.
func (e *Expr) CanFail() bool {
	if e.Op == Try {
		return false
	}
	return e.Op == SubqueryOp || e.Op == Call && e.CallCanFail() || slices.ContainsFunc(e.Args, (*Expr).CanFail)
}

// Volatile reports whether computing e twice may give two values.
func (e *Expr) Volatile() bool {
	return e.Contains(func(part *Expr) bool {
		return part.Op == Call && part.Func.Volatile || part.Op == SubqueryOp && part.Subquery.has((*Expr).Volatile)
	})
}

// HasEffects reports whether it can show for which rows, and in which order, e is computed.
func (e *Expr) HasEffects() bool {
	return e.Contains(func(part *Expr) bool {
		return part.Op == Call && part.Func.InOrder || part.Op == SubqueryOp && part.Subquery.has((*Expr).HasEffects)
	})
}

func (s *Subquery) has(test func(*Expr) bool) bool {
	return s.Test != nil && test(s.Test) || HasExpr(s.Root, test)
}

// HasExpr reports whether the test holds for some expression of a tree. It does not enter CTEs.
func HasExpr(root Node, test func(*Expr) bool) bool {
	return HasNode(root, func(node Node) (found bool) {
		VisitExprs(node, func(e **Expr) { found = found || test(*e) })
		return found
	})
}

// HasNode reports whether the test holds for some node of a tree. It enters neither CTEs nor subqueries.
func HasNode(root Node, test func(Node) bool) bool {
	return test(root) || slices.ContainsFunc(root.Inputs(), func(input *Node) bool { return HasNode(*input, test) })
}

// IsAssertion reports whether a condition is a constraint's, which is true or raises an error.
func (e *Expr) IsAssertion() bool {
	return e.Contains(func(part *Expr) bool { return part.Op == Call && part.Func.AlwaysFails })
}
