package plan

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
)

// Op is the form of an expression.
type Op uint8

// All that SQL can write comes down to these.
const (
	Const       Op = iota // Value
	Ref                   // Column, which may be an enclosing query's
	Param                 // Input; none is left once the plan is folded
	Call                  // Func(Args...): operators and casts too
	And                   // two or more Args
	Or                    // two or more Args
	Not                   // one of Args
	IsNull                // one of Args
	NotDistinct           // two Args that "=" takes as they are
	In                    // Args[0] IN (Args[1:]...), all constants that "=" takes with it as they are
	Case                  // when, then, ..., else; only the branch taken is computed
	Coalesce              // computed from the left, as far as needed
	Try                   // Args[0], or the constant Args[1] for any batch of rows in which that fails
	SubqueryOp            // Subquery; none is left once the plan is unnested
)

// Expr is a typed scalar expression. It never changes once built, so it may be shared.
// The branches of Case and Coalesce have the expression's kind, and also its
// modifiers if it has any.
type Expr struct {
	Op       Op
	Type     column.Type
	Column   ColumnID         `json:",omitzero"`
	Input    Input            `json:",omitzero"`
	Value    column.Value     `json:",omitzero"`
	Func     *function.Scalar `json:",omitzero"`
	Args     []*Expr          `json:",omitzero"`
	Subquery *Subquery        `json:"-"`
}

// SubqueryKind says what an expression asks of a subquery.
type SubqueryKind uint8

// x op ALL (q) is written NOT (NOT (x op c) for ANY row of q).
const (
	ScalarSubquery SubqueryKind = iota // Column of the only row, or null
	ExistsSubquery                     // whether there is a row
	AnySubquery                        // the OR of Test over all rows, in three-valued logic
)

// Subquery is a query inside an expression. It may read enclosing queries' columns.
type Subquery struct {
	Kind   SubqueryKind
	Root   Node
	Column ColumnID
	Test   *Expr
	// PerRow says that it runs anew for each row even if it reads none of its columns.
	PerRow bool
}

// Comparison returns which comparison e is, or 0.
func (e *Expr) Comparison() function.Comparison {
	if e.Op != Call {
		return 0
	}
	return e.Func.Comparison
}

// Contains reports whether test holds for e or a part of it. It does not enter subqueries.
func (e *Expr) Contains(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Contains(test) })
}

// Reads returns the columns that the expressions read, outside subqueries.
func Reads(exprs ...*Expr) ColumnSet {
	var s ColumnSet
	for _, e := range exprs {
		s.AddReads(e)
	}
	return s
}

// HasSubquery reports whether e has a subquery in it.
func (e *Expr) HasSubquery() bool {
	return e.Contains(func(part *Expr) bool { return part.Op == SubqueryOp })
}

// Equal reports whether two expressions are written the same.
func (e *Expr) Equal(o *Expr) bool {
	return e == o || e.Op == o.Op && e.Type == o.Type && e.Column == o.Column && e.Input == o.Input &&
		e.Value == o.Value &&
		e.Func == o.Func && e.Subquery == o.Subquery && slices.EqualFunc(e.Args, o.Args, (*Expr).Equal)
}

// Rewrite applies f to each part of e from the leaves up, and copies only what
// changes. It does not enter subqueries.
func (e *Expr) Rewrite(f func(*Expr) *Expr) *Expr {
	result := e
	for i, arg := range e.Args {
		if changed := arg.Rewrite(f); changed != arg {
			if result == e {
				clone := *e
				clone.Args = slices.Clone(e.Args)
				result = &clone
			}
			result.Args[i] = changed
		}
	}
	return f(result)
}

// Conjuncts splits e at its ANDs.
func Conjuncts(e *Expr) []*Expr {
	if e.Op != And {
		return []*Expr{e}
	}
	var all []*Expr
	for _, arg := range e.Args {
		all = append(all, Conjuncts(arg)...)
	}
	return all
}

// ReadsOnly reports whether every column that e reads, outside subqueries, is in the set.
func (e *Expr) ReadsOnly(columns ColumnSet) bool {
	return !e.Contains(func(part *Expr) bool { return part.Op == Ref && !columns.Has(part.Column) })
}

// ReadsAny reports whether e reads a column of the set, outside subqueries.
func (e *Expr) ReadsAny(columns ColumnSet) bool {
	return e.Contains(func(part *Expr) bool { return part.Op == Ref && columns.Has(part.Column) })
}

// Substitute replaces the columns that e reads, outside subqueries, by expressions.
func (e *Expr) Substitute(values map[ColumnID]*Expr) *Expr {
	return e.Rewrite(func(part *Expr) *Expr {
		if part.Op == Ref && values[part.Column] != nil {
			return values[part.Column]
		}
		return part
	})
}

// MapColumns returns e reading f(c) wherever it reads c, outside subqueries. The
// two columns must have the same type.
func (e *Expr) MapColumns(f func(ColumnID) ColumnID) *Expr {
	return e.Rewrite(func(part *Expr) *Expr {
		if part.Op == Ref {
			if id := f(part.Column); id != part.Column {
				return &Expr{Op: Ref, Type: part.Type, Column: id}
			}
		}
		return part
	})
}

// AgainstConstant takes apart a comparison of a column with a constant.
func (e *Expr) AgainstConstant() (ref, constant *Expr, op function.Comparison) {
	if op = e.Comparison(); op == 0 {
		return nil, nil, 0
	}
	ref, constant = e.Args[0], e.Args[1]
	if ref.Op == Const {
		ref, constant, op = constant, ref, op.Commuted()
	}
	if ref.Op != Ref || constant.Op != Const || constant.Value.Null {
		return nil, nil, 0
	}
	return ref, constant, op
}
