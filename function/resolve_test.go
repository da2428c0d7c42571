package function_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
)

func typesNamed(names string) []column.Type {
	var types []column.Type
	for name := range strings.FieldsSeq(names) {
		types = append(types, typeNamed(name))
	}
	return types
}

func TestResolveScalar(t *testing.T) {
	for call, want := range map[string]string{
		"+ int2 int8":             "+(bigint, bigint)",
		"+ int4 unknown":          "+(integer, integer)",
		"* numeric(5,2) int4":     "*(numeric, numeric)",
		"* float4 numeric":        "*(real, double precision)",
		"= unknown unknown":       "=(text, text)",
		"= varchar unknown":       "=(text, text)",
		"^ int4 int4":             "^(double precision, double precision)",
		"round unknown":           "round(double precision)",
		"round int4 int2":         "round(numeric, integer)",
		"least int2 unknown int8": "least(bigint...)",
		"round float8 int4":       "function round(double precision, integer) does not exist",
		"gcd int2 int2":           "function gcd(smallint, smallint) is not unique",
		"= int4 text":             "operator does not exist: integer = text",
		"- bool":                  "operator does not exist: - boolean",
		"% unknown unknown":       "operator is not unique: unknown % unknown",
	} {
		name, args, _ := strings.Cut(call, " ")
		if f, err := function.ResolveScalar(name, typesNamed(args)); err != nil {
			assert.EqualError(t, err, want)
		} else {
			assert.Equal(t, want, f.Signature())
		}
	}
}

func TestCommonType(t *testing.T) {
	for types, want := range map[string]string{
		"unknown unknown":           "text",
		"int2 unknown int8":         "bigint",
		"numeric float4 int8":       "real",
		"numeric(5,2) numeric(5,2)": "numeric(5,2)",
		"numeric(5,2) numeric(6,2)": "numeric",
		"numeric(5,2) unknown":      "numeric",
		"int4 text":                 "UNION types integer and text cannot be matched",
	} {
		if common, err := function.CommonType("UNION", typesNamed(types)); err != nil {
			assert.EqualError(t, err, want)
		} else {
			assert.Equal(t, want, common.String(), types)
		}
	}
}

func TestFindCast(t *testing.T) {
	_, ok := function.FindCast(typeNamed("int8"), typeNamed("int4"), function.Implicit)
	assert.False(t, ok)
	_, ok = function.FindCast(typeNamed("int8"), typeNamed("int4"), function.Assignment)
	assert.True(t, ok)
	for target, neverFails := range map[string]bool{"numeric": true, "numeric(5,2)": false} {
		cast, ok := function.FindCast(typeNamed("int4"), typeNamed(target), function.Implicit)
		require.True(t, ok)
		assert.Equal(t, neverFails, cast.NeverFails, target)
	}
}

func TestEveryOverloadIsCompleteAndReachable(t *testing.T) {
	for _, f := range function.Scalars() {
		assert.NotEqual(t, f.Kernel == nil, f.NewKernel == nil, f.Signature())
		if !f.IsCast() && !slices.Contains(f.Args, function.Any) {
			assert.NotEmpty(t, f.Doc, f.Signature())
			found, err := function.ResolveScalar(f.Name, f.Args)
			assert.NoError(t, err)
			assert.True(t, f == found, f.Signature())
		}
	}
	for _, a := range function.Aggregates() {
		found, err := function.ResolveAggregate(a.Name, a.Args)
		assert.NoError(t, err)
		assert.True(t, a == found, a.Signature())
	}
}
