// Package function is the one table of everything that an expression can call. It has operators,
// casts, and scalar, aggregate and set-returning functions, with their kernels. The binder, constant
// folding and the executor all read it.
package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

// Kernel computes a scalar function for a batch.
//
// The arguments are flat or constant, never dictionary-coded. An argument may be
// of a narrower kind with the same form: a smaller integer for a larger, real for
// double precision, varchar for text. The caller has reset out to the call's type
// and the batch's length, which is at least 1.
//
// Unless the function SeesNulls, its kernel ignores the arguments' Nulls, and the
// caller makes a row null if an argument is. Such a kernel may be handed the
// meaningless words of null rows only when no argument is in spans, and if it then
// fails, it is run again without those rows.
type Kernel func(args []*column.Vector, out *column.Vector) error

// Scalar is one overload of an operator, cast or scalar function.
type Scalar struct {
	// Name is the function's name or the operator's symbol. A cast has none.
	Name string
	Args []column.Type
	// Variadic lets the last argument repeat.
	Variadic bool
	Result   column.Type

	// SeesNulls says that the kernel deals with null arguments itself.
	SeesNulls bool
	// Volatile says that two calls with the same arguments may differ.
	Volatile bool
	// InOrder marks a volatile function that changes or reads state which later calls can see. It is
	// called for exactly the rows that PostgreSQL calls it for, one after another, in their order.
	InOrder bool
	// State, if set, names the only state that an InOrder function uses, such as one sequence.
	State string
	// AlwaysFails marks the function by which a constraint rejects a row. A condition that calls it drops no row.
	AlwaysFails bool
	// NeverFails says that no argument raises an error, so the optimizer may
	// compute the function for rows that the query would have left out.
	NeverFails bool
	// GivesNulls is set on the casts that turn some values into null.
	GivesNulls bool
	// OnlyOverflows is set on numeric +, - and *, whose one error is a result with
	// more digits than any numeric has. The operands' types often rule that out.
	OnlyOverflows bool
	// SafeWith is set if only one argument can cause an error.
	SafeWith *SafeArgument
	// Comparison is set on the six comparison operators.
	Comparison Comparison
	Operation  Operation

	Kernel Kernel
	// NewKernel stands in for Kernel when the kernel keeps state between batches,
	// such as a compiled pattern. Each result is used by one goroutine.
	NewKernel func() Kernel
	// NewStyledKernel is set, besides NewKernel, if the result can depend on a session's style: see In.
	NewStyledKernel func(*datetime.Style) Kernel
	// OnSession is the kernel of a function that uses its caller's session: see For.
	OnSession func(session *Session, args []*column.Vector, out *column.Vector) error
	// Style is set on the copies that In makes.
	Style *datetime.Style
	// Collation is set on the copies that Collated makes.
	Collation string

	// Doc is one sentence for the function list.
	Doc string

	withModifiers *Scalar // the cast to use in place of this one if the target has modifiers
	origin        *origin[Scalar]
}

// SafeArgument tells which values of the argument at a position rule errors out.
type SafeArgument struct {
	Position int
	Accepts  func(column.Value) bool
}

// IsCast reports whether s converts its one argument to the call's type.
func (s *Scalar) IsCast() bool { return s.Name == "" }

// Comparison names a comparison operator by the outcomes that make it true.
type Comparison uint8

// The comparisons.
const (
	Less Comparison = 1 << iota
	Equal
	Greater

	LessOrEqual    = Less | Equal
	GreaterOrEqual = Greater | Equal
	NotEqual       = Less | Greater
)

// Negated returns the comparison that is true where c is false.
func (c Comparison) Negated() Comparison { return c ^ (Less | Equal | Greater) }

// Commuted returns the comparison that means the same with its sides swapped.
func (c Comparison) Commuted() Comparison { return c&Equal | c&Less<<2 | c&Greater>>2 }

func (c Comparison) String() string { return [...]string{"", "<", "=", "<=", ">", "<>", ">="}[c] }

// Aggregate is one overload of an aggregate function. count(*) has no Args.
type Aggregate struct {
	Name   string
	Args   []column.Type
	Result column.Type
	// New returns an accumulator without groups. The types are the call's own,
	// with their modifiers.
	New     func(args []column.Type, result column.Type) Accumulator
	Summary Summary
	// Split, if set, lets the aggregate be computed in two steps.
	Split *Split
	// Order is set on the copies that OrderedBy makes.
	Order *Ordering
	Doc   string

	newStyled func(*datetime.Style) newAccumulator // stands in for New in a session's style
	origin    *origin[Aggregate]
}

// Split computes an aggregate from rows that lie in several partitions. Each of
// the parts is computed for some rows and then combined; Finish takes the combined
// parts as its arguments. It is nil if the only part is the result.
type Split struct {
	Parts  []Part
	Finish *Scalar
}

// Part is one summary of rows. Partial takes the aggregate's arguments, and
// Combine takes Partial's results and gives the same type.
type Part struct{ Partial, Combine *Aggregate }

// Accumulator holds one aggregate's state for groups that are numbered from 0.
// Its arguments are flat or constant, may have nulls, and are only lent.
type Accumulator interface {
	// Resize adds empty groups until there are n.
	Resize(n int)
	// Add adds row i to group groups[i].
	Add(groups []int32, args []*column.Vector) error
	// AddRuns adds adjacent rows to adjacent groups: the rows before ends[0] to group
	// first, those from there to ends[1] to the next, and so on. No run is empty.
	AddRuns(first int, ends []int32, args []*column.Vector) error
	// Results resets out to the values of groups from to to. It may share the
	// accumulator's memory.
	Results(from, to int, out *column.Vector) error
	// Clear drops all groups and keeps the memory.
	Clear()
	// Size returns about how many bytes the state takes.
	Size() int
}

// CastContext says where a cast is applied without being written.
type CastContext uint8

// Each context also allows the casts of those before it.
const (
	Implicit CastContext = iota
	Assignment
	Explicit
)

// kernel returns a kernel for one goroutine.
func (s *Scalar) kernel() Kernel {
	if s.NewKernel != nil {
		return s.NewKernel()
	}
	return s.Kernel
}
