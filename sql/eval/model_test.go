package eval

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// This file checks random expressions against a model that computes one row at a time.

var (
	boolean, integer, text = column.Bool.Type(), column.Int8.Type(), column.Text.Type()
	numeric                = column.Numeric.Type()

	inputTypes = []column.Type{boolean, integer, integer, text, text}
	inputIDs   = []plan.ColumnID{1, 2, 3, 4, 5}

	errDomain   = errors.New("outside the function's domain")
	errContract = errors.New("the kernel's contract was broken")
)

type rowFunction func(args []column.Value) (column.Value, error)

var (
	testFunctions []*function.Scalar
	rowFunctions  = map[*function.Scalar]rowFunction{}
)

// declare gives f a kernel that applies body to each row, and that checks what it is handed.
func declare(f function.Scalar, body rowFunction) *function.Scalar {
	f.Kernel = func(args []*column.Vector, out *column.Vector) error {
		spans := slices.ContainsFunc(args, func(v *column.Vector) bool { return v.Spans })
		for i := range out.Words {
			values := make([]column.Value, len(args))
			for j, arg := range args {
				if arg.Dict != nil || arg.Len() != out.Len() || spans && !f.SeesNulls && arg.IsNull(i) {
					panic(errContract)
				}
				if values[j] = arg.Value(i); values[j].Null && !f.SeesNulls {
					values[j] = column.WordValue(arg.Words[i])
				}
			}
			switch v, err := body(values); {
			case err != nil:
				return err
			case v.Null:
				out.SetNull(i)
			case v.Spans:
				out.SetText(i, v.Bytes)
			default:
				out.Words[i] = v.Word
			}
		}
		return nil
	}
	testFunctions, rowFunctions[&f] = append(testFunctions, &f), body
	return &f
}

var (
	divide = declare(function.Scalar{Args: []column.Type{integer, integer}, Result: integer},
		func(a []column.Value) (column.Value, error) {
			if a[1].Word == 0 {
				return column.Null, errDomain
			}
			return column.WordValue(a[0].Word / a[1].Word), nil
		})
	less = declare(function.Scalar{Args: []column.Type{integer, integer}, Result: boolean, NeverFails: true},
		func(a []column.Value) (column.Value, error) {
			return column.BoolValue(a[0].Word < a[1].Word), nil
		})
	initial = declare(function.Scalar{Args: []column.Type{text}, Result: text},
		func(a []column.Value) (column.Value, error) {
			if a[0].Bytes == "" {
				return column.Null, errDomain
			}
			return column.TextValue(a[0].Bytes[:1]), nil
		})
	_ = declare(function.Scalar{Args: []column.Type{text, text}, Result: integer, NeverFails: true},
		func(a []column.Value) (column.Value, error) {
			if i := strings.Index(a[0].Bytes, a[1].Bytes); i >= 0 {
				return column.WordValue(int64(i)), nil
			}
			return column.Null, nil
		})
	_ = declare(function.Scalar{Args: []column.Type{text, text}, Result: text, SeesNulls: true, NeverFails: true},
		func(a []column.Value) (column.Value, error) {
			return column.TextValue(a[0].Bytes + a[1].Bytes), nil
		})
)

func randomValue(r *rand.Rand, t column.Type) column.Value {
	switch t {
	case boolean:
		return column.WordValue(r.Int64N(2))
	case integer:
		return column.WordValue([]int64{-2, 0, 1, 2, 3, 5, 1 << 40}[r.IntN(7)])
	}
	return column.TextValue([]string{"", "a", "b", "ab", "ba", "abc"}[r.IntN(6)])
}

func randomConstant(r *rand.Rand, t column.Type) *plan.Expr {
	if r.IntN(6) == 0 {
		return plan.Constant(t, column.Null)
	}
	return plan.Constant(t, randomValue(r, t))
}

func ref(id plan.ColumnID) *plan.Expr {
	return &plan.Expr{Op: plan.Ref, Type: inputTypes[id-1], Column: id}
}

func randomExpr(r *rand.Rand, t column.Type, depth int) *plan.Expr {
	e, other := &plan.Expr{Type: t}, inputTypes[r.IntN(len(inputTypes))]
	add := func(op plan.Op, types ...column.Type) *plan.Expr {
		for _, t := range types {
			e.Op, e.Args = op, append(e.Args, randomExpr(r, t, r.IntN(depth)))
		}
		return e
	}
	for {
		switch choice, f := r.IntN(1+min(depth, 1)*10), testFunctions[r.IntN(len(testFunctions))]; {
		case choice == 0:
			if id := inputIDs[r.IntN(len(inputIDs))]; inputTypes[id-1] == t {
				return ref(id)
			} else if r.IntN(6) == 0 {
				return randomConstant(r, t)
			}
		case choice == 1:
			return add(plan.Case, append(slices.Repeat([]column.Type{boolean, t}, 1+r.IntN(3)), t)...)
		case choice == 2:
			return add(plan.Coalesce, t, t, t)
		case choice <= 6:
			if f.Result == t {
				e.Func = f
				return add(plan.Call, f.Args...)
			}
		case t != boolean:
		case choice == 7:
			return add([]plan.Op{plan.And, plan.Or}[r.IntN(2)], t, t, t)
		case choice == 8:
			return add([]plan.Op{plan.Not, plan.IsNull}[r.IntN(2)], t)
		case choice == 9:
			return add(plan.NotDistinct, other, other)
		default:
			add(plan.In, other)
			e.Args = append(e.Args, randomConstant(r, other), randomConstant(r, other))
			return e
		}
	}
}

