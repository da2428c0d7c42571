package eval

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

func literal(t column.Type, s string) *plan.Expr {
	v, err := format.ParseValue(t, s)
	if err != nil {
		panic(err)
	}
	return plan.Constant(t, v)
}

func operator(name string, a, b *plan.Expr) *plan.Expr {
	f, err := function.ResolveScalar(name, []column.Type{a.Type, b.Type})
	if err != nil {
		panic(err)
	}
	return plan.Apply(f, a, b)
}

func construct(op plan.Op, t column.Type, args ...*plan.Expr) *plan.Expr {
	return &plan.Expr{Op: op, Type: t, Args: args}
}

// sample has n rows: column 2 counts from 0, 3 is the same with every third null,
// and 4 is coded by a dictionary whose first entry, "", no row uses.
func sample(n int) *column.Batch {
	in := column.NewBatch(inputTypes)
	in.Rows = n
	in.Columns[3].Dict = column.VectorOf(text, column.TextValue(""), column.TextValue("ab"), column.TextValue("cd"))
	for i := range int64(n) {
		in.Columns[1].Words, in.Columns[2].Words = append(in.Columns[1].Words, i), append(in.Columns[2].Words, i)
		in.Columns[3].Words = append(in.Columns[3].Words, 1+i%2)
	}
	for i := 0; i < n; i += 3 {
		in.Columns[2].SetNull(i)
	}
	return in
}

func compile(exprs ...*plan.Expr) *Program {
	definitions := make([]plan.Definition, len(exprs))
	for i, e := range exprs {
		definitions[i] = plan.Definition{Column: plan.ColumnID(10 + i), Expr: e}
	}
	return Compile(inputIDs, definitions)
}

func run(t *testing.T, p *Program, in *column.Batch) []*column.Vector {
	t.Helper()
	results, err := p.Run(in)
	require.NoError(t, err)
	return results
}

func texts(v *column.Vector) []string {
	all := make([]string, v.Len())
	for i := range all {
		all[i] = format.ValueText(v.Type, v.Value(i))
	}
	return all
}

// counting returns a copy of f that adds the rows it computes to *rows.
func counting(f function.Scalar, rows *int) *function.Scalar {
	kernel := f.Kernel
	f.Kernel = func(args []*column.Vector, out *column.Vector) error {
		*rows += out.Len()
		return kernel(args, out)
	}
	return &f
}

func TestErrorsAreRaisedOnlyForRowsThatNeedThem(t *testing.T) {
	quotient := plan.Apply(divide, literal(integer, "6"), ref(2))
	positive := plan.Apply(less, literal(integer, "0"), ref(2))
	guarded := construct(plan.Case, integer, positive, quotient, literal(integer, "-1"))
	require.Equal(t, []string{"-1", "6", "3"}, texts(run(t, compile(guarded), sample(3))[0]))
	_, err := compile(guarded, quotient).Run(sample(3))
	require.ErrorIs(t, err, errDomain)
	_, err = CompileFilter(inputIDs, []*plan.Expr{plan.Apply(less, quotient, ref(2))}).Select(sample(3))
	require.ErrorIs(t, err, errDomain)
	require.Equal(t, []string{"a", "c", "a"}, texts(run(t, compile(plan.Apply(initial, ref(4))), sample(3))[0]))
}

func TestEqualPartsAreComputedOnceUnlessVolatile(t *testing.T) {
	for volatile, want := range map[bool]int{false: 4, true: 8} {
		rows := 0
		f := counting(*divide, &rows)
		f.Volatile = volatile
		half := func() *plan.Expr { return plan.Apply(f, ref(2), literal(integer, "2")) }
		first := &plan.Expr{Op: plan.Ref, Type: integer, Column: 10}
		results := run(t, compile(half(), half(), construct(plan.Coalesce, integer, ref(3), first)), sample(4))
		require.Equal(t, []string{"0", "1", "2", "1"}, texts(results[2]))
		require.Equal(t, want, rows)
	}
}

