package function

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
)

// Generator is one overload of a set-returning function.
type Generator struct {
	Name string
	Args []column.Type
	// Result is the type of its one column, or else the record of its Columns.
	Result column.Type
	// Columns is set if the function names its columns.
	Columns []column.Field
	// NewExpander returns the function's state for one goroutine.
	NewExpander func() Expander
	// Narrowed, if set, returns the function that gives only some of the Columns, at least one.
	Narrowed func(kept []int) *Generator
	Doc      string

	origin *origin[Generator]
}

// Outputs returns the columns. One that the function does not name has no name.
func (g *Generator) Outputs() []column.Field {
	if g.Columns == nil {
		return []column.Field{{Type: g.Result}}
	}
	return g.Columns
}

// Count returns how many rows the function gives for one row of arguments.
func (g *Generator) Count(args []*column.Vector) (int64, error) {
	var count [1]int64
	err := g.NewExpander().Expand(args, count[:])
	return count[0], err
}

// Expander computes a set-returning function for a batch of rows of arguments. It
// counts first, so that a result of any length can be read in batches, or in parallel.
type Expander interface {
	// Expand sets the number of results of each row. The arguments are flat or
	// constant, may have nulls, and stay valid until the next Expand.
	Expand(args []*column.Vector, counts []int64) error
	// Read sets row k of each column to result places[k], counted from 0, of row rows[k].
	// Rows never fall, and the places of one row follow each other.
	// The caller has reset the columns to their types and to len(rows), which is at least 1.
	Read(rows []int32, places []int64, out []*column.Vector) error
}

// setReturning declares a set-returning function.
func (t *table) setReturning(name string, args []column.Type, result column.Type, state func() Expander, doc string) *Generator {
	return t.generators.add(name, &Generator{Name: name, Args: args, Result: result, NewExpander: state, Doc: doc})
}

func (g *Generator) giving(columns ...column.Field) {
	if g.Columns = columns; len(columns) > 1 {
		g.Result = column.RecordOf(columns...)
	}
}

func anyNull(args []*column.Vector, row int) bool {
	for _, arg := range args {
		if arg.IsNull(row) {
			return true
		}
	}
	return false
}

// lister is the Expander of a function whose results take room in proportion to its arguments.
type lister struct {
	// list resets the lists, and then pushes each row's results onto them and calls end.
	list   func(args, lists []*column.Vector, end func(row int)) error
	lists  []*column.Vector
	starts []int64
	picks  []int32
}

func newLister(columns int, list func(args, lists []*column.Vector, end func(row int)) error) *lister {
	return &lister{list: list, lists: column.NewBatch(make([]column.Type, columns)).Columns}
}

func (l *lister) Expand(args []*column.Vector, counts []int64) error {
	l.starts = append(l.starts[:0], 0)
	return l.list(args, l.lists, func(row int) {
		l.starts = append(l.starts, int64(l.lists[0].Len()))
		counts[row] = l.starts[row+1] - l.starts[row]
	})
}

func (l *lister) Read(rows []int32, places []int64, out []*column.Vector) error {
	l.picks = slices.Grow(l.picks[:0], len(rows))[:len(rows)]
	for k, row := range rows {
		l.picks[k] = int32(l.starts[row] + places[k])
	}
	for i, list := range l.lists {
		out[i].Gather(list, l.picks)
	}
	return nil
}

// Once is the generator that gives its argument, for a scalar function in FROM.
func Once(t column.Type) *Generator {
	g := &Generator{Name: "once", Args: takes(t), Result: t, NewExpander: func() Expander { return new(once) }}
	return g.madeFrom(nil, Recipe{Step: onceStep, Type: t})
}

type once struct{ values *column.Vector }

func (o *once) Expand(args []*column.Vector, counts []int64) error {
	o.values = args[0]
	for i := range counts {
		counts[i] = 1
	}
	return nil
}

func (o *once) Read(rows []int32, _ []int64, out []*column.Vector) error {
	out[0].Gather(o.values, rows)
	return nil
}

// Zip returns the generator that runs the parts side by side, as ROWS FROM does, and
// pads the shorter with nulls. It has all their arguments and all their columns, and
// with ordinality one more, which numbers the results.
func Zip(parts []*Generator, ordinality bool) *Generator {
	if len(parts) == 1 && !ordinality {
		return parts[0]
	}
	return zip(parts, ordinality, 0)
}

// Padded returns the generator that gives a row of nulls where g gives none, as a left join does.
func Padded(g *Generator) *Generator {
	padded := zip([]*Generator{g}, false, 1)
	padded.Name += " or nulls"
	return padded
}

func zip(parts []*Generator, ordinality bool, atLeast int64) *Generator {
	g := &Generator{NewExpander: func() Expander {
		z := &zipper{parts: make([]zipped, len(parts)), ordinality: ordinality, atLeast: atLeast}
		for i, part := range parts {
			z.parts[i] = zipped{Expander: part.NewExpander(), arity: len(part.Args), columns: column.NewBatch(make([]column.Type, len(part.Outputs()))).Columns}
		}
		return z
	}}
	var names []string
	var columns []column.Field
	for _, part := range parts {
		names, g.Args, columns = append(names, part.Name), append(g.Args, part.Args...), append(columns, part.Outputs()...)
	}
	if ordinality {
		names, columns = append(names, "ordinality"), append(columns, column.Field{Name: "ordinality", Type: tInt8})
	}
	g.Name = strings.Join(names, " & ")
	g.giving(columns...)
	return g
}

type zipper struct {
	parts      []zipped
	ordinality bool
	atLeast    int64

	rows, picks []int32
	places      []int64
}

type zipped struct {
	Expander
	arity   int
	counts  []int64
	columns []*column.Vector
}

func (z *zipper) Expand(args []*column.Vector, counts []int64) error {
	for i := range counts {
		counts[i] = z.atLeast
	}
	for p := range z.parts {
		part := &z.parts[p]
		part.counts = append(part.counts[:0], counts...)
		if err := part.Expand(args[:part.arity], part.counts); err != nil {
			return err
		}
		for i, count := range part.counts {
			counts[i] = max(counts[i], count)
		}
		args = args[part.arity:]
	}
	return nil
}

func (z *zipper) Read(rows []int32, places []int64, out []*column.Vector) error {
	for p := range z.parts {
		part := &z.parts[p]
		if err := z.readPart(part, rows, places, out[:len(part.columns)]); err != nil {
			return err
		}
		out = out[len(part.columns):]
	}
	if z.ordinality {
		for k, place := range places {
			out[0].Words[k] = place + 1
		}
	}
	return nil
}

func (z *zipper) readPart(part *zipped, rows []int32, places []int64, out []*column.Vector) error {
	z.rows, z.places, z.picks = z.rows[:0], z.places[:0], z.picks[:0]
	for k, row := range rows {
		if z.picks = append(z.picks, -1); places[k] < part.counts[row] {
			z.picks[k], z.rows, z.places = int32(len(z.rows)), append(z.rows, row), append(z.places, places[k])
		}
	}
	if len(z.rows) == len(rows) {
		return part.Read(rows, places, out)
	}
	for i, v := range part.columns {
		v.Reset(out[i].Type, len(z.rows))
	}
	if len(z.rows) > 0 {
		if err := part.Read(z.rows, z.places, part.columns); err != nil {
			return err
		}
	}
	for i, v := range part.columns {
		out[i].GatherOrNull(v, z.picks)
	}
	return nil
}
