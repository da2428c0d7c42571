package eval

import (
	"encoding/binary"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// form is all that tells one term from another, apart from the arguments.
type form struct {
	op       plan.Op
	typ      column.Type
	position int // of a Ref in the input, or -1
	value    column.Value
	function *function.Scalar
}

// term is an expression without repetition: equal terms are the same object.
type term struct {
	form
	args []*term
	id   uint32
	// guarded says that the term may fail or is volatile, so it must be computed
	// for exactly the rows that the query computes it for.
	guarded  bool
	volatile bool
	// costly says that some part works on spans.
	costly bool
	// source, if set, is the one column that the term reads, through calls that a table may
	// stand in for. laborious says that they take longer than a look-up, and seesNulls that a null
	// may have another result than null.
	source               *term
	laborious, seesNulls bool
	// filled holds a Const's rows, as many as anyone has asked for.
	filled *column.Vector
}

// view makes v n rows of a Const.
func (t *term) view(v *column.Vector, n int) *column.Vector {
	if t.filled == nil || t.filled.Len() < n {
		size := n
		if t.filled != nil {
			size = max(n, min(2*t.filled.Len(), column.BatchRows))
		}
		t.filled = new(column.Vector) // views of the old rows may be in use
		t.filled.Fill(t.typ, t.value, size)
	}
	v.View(t.filled, 0, n)
	return v
}

type termKey struct {
	form
	args string
}

// terms makes the terms of one Program or Filter.
type terms struct {
	positions map[plan.ColumnID]int
	defined   map[plan.ColumnID]*term
	byExpr    map[*plan.Expr]*term
	byKey     map[termKey]*term
	count     uint32
}

func newTerms(input []plan.ColumnID) *terms {
	ts := &terms{
		positions: make(map[plan.ColumnID]int, len(input)),
		defined:   map[plan.ColumnID]*term{},
		byExpr:    map[*plan.Expr]*term{},
		byKey:     map[termKey]*term{},
	}
	for i, id := range input {
		ts.positions[id] = i
	}
	return ts
}

func (ts *terms) of(e *plan.Expr) *term {
	if e.Op == plan.Ref {
		return ts.reference(e)
	}
	if t := ts.byExpr[e]; t != nil {
		return t
	}
	args := make([]*term, len(e.Args))
	for i, arg := range e.Args {
		args[i] = ts.of(arg)
	}
	if e.Op == plan.Call && len(args) > 0 {
		args[0] = ts.firstArgument(e, args)
	}
	t := ts.intern(form{op: e.Op, typ: e.Type, value: e.Value, function: e.Func}, args...)
	if !t.volatile {
		ts.byExpr[e] = t
	}
	return t
}

// firstArgument spares a call's first argument the digits that the call would round away.
func (ts *terms) firstArgument(call *plan.Expr, args []*term) *term {
	first := args[0]
	// A term that a column is defined by is computed in full anyway.
	if call.Args[0].Op != plan.Call || first.typ.Kind != column.Numeric || first.volatile {
		return first
	}
	var others []column.Value
	for _, arg := range args[1:] {
		others = append(others, arg.value)
		if arg.op != plan.Const {
			return first
		}
	}
	rounding, ok := call.Func.Rounds(call.Type, others...)
	if !ok {
		return first
	}
	f := first.form
	f.function = f.function.ToBeRounded(rounding)
	return ts.intern(f, first.args...)
}

func (ts *terms) reference(e *plan.Expr) *term {
	if t := ts.defined[e.Column]; t != nil {
		return t
	}
	position, ok := ts.positions[e.Column]
	if !ok {
		position = -1
	}
	return ts.intern(form{op: plan.Ref, typ: e.Type, position: position})
}

func (ts *terms) constant(t column.Type, v column.Value) *term {
	return ts.intern(form{op: plan.Const, typ: t, value: v})
}

// equality returns the term a = b.
func (ts *terms) equality(a, b *term) (*term, error) {
	equal, err := function.ResolveScalar("=", []column.Type{a.typ, b.typ})
	if err != nil {
		return nil, err
	}
	return ts.intern(form{op: plan.Call, typ: equal.Result, function: equal}, a, b), nil
}

// intern returns the one term of this form and arguments. Each call of a volatile
// function is a term of its own.
func (ts *terms) intern(f form, args ...*term) *term {
	ids := make([]byte, 0, 4*len(args))
	for _, arg := range args {
		ids = binary.LittleEndian.AppendUint32(ids, arg.id)
	}
	key := termKey{f, string(ids)}
	if t := ts.byKey[key]; t != nil {
		return t
	}
	ts.count++
	t := &term{form: f, args: args, id: ts.count, costly: !f.typ.InWords()}
	if f.op == plan.Call {
		t.volatile = f.function.Volatile
		t.guarded = t.volatile || !f.function.NeverFails
	}
	if !t.volatile {
		ts.byKey[key] = t
	}
	for _, arg := range args {
		t.guarded, t.volatile, t.costly = t.guarded || arg.guarded, t.volatile || arg.volatile, t.costly || arg.costly
	}
	if f.op == plan.Try {
		t.guarded = false
		return t
	}
	t.noteChain()
	return t
}
