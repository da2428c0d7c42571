package function_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
)

var kindsByName = map[string]column.Kind{
	"unknown": column.Unknown, "bool": column.Bool, "int2": column.Int2, "int4": column.Int4, "int8": column.Int8,
	"float4": column.Float4, "float8": column.Float8, "numeric": column.Numeric,
	"text": column.Text, "varchar": column.Varchar, "char": column.Char, "interval": column.Interval,
}

func typeNamed(name string) column.Type {
	numeric := column.Numeric.Type()
	if _, err := fmt.Sscanf(name, "numeric(%d,%d)", &numeric.Length, &numeric.Scale); err == nil {
		return numeric
	}
	return kindsByName[name].Type()
}

func vectorFrom(t require.TestingT, typ column.Type, texts ...string) *column.Vector {
	values := make([]column.Value, len(texts))
	for i, text := range texts {
		values[i] = column.Null
		if text != "NULL" {
			var err error
			values[i], err = format.ParseValue(typ, text)
			require.NoError(t, err)
		}
	}
	return column.VectorOf(typ, values...)
}

func textsOf(v *column.Vector) []string {
	texts := make([]string, v.Len())
	for i := range texts {
		texts[i] = "NULL"
		if !v.IsNull(i) {
			texts[i] = format.ValueText(v.Type, v.Value(i))
		}
	}
	return texts
}

func runKernel(f *function.Scalar, result column.Type, args ...*column.Vector) (*column.Vector, error) {
	kernel, out := f.Kernel, new(column.Vector)
	if f.NewKernel != nil {
		kernel = f.NewKernel()
	}
	out.Reset(result, args[0].Len())
	return out, kernel(args, out)
}

func castVector(t *testing.T, v *column.Vector, to column.Type) (*column.Vector, error) {
	cast, ok := function.FindCast(v.Type, to, function.Explicit)
	require.True(t, ok)
	return runKernel(cast, to, v)
}

// callNamed resolves and runs a function, or a cast that is written ::type.
func callNamed(t *testing.T, name string, args ...*column.Vector) (*column.Vector, error) {
	if target, ok := strings.CutPrefix(name, "::"); ok {
		return castVector(t, args[0], typeNamed(target))
	}
	var types []column.Type
	for _, arg := range args {
		types = append(types, arg.Type)
	}
	f, err := function.ResolveScalar(name, types)
	require.NoError(t, err)
	for i, arg := range args {
		if !function.Passes(arg.Type, f.Parameter(i)) {
			args[i], err = castVector(t, arg, f.Parameter(i))
			require.NoError(t, err)
		}
	}
	out, err := runKernel(f, f.Result, args...)
	assert.False(t, err != nil && f.NeverFails, "%s failed", f.Signature())
	return out, err
}

func TestNumberKernels(t *testing.T) {
	const rows = 11 // enough for both a vector loop and its tail
	forms := map[string]func(v *column.Vector){
		"flat":     func(*column.Vector) {},
		"constant": func(v *column.Vector) { v.Const = true },
		"spans": func(v *column.Vector) {
			if v.Type.Kind == column.Numeric {
				v.SpanNumerics()
			}
		},
	}
	cases, err := os.ReadFile("testdata/numbers.txt")
	require.NoError(t, err)
	for _, line := range strings.Split(strings.TrimSpace(string(cases)), "\n")[1:] {
		call, want, _ := strings.Cut(line, " => ")
		fields := strings.Fields(call)
		for form, shape := range forms {
			var args []*column.Vector
			for _, field := range fields[1:] {
				typ, text, _ := strings.Cut(field, ":")
				args = append(args, vectorFrom(t, typeNamed(typ), slices.Repeat([]string{text}, rows)...))
				shape(args[len(args)-1])
			}
			out, err := callNamed(t, fields[0], args...)
			if err != nil {
				assert.Equal(t, want, fmt.Sprint(sqlerr.From(err).Code, " ", err), "%s (%s)", call, form)
				continue
			}
			assert.Equal(t, want, fmt.Sprint(out.Type.Bare(), ": ", strings.Join(slices.Compact(textsOf(out)), ", ")),
				"%s (%s)", call, form)
		}
	}
}

func TestNumericsStayWordsUntilOneDoesNotFit(t *testing.T) {
	money := typeNamed("numeric(18,2)")
	for _, c := range []struct {
		operator string
		a, b     []string
		want     []string
		spans    bool
	}{
		{"*", []string{"1.5", "-2"}, []string{"2", "0.25"}, []string{"3.0000", "-0.5000"}, false},
		{"*", []string{"1.5", "1e15"}, []string{"2", "1e3"}, []string{"3.0000", "1000000000000000000.0000"}, true},
		{"/", []string{"10", "7"}, []string{"4", "2"}, []string{"2.5000000000000000", "3.5000000000000000"}, false},
		{"/", []string{"10", "1"}, []string{"4", "2"}, []string{"2.5000000000000000", "0.50000000000000000000"}, true},
	} {
		out, err := callNamed(t, c.operator, vectorFrom(t, money, c.a...), vectorFrom(t, money, c.b...))
		require.NoError(t, err)
		assert.Equal(t, c.want, textsOf(out))
		assert.Equal(t, c.spans, out.Spans, c.want)
	}
}

func TestGreatestSkipsNulls(t *testing.T) {
	out, err := callNamed(t, "greatest",
		vectorFrom(t, typeNamed("numeric(5,2)"), "NULL", "1", "NULL", "3"),
		vectorFrom(t, typeNamed("numeric"), "NULL", "NULL", "2", "2.999"))
	require.NoError(t, err)
	assert.Equal(t, []string{"NULL", "1.00", "2", "3.00"}, textsOf(out))
}

func TestEqualityWithAConstantString(t *testing.T) {
	texts := []string{"", "a", "ab", "abcdefg", "abcdefgh", "abcdefghi", "abcdefghj", "b", "a"}
	for _, text := range texts {
		var constant column.Vector
		constant.Fill(column.Text.Type(), column.TextValue(text), len(texts))
		out, err := callNamed(t, "=", &constant, vectorFrom(t, column.Text.Type(), texts...))
		require.NoError(t, err)
		for i, other := range texts {
			assert.Equal(t, text == other, out.Words[i] == 1, "%q = %q", text, other)
		}
	}
}
