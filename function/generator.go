package function

import "github.com/tutti-sql/tutti/column"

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

func (g *Generator) giving(columns ...column.Field) {
	g.Columns = columns
	if len(columns) > 1 {
		g.Result = column.RecordOf(columns...)
	}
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
	return &lister{list: list, lists: column.NewUntypedBatch(columns).Columns}
}

func (l *lister) Expand(args []*column.Vector, counts []int64) error {
	l.starts = append(l.starts[:0], 0)
	return l.list(args, l.lists, func(row int) {
		l.starts = append(l.starts, int64(l.lists[0].Len()))
		counts[row] = l.starts[row+1] - l.starts[row]
	})
}

func (l *lister) Read(rows []int32, places []int64, out []*column.Vector) error {
	l.picks = column.Resize(l.picks, len(rows))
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