func TestDictionaryIsComputedOnce(t *testing.T) {
	rows, in := 0, sample(100)
	in.Columns[3].Dict.SetText(0, "unused")
	p := compile(plan.Apply(counting(*initial, &rows), ref(4)))
	dict := run(t, p, in)[0].Dict
	require.NotNil(t, dict)
	require.Same(t, dict, run(t, p, in)[0].Dict)
	require.Equal(t, 3, rows)
}

func TestCaseKeepsEachNumericScale(t *testing.T) {
	below := func(n string) *plan.Expr { return plan.Apply(less, ref(2), literal(integer, n)) }
	null, huge := plan.Constant(numeric, column.Null), "1234567890123456789012.5"
	mixed := construct(plan.Case, numeric, below("1"), literal(numeric, "1.50"), below("2"), literal(numeric, "0"),
		below("3"), null, literal(numeric, huge))
	uniform := construct(plan.Case, numeric, below("1"), null, literal(numeric, "1.50"))
	results := run(t, compile(mixed, uniform), sample(4))
	require.Equal(t, []string{"1.50", "0", "NULL", huge}, texts(results[0]))
	require.Equal(t, []string{"NULL", "1.50", "1.50", "1.50"}, texts(results[1]))
	require.False(t, results[1].Spans)
}

func TestInComparesAsEqualsDoes(t *testing.T) {
	money := column.Type{Kind: column.Numeric, Length: 9, Scale: 2}
	float := column.Float8.Type()
	char := column.Char.Type()
	for _, c := range []struct {
		operand, item *plan.Expr
		want          bool
	}{
		{literal(money, "1.5"), literal(numeric, "1.500"), true},
		{literal(money, "1.5"), literal(numeric, "1.501"), false},
		{literal(money, "1.5"), literal(numeric, "1e30"), false},
		{literal(numeric, "1.5"), literal(money, "1.5"), true},
		{literal(column.Int2.Type(), "7"), literal(integer, "7"), true},
		{literal(float, "-0"), literal(float, "0"), true},
		{literal(float, "NaN"), literal(float, "NaN"), true},
		{literal(char, "a  "), literal(char, "a"), true},
		{literal(text, "a  "), literal(text, "a"), false},
		{literal(column.Interval.Type(), "1 month"), literal(column.Interval.Type(), "30 days"), true},
	} {
		got, err := Constant(plan.Predicate(plan.In, c.operand, c.item))
		require.NoError(t, err)
		require.Equal(t, column.BoolValue(c.want), got, "%v in %v", c.operand.Value, c.item.Value)
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	small, sum := operator("<", ref(2), literal(integer, "900")), operator("+", ref(2), ref(3))
	either := plan.Predicate(plan.Or, small, operator(">", sum, literal(integer, "2000")))
	listed := plan.Predicate(plan.In, ref(4), literal(text, "ab"), literal(text, "x"))
	p := compile(either, listed,
		operator("/", ref(2), ref(3)),
		construct(plan.Case, integer, small, ref(3), ref(2)),
		construct(plan.Case, numeric, listed, literal(numeric, "1.5"), literal(numeric, "0")),
		construct(plan.Case, text, small, literal(text, "low"), literal(text, "high")),
		construct(plan.Coalesce, integer, ref(3), operator("*", ref(2), ref(2))))
	filter, in := CompileFilter(inputIDs, []*plan.Expr{listed, small, either}), sample(column.BatchRows)
	run(t, p, in)
	require.Zero(t, testing.AllocsPerRun(5, func() {
		_, err := p.Run(in)
		if _, filterErr := filter.Select(in); err != nil || filterErr != nil {
			t.Fatal(err, filterErr)
		}
	}))
}

func TestNoRows(t *testing.T) {
	require.Zero(t, run(t, compile(plan.Apply(divide, ref(2), ref(3))), &column.Batch{})[0].Len())
}
