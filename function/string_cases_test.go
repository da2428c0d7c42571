package function

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// recordedCall is a line of a file in testdata/calls, whose answers are PostgreSQL 18's:
//
//	left text "abc" int4 "2" => text "ab"
//	::date unknown "x" => 22007 "invalid input syntax for type date: \"x\""
//
// A name that starts with :: is an explicit cast. A generator's rows are shown as an array.
type recordedCall struct {
	line, name, want string
	types            []column.Type
	values           []column.Value
}

var (
	recordedArgument = regexp.MustCompile(` (\S+) (NULL|"(?:[^"\\]|\\.)*")`)
	recordedType     = regexp.MustCompile(`^(\w+)(?:\((\d+)(?:,(-?\d+))?\))?(\[\])?$`)
	recordedKinds    = map[string]column.Kind{
		"unknown": column.Unknown, "bool": column.Bool, "int2": column.Int2, "int4": column.Int4, "int8": column.Int8,
		"float4": column.Float4, "float8": column.Float8, "numeric": column.Numeric, "text": column.Text,
		"varchar": column.Varchar,
		"bpchar":  column.Char, "date": column.Date, "timestamp": column.Timestamp, "interval": column.Interval,
	}
)

func parseRecordedType(name string) column.Type {
	m := recordedType.FindStringSubmatch(name)
	length, err := strconv.Atoi(m[2])
	scale, _ := strconv.Atoi(m[3])
	if err == nil && (m[1] == "timestamp" || m[1] == "interval") {
		length++
	}
	t := column.Type{Kind: recordedKinds[m[1]], Length: int32(length), Scale: int16(scale)}
	if m[4] != "" {
		return column.ArrayOf(t)
	}
	return t
}

func parseRecordedCall(t *testing.T, line string) recordedCall {
	call, want, _ := strings.Cut(line, " => ")
	c := recordedCall{line: call, name: strings.Fields(call)[0], want: want}
	for _, m := range recordedArgument.FindAllStringSubmatch(call, -1) {
		typ, value := parseRecordedType(m[1]), column.Null
		if text, err := strconv.Unquote(m[2]); err == nil {
			value, err = format.ParseValue(typ, text)
			require.NoError(t, err, line)
		}
		c.types, c.values = append(c.types, typ), append(c.values, value)
	}
	return c
}

// applyToRows calls a function as the evaluator does, on arguments that are null in all rows or in none.
func applyToRows(f *Scalar, result column.Type, args []*column.Vector, rows int) (*column.Vector, error) {
	out := new(column.Vector)
	for i, arg := range args {
		if param := f.Parameter(i); !Passes(arg.Type, param) {
			cast, _ := FindCast(arg.Type, param, Implicit)
			var err error
			if args[i], err = applyToRows(cast, param, []*column.Vector{arg}, rows); err != nil {
				return nil, err
			}
		}
		if arg.IsNull(0) && !f.SeesNulls {
			out.Fill(result, column.Null, rows)
			return out, nil
		}
	}
	kernel := f.Kernel
	if f.NewKernel != nil {
		kernel = f.NewKernel()
	}
	out.Reset(result, rows)
	return out, kernel(args, out)
}

// runRecorded runs calls of one name and types as the rows of a batch.
func runRecorded(calls []recordedCall) (*column.Vector, error) {
	first := calls[0]
	if IsGenerator(first.name) {
		return generateRecorded(first)
	}
	args := make([]*column.Vector, len(first.types))
	for i, typ := range first.types {
		args[i] = column.NewVector(typ)
		for _, c := range calls {
			args[i].Append(column.VectorOf(typ, c.values[i]))
		}
		args[i].Const = len(calls) == 1
	}
	if target, ok := strings.CutPrefix(first.name, "::"); ok {
		cast, found := FindCast(first.types[0], parseRecordedType(target), Explicit)
		if !found && first.types[0] == parseRecordedType(target) {
			return args[0], nil
		}
		return applyToRows(cast, parseRecordedType(target), args, len(calls))
	}
	f, err := ResolveScalar(first.name, first.types)
	if err != nil {
		return nil, err
	}
	return applyToRows(f, f.Result, args, len(calls))
}

func generateRecorded(c recordedCall) (*column.Vector, error) {
	g, err := ResolveGenerator(c.name, c.types)
	if err != nil {
		return nil, err
	}
	var args []*column.Vector
	for i, value := range c.values {
		args = append(args, column.VectorOf(c.types[i], value))
	}
	expander, count := g.NewExpander(), []int64{0}
	if err := expander.Expand(args, count); err != nil {
		return nil, err
	}
	all, part := column.NewVector(g.Result), new(column.Vector)
	for from := int64(0); from < count[0] && err == nil; from += 2 {
		n := min(2, count[0]-from)
		part.Reset(g.Result, int(n))
		err = expander.Read([]int32{0, 0}[:n], []int64{from, from + 1}[:n], []*column.Vector{part})
		all.Append(part)
	}
	return column.VectorOf(arrayOf(g.Result), column.ArrayValue(all)), err
}

func showRecorded(v *column.Vector, row int, err error) string {
	if err != nil {
		return fmt.Sprintf("%s %q", sqlerr.From(err).Code, err)
	}
	var name string
	for n, kind := range recordedKinds {
		if kind == v.Type.Element().Kind {
			name = n
		}
	}
	if v.Type.IsArray() {
		name += "[]"
	}
	if v.IsNull(row) {
		return name + " NULL"
	}
	return fmt.Sprintf("%s %q", name, format.ValueText(v.Type, v.Value(row)))
}

// Each call runs alone, with constant arguments, and then in a batch with its like.
func TestRecordedCalls(t *testing.T) {
	files, err := filepath.Glob("testdata/calls/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			batches := map[string][]recordedCall{}
			for line := range strings.Lines(string(text)) {
				c := parseRecordedCall(t, strings.TrimSpace(line))
				out, err := runRecorded([]recordedCall{c})
				if got := showRecorded(out, 0, err); got != c.want {
					t.Errorf("%s: got %s, want %s", c.line, got, c.want)
				} else if err == nil && !IsGenerator(c.name) && !strings.Contains(c.line, " NULL") {
					key := fmt.Sprint(c.name, c.types)
					batches[key] = append(batches[key], c)
				}
			}
			for _, calls := range batches {
				out, err := runRecorded(calls)
				for i, c := range calls {
					assert.Equal(t, c.want, showRecorded(out, i, err), "in a batch: %s", c.line)
				}
			}
		})
	}
}
