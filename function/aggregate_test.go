package function_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/function"
)

func newState(
	t require.TestingT, name string, groups int, types ...column.Type,
) (*function.Aggregate, function.Accumulator) {
	a, err := function.ResolveAggregate(name, types)
	require.NoError(t, err)
	state := a.New(types, a.Result)
	state.Resize(groups)
	return a, state
}

func resultsOf(t require.TestingT, state function.Accumulator, from, to int) *column.Vector {
	out := new(column.Vector)
	require.NoError(t, state.Results(from, to, out))
	return out
}

// aggregateAll puts each row in a batch of its own, so that forms and scales vary.
func aggregateAll(t *testing.T, a *function.Aggregate, v *column.Vector) *column.Vector {
	state := a.New([]column.Type{v.Type}, a.Result)
	state.Resize(1)
	for i := range v.Len() {
		require.NoError(t, state.AddRuns(0, []int32{1}, []*column.Vector{column.VectorOf(v.Type, v.Value(i))}))
	}
	return resultsOf(t, state, 0, 1)
}

// aggregateInParts splits the rows over three partitions, of which one is empty.
func aggregateInParts(t *testing.T, split *function.Split, v *column.Vector) *column.Vector {
	var combined []*column.Vector
	for _, part := range split.Parts {
		partials := column.NewVector(part.Partial.Result)
		for _, rows := range [][2]int{{0, 0}, {0, v.Len() / 2}, {v.Len() / 2, v.Len()}} {
			var partition column.Vector
			partition.View(v, rows[0], rows[1])
			partials.Append(aggregateAll(t, part.Partial, &partition))
		}
		combined = append(combined, aggregateAll(t, part.Combine, partials))
	}
	if split.Finish == nil {
		return combined[0]
	}
	out, err := runKernel(split.Finish, split.Finish.Result, combined...)
	require.NoError(t, err)
	return out
}

func TestAggregates(t *testing.T) {
	for call, want := range map[string]string{
		"count text a NULL b":                "2",
		"count int4":                         "0",
		"sum int4 NULL":                      "NULL",
		"sum int4 2147483647 1 NULL":         "2147483648",
		"sum int8 9223372036854775807 1":     "9223372036854775808",
		"sum numeric 1.5 2.25 1e20":          "100000000000000000003.75",
		"sum numeric inf 1 -inf":             "NaN",
		"sum float4 16777216 1":              "1.6777216e+07",
		"sum interval 1day 2hours":           "1 day 02:00:00",
		"avg int4 1 2 NULL":                  "1.5000000000000000",
		"avg numeric(15,2) 10000 20000.01 5": "10001.6700000000000000",
		"avg numeric":                        "NULL",
		"avg float4 1 2":                     "1.5",
		"avg interval 1day 2days":            "1 day 12:00:00",
		"var_samp int4 1 2 4":                "2.3333333333333333",
		"var_samp int4 1":                    "NULL",
		"var_pop numeric 1.5 1.5":            "0",
		"stddev_samp numeric(7,2) 1 2 4":     "1.5275252316519467",
		"stddev_pop float8 2 4 NULL":         "1",
		"var_pop float8 1 inf":               "NaN",
		"min numeric(15,2) 3 NULL -1":        "-1.00",
		"max numeric 1.5 2.5 2.25 -1e30":     "2.5",
		"max float8 1 nan inf":               "NaN",
		"min varchar b NULL ab c":            "ab",
		"max interval 1mon 31days":           "31 days",
		"max int8 -9223372036854775808":      "-9223372036854775808",
		"any_value text NULL a b":            "a",
		"any_value int4 NULL 5 2":            "5",
		"bool_and bool t NULL f":             "f",
		"bool_or bool f NULL":                "f",
		"bit_and int2 -1 6 3":                "2",
		"bit_or int4 4 1":                    "5",
		"bit_xor int8 6 3":                   "5",
	} {
		fields := strings.Fields(call)
		v := vectorFrom(t, typeNamed(fields[1]), fields[2:]...)
		a, _ := newState(t, fields[0], 0, v.Type)
		assert.Equal(t, []string{want}, textsOf(aggregateAll(t, a, v)), call)
		assert.Equal(t, []string{want}, textsOf(aggregateInParts(t, a.Split, v)), call)
	}
}

func TestStringAgg(t *testing.T) {
	text := column.Text.Type()
	_, state := newState(t, "string_agg", 3, text, text)
	args := []*column.Vector{
		vectorFrom(t, text, "a", "", "NULL", "b", "c", "d"), vectorFrom(t, text, "-", "-", "-", "+", "NULL", ","),
	}
	require.NoError(t, state.Add([]int32{0, 1, 2, 0, 0, 1}, args))
	assert.Equal(t, []string{"a+bc", ",d", "NULL"}, textsOf(resultsOf(t, state, 0, 3)))
}

