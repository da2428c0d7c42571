package eval

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

const (
	// maxTableRows keeps a table in the nearer caches.
	maxTableRows = 1 << 16
	// rowsForEntry is how many rows must have gone without a table for each entry of a new one.
	rowsForEntry = 4
)

// table computes calls on one column of dates or integers once for each value of its
// range, and then looks the rows up.
type table struct {
	typ   column.Type
	slot  int
	calls branch
	// seesNulls says that a null may have another result than null.
	seesNulls bool
	// outside has the column at its position.
	outside []*column.Vector

	// low and high bound all words so far, and first is the one that the results begin with.
	low, high, first int64
	// failed says that the range is too wide, or that some value in it raises an error.
	failed bool
	served int
	memo   dictionaryMemo
	codes  column.Vector
}

// noteChain sets what a table needs to know of a term, from its arguments.
func (t *term) noteChain() {
	if t.op == plan.Ref && !t.typ.IsArray() && (t.typ.Kind == column.Date || t.typ.Kind.IsInteger()) &&
		t.position >= 0 {
		t.source = t
	}
	const manyArgs = 5
	call := t.op == plan.Call
	switch {
	case call && !t.function.SeesNulls && !t.volatile:
		f := t.function
		divides := f.Operation == function.Divide || f.Operation == function.Remainder
		t.laborious = divides || !f.IsCast() && !function.IsOperator(f.Name) && f != &negation ||
			t.typ.Kind.IsString() || t.typ.Kind == column.TimestampTZ
	case !call && len(t.args) > 0 && t.typ.InWords(): // CASE, AND and their like
		t.seesNulls, t.laborious = true, t.op == plan.Case && len(t.args) >= manyArgs
	default:
		return
	}
	var source *term
	for _, arg := range t.args {
		t.laborious = t.laborious || arg.laborious || call && arg.typ.Kind == column.Interval
		if arg.op == plan.Const {
			continue
		}
		// A number that no row has might ask for a huge value, as of repeat.
		kind := arg.typ.Kind
		sizes := !t.typ.InWords() && !t.function.IsCast() && kind != column.Date && !kind.HasClock() && !kind.IsString()
		if arg.source == nil || source != nil && arg.source != source || sizes {
			return
		}
		source, t.seesNulls = arg.source, t.seesNulls || arg.seesNulls
	}
	t.source = source
}

func (s *scope) newTable(t *term) *table {
	inner := newScope(s.terms, nil)
	inner.tabled = t
	return &table{
		typ: t.typ, seesNulls: t.seesNulls, slot: s.compile(t.source),
		calls:   branch{scope: inner, slot: inner.compile(t)},
		outside: make([]*column.Vector, t.source.position+1), low: math.MaxInt64, high: math.MinInt64,
	}
}

func (t *table) run(values []*column.Vector, n int) (*column.Vector, error) {
	arg := values[t.slot]
	if t.failed || arg.Dict != nil || t.seesNulls && arg.Nulls != nil || !t.covers(arg) {
		return t.compute(arg)
	}
	t.codes.Reset(arg.Type, n)
	codes, first := t.codes.Words, t.first
	for i, w := range arg.Words[:len(codes)] {
		codes[i] = w - first
	}
	t.codes.Nulls = arg.Nulls
	result := t.memo.translate(&t.codes)
	t.codes.Nulls = nil // which are not its own to reuse
	return result, nil
}

func (t *table) compute(arg *column.Vector) (*column.Vector, error) {
	t.outside[len(t.outside)-1] = arg
	return t.calls.all(t.outside, arg.Len())
}

// covers reports whether the results have all of arg's words, and makes them anew if that is due.
func (t *table) covers(arg *column.Vector) bool {
	low, high := simd.MinMax(arg.Words)
	if results := t.memo.results; results != nil && low >= t.first && uint64(high-t.first) < uint64(results.Len()) {
		return true
	}
	t.low, t.high, t.served = min(t.low, low), max(t.high, high), t.served+arg.Len()
	t.failed = uint64(t.high-t.low) >= maxTableRows
	size := int(t.high-t.low) + 1
	if t.failed || t.served < rowsForEntry*size {
		return false
	}
	results := column.NewVector(t.typ)
	for from := 0; from < size; from += column.BatchRows {
		t.codes.Reset(arg.Type, min(size-from, column.BatchRows))
		for i := range t.codes.Words {
			t.codes.Words[i] = t.low + int64(from+i)
		}
		part, err := t.compute(&t.codes)
		t.failed = err != nil
		if t.failed {
			return false
		}
		results.Append(part)
	}
	t.memo.results, t.first, t.served = results, t.low, 0
	return true
}