// randomVector is flat, constant or coded by dict. Its null rows keep arbitrary words.
func randomVector(r *rand.Rand, dict *column.Vector, n int) *column.Vector {
	v, codes := new(column.Vector), make([]int32, n)
	for i := range codes {
		codes[i] = r.Int32N(int32(dict.Len()))
	}
	v.Gather(dict, codes)
	switch {
	case r.IntN(8) == 0:
		v.Fill(dict.Type, randomConstant(r, dict.Type).Value, n)
		return v
	case v.Spans && r.IntN(3) > 0:
		for i, code := range codes {
			v.Words[i] = int64(code)
		}
		v.Dict, v.Data = dict, nil
	}
	for range r.IntN(2) * r.IntN(n) {
		v.EnsureNulls()[r.IntN(n)] = true
	}
	return v
}

// model computes e for a row, from the left and no further than it must.
func model(e *plan.Expr, in *column.Batch, row int) (column.Value, error) {
	var args []column.Value
	for i := 0; i < len(e.Args); i++ {
		v, err := model(e.Args[i], in, row)
		switch {
		case err != nil,
			e.Op == plan.And && v == column.BoolValue(false),
			e.Op == plan.Or && v == column.BoolValue(true),
			e.Op == plan.Coalesce && !v.Null,
			e.Op == plan.Case && (i%2 == 1 || i == len(e.Args)-1):
			return v, err
		case e.Op == plan.Case && v != column.BoolValue(true):
			i++
		}
		args = append(args, v)
	}
	switch {
	case e.Op == plan.Const:
		return e.Value, nil
	case e.Op == plan.Ref:
		return in.Columns[e.Column-1].Value(row), nil
	case e.Op == plan.IsNull:
		return column.BoolValue(args[0].Null), nil
	case e.Op == plan.NotDistinct:
		return column.BoolValue(args[0] == args[1]), nil
	case e.Op == plan.In && !args[0].Null && slices.Contains(args[1:], args[0]):
		return column.BoolValue(true), nil
	case slices.Contains(args, column.Null) && (e.Op != plan.Call || !e.Func.SeesNulls):
		return column.Null, nil
	case e.Op == plan.Call:
		return rowFunctions[e.Func](args)
	case e.Op == plan.Not:
		return column.BoolValue(args[0].Word == 0), nil
	}
	return column.BoolValue(e.Op == plan.And), nil
}

// eachBatch runs check on several batches, which share their dictionaries.
func eachBatch(r *rand.Rand, check func(in *column.Batch)) {
	var dicts []*column.Vector
	for _, t := range inputTypes {
		values := make([]column.Value, 1+r.IntN(6))
		for i := range values {
			values[i] = randomValue(r, t)
		}
		dicts = append(dicts, column.VectorOf(t, values...))
	}
	for range 4 {
		in := &column.Batch{Rows: 1 + r.IntN(20)}
		for _, dict := range dicts {
			in.Columns = append(in.Columns, randomVector(r, dict, in.Rows))
		}
		check(in)
	}
}

func TestProgramMatchesModel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 5000 {
		definitions := make([]plan.Definition, 3)
		for i := range definitions {
			definitions[i] = plan.Definition{
				Column: plan.ColumnID(10 + i), Expr: randomExpr(r, inputTypes[r.IntN(len(inputTypes))], 4),
			}
		}
		program := Compile(inputIDs, definitions)
		eachBatch(r, func(in *column.Batch) {
			results, err := program.Run(in)
			for i, d := range definitions {
				for row := range in.Rows {
					want, modelErr := model(d.Expr, in, row)
					if modelErr != nil { // which the program may avoid, by deciding AND or OR from the right
						return
					}
					if err == nil && want != results[i].Value(row) {
						require.Equal(t, want, results[i].Value(row), "trial %d", trial)
					}
				}
			}
			require.NoError(t, err, "trial %d", trial)
		})
	}
}

func TestFilterMatchesModel(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for trial := range 5000 {
		conditions := make([]*plan.Expr, r.IntN(4))
		for i := range conditions {
			conditions[i] = randomExpr(r, boolean, 3)
		}
		filter := CompileFilter(inputIDs, conditions)
		eachBatch(r, func(in *column.Batch) {
			got, err := filter.Select(in)
			want := everyRow(nil, in.Rows)
			failed := false
			for _, condition := range conditions {
				want = slices.DeleteFunc(want, func(row int32) bool {
					v, err := model(condition, in, int(row))
					failed = failed || err != nil
					return v != column.BoolValue(true)
				})
			}
			if !failed {
				require.NoError(t, err, "trial %d", trial)
				require.True(t, slices.Equal(want, got), "trial %d", trial)
			}
		})
	}
}