func TestMaxOfStringsKeepsOnlyTheLongest(t *testing.T) {
	_, state := newState(t, "max", 1, column.Text.Type())
	for n := range 1000 {
		require.NoError(t,
			state.Add([]int32{0}, []*column.Vector{vectorFrom(t, column.Text.Type(), strings.Repeat("x", n+1))}))
	}
	assert.Equal(t, []string{strings.Repeat("x", 1000)}, textsOf(resultsOf(t, state, 0, 1)))
	assert.Less(t, state.Size(), 4000)
}

// randomRuns returns numerics in a random form, and runs of them for the first groups.
func randomRuns(r *rand.Rand, maxGroups int) (v *column.Vector, groups, ends []int32) {
	longest := []int{1, 7, 200}[r.IntN(3)]
	for g := range 1 + r.IntN(maxGroups) {
		groups = append(groups, slices.Repeat([]int32{int32(g)}, 1+r.IntN(longest))...)
		ends = append(ends, int32(len(groups)))
	}
	v = new(column.Vector)
	v.Reset(column.Numeric.Type(), len(groups))
	v.SetScale(2 + int16(r.IntN(10)/9))
	shift, hasNulls := []int{0, 3, 10, 40, 40, 62}[r.IntN(6)], r.IntN(4) == 0
	for i := range v.Words {
		v.Words[i] = int64(r.Uint64()) >> shift
		if hasNulls {
			v.EnsureNulls()[i] = r.IntN(2) == 0
		}
	}
	if r.IntN(10) == 0 {
		v.SpanNumerics()
	}
	return v, groups, ends
}

func TestAccumulatorsAgreeWithRowByRow(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for name, combine := range map[string]func(a, b decimal.Decimal) decimal.Decimal{
		"sum":   decimal.Decimal.Add,
		"count": decimal.Decimal.Add,
		"min": func(a, b decimal.Decimal) decimal.Decimal {
			return slices.MinFunc([]decimal.Decimal{b, a}, decimal.Decimal.Cmp)
		},
		"max": func(a, b decimal.Decimal) decimal.Decimal {
			return slices.MaxFunc([]decimal.Decimal{b, a}, decimal.Decimal.Cmp)
		},
	} {
		_, state := newState(t, name, 0, column.Numeric.Type())
		for range 200 {
			size, want := []int{1, 4, 32, 50}[r.IntN(4)], map[int32]decimal.Decimal{}
			state.Clear()
			state.Resize(size)
			for range 1 + r.IntN(3) {
				v, groups, ends := randomRuns(r, size)
				if r.IntN(2) == 0 {
					require.NoError(t, state.AddRuns(0, ends, []*column.Vector{v}))
				} else {
					r.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
					require.NoError(t, state.Add(groups, []*column.Vector{v}))
				}
				for i, g := range groups {
					d := v.Numeric(i)
					if name == "count" {
						d = decimal.FromInt64(1)
					}
					if old, ok := want[g]; ok {
						d = combine(old, d)
					}
					if !v.IsNull(i) {
						want[g] = d
					}
				}
			}
			from := r.IntN(size)
			for i, got := range textsOf(resultsOf(t, state, from, size)) {
				if d, ok := want[int32(from+i)]; ok || name == "count" {
					require.Equal(t, d.String(), got, name)
				} else {
					require.Equal(t, "NULL", got, name)
				}
			}
		}
	}
}

func BenchmarkAccumulators(b *testing.B) {
	var v column.Vector
	v.Reset(typeNamed("numeric(15,2)"), column.BatchRows)
	for i := range v.Words {
		v.Words[i] = rand.Int64N(1e9)
	}
	args := []*column.Vector{&v}
	run := func(name, shape string, size int, add func(function.Accumulator) error) {
		b.Run(name+"/"+shape, func(b *testing.B) {
			_, state := newState(b, name, size, v.Type)
			for b.Loop() {
				if err := add(state); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	for _, name := range []string{"sum", "count", "min"} {
		for _, size := range []int{4, 1000} {
			groups := make([]int32, v.Len())
			for i := range groups {
				groups[i] = rand.Int32N(int32(size))
			}
			run(name, fmt.Sprint(size, " groups"), size, func(a function.Accumulator) error {
				return a.Add(groups, args)
			})
		}
		var ends []int32
		for end := int32(0); end < column.BatchRows; ends = append(ends, end) {
			end = min(end+1+rand.Int32N(7), column.BatchRows)
		}
		run(name, "short runs", len(ends), func(a function.Accumulator) error { return a.AddRuns(0, ends, args) })
		run(name, "one run", 1, func(a function.Accumulator) error { return a.AddRuns(0, ends[len(ends)-1:], args) })
	}
}
