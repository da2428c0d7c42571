package stage

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// ReadValues pushes the rows of a Values stage.
func ReadValues(env *flow.Env, spec *physical.Values, push func(*column.Batch) error) error {
	rows, out := env.NewBatch(spec.Columns), flow.NewPicker(spec.Columns, env.Stage.Output)
	var cell column.Vector
	for window := range slices.Chunk(spec.Rows, env.BatchRows) {
		rows.Clear()
		rows.Rows = len(window)
		for _, row := range window {
			for i, e := range row {
				value, err := constant(e)
				if err != nil {
					return err
				}
				cell.Fill(e.Type, value, 1)
				rows.Columns[i].Append(&cell)
			}
		}
		if err := push(out.Pick(rows)); err != nil {
			return err
		}
	}
	return nil
}

func constant(e *plan.Expr) (column.Value, error) {
	if e.Op == plan.Const {
		return e.Value, nil
	}
	return eval.Constant(e)
}

// Series is the rows of a Generate stage that has no input, in even pieces.
type Series struct {
	spec  *physical.Generate
	args  []*column.Vector
	total int64
	// Pieces is at least 1.
	Pieces int
}

// OpenSeries prepares a series for that many players.
func OpenSeries(spec *physical.Generate, players int) (s *Series, err error) {
	const pieceRows, maxPieces = 1 << 16, 1 << 16
	s = &Series{spec: spec, Pieces: 1}
	argBytes := 0
	for _, e := range spec.Args {
		value, err := constant(e)
		if err != nil {
			return nil, err
		}
		s.args, argBytes = append(s.args, column.VectorOf(e.Type, value)), argBytes+len(value.Bytes)
	}
	if s.total, err = spec.Func.Count(s.args); players > 1 && s.total > 0 {
		// Each piece expands the arguments anew, so long ones allow only few pieces.
		s.Pieces = int(min(max(s.total/int64(max(pieceRows, argBytes)), int64(players)), maxPieces))
	}
	return s, err
}

// Read pushes one piece.
func (s *Series) Read(env *flow.Env, piece int, push func(*column.Batch) error) error {
	share := s.total/int64(s.Pieces) + 1
	from := min(int64(piece)*share, s.total)
	x, out := newExpansion(env, s.spec), flow.NewPicker(s.spec.Columns, env.Stage.Output)
	x.push = func(results *column.Batch) error { return push(out.Pick(results)) }
	if err := x.Expand(s.args, make([]int64, 1)); err != nil {
		return err
	}
	if err := x.add(0, from, from+min(share, s.total-from)); err != nil {
		return err
	}
	return x.flush()
}

// expansion reads a function's results in full batches.
type expansion struct {
	function.Expander
	push    func(results *column.Batch) error
	types   []column.Type
	results *column.Batch
	// rows and places say which results the next batch has.
	rows   []int32
	places []int64
	limit  int
}

func newExpansion(env *flow.Env, spec *physical.Generate) *expansion {
	return &expansion{
		Expander: spec.Func.NewExpander(), types: env.Columns.Types(spec.Columns), results: env.NewBatch(spec.Columns), limit: env.BatchRows,
	}
}

// add reads some of the results of a row of arguments.
func (x *expansion) add(row int32, from, to int64) error {
	for from < to {
		at := len(x.rows)
		n := int(min(to-from, int64(x.limit-at)))
		x.rows, x.places = slices.Grow(x.rows, n)[:at+n], slices.Grow(x.places, n)[:at+n]
		rows, places := x.rows[at:], x.places[at:at+n]
		for k := range places {
			rows[k], places[k] = row, from+int64(k)
		}
		if from += int64(n); at+n == x.limit {
			if err := x.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *expansion) flush() error {
	if len(x.rows) == 0 {
		return nil
	}
	x.results.Rows = len(x.rows)
	for i, v := range x.results.Columns {
		v.Reset(x.types[i], len(x.rows))
	}
	err := x.Read(x.rows, x.places, x.results.Columns)
	if err == nil {
		err = x.push(x.results)
	}
	x.rows, x.places = x.rows[:0], x.places[:0]
	return err
}

// NewLateralGenerator returns a Generate stage that has an input.
func NewLateralGenerator(env *flow.Env, spec *physical.Generate, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	definitions := make([]plan.Definition, len(spec.Args))
	for i, e := range spec.Args {
		definitions[i].Expr = e
	}
	l := &lateral{
		Consumer: next, args: eval.Compile(input, definitions), expansion: newExpansion(env, spec),
		flat: make([]column.Vector, len(spec.Args)), window: column.NewBatch(make([]column.Type, len(spec.Args))),
		repeated: env.NewSelector(input, input), out: flow.NewPicker(slices.Concat(input, spec.Columns), env.Stage.Output),
	}
	l.expansion.push = l.pair
	return l
}

type lateral struct {
	flow.Consumer
	args      *eval.Program
	flat      []column.Vector
	values    column.Batch
	window    *column.Batch
	counts    []int64
	expansion *expansion

	input    *column.Batch
	first    int32 // the row of input at which the window starts
	repeated *flow.Selector
	all      column.Batch
	out      *flow.Picker
}

func (l *lateral) Push(b *column.Batch) error {
	args, err := l.args.Run(b)
	l.input, l.values.Columns = b, l.values.Columns[:0]
	for i, arg := range args {
		l.values.Columns = append(l.values.Columns, arg.Flat(&l.flat[i]))
	}
	for from, to := 0, 0; from < b.Rows && err == nil; from = to {
		to = l.windowEnd(from)
		err = l.expand(from, to)
	}
	return err
}

// windowEnd bounds the bytes that are expanded at once, since many rows may share one long value.
func (l *lateral) windowEnd(row int) int {
	const windowBytes = 256 << 10
	for size := 0; row < l.input.Rows && size < windowBytes; row++ {
		for _, v := range l.values.Columns {
			if v.Spans {
				size += column.SpanLength(v.Words[row])
			}
		}
	}
	return row
}

func (l *lateral) expand(from, to int) error {
	l.window.View(&l.values, from, to)
	l.first, l.counts = int32(from), slices.Grow(l.counts[:0], to-from)[:to-from]
	if err := l.expansion.Expand(l.window.Columns, l.counts); err != nil {
		return err
	}
	for row, count := range l.counts {
		if err := l.expansion.add(int32(row), 0, count); err != nil {
			return err
		}
	}
	return l.expansion.flush()
}

// pair pushes results beside the input rows that they come from.
func (l *lateral) pair(results *column.Batch) error {
	rows := l.expansion.rows
	for k := range rows {
		rows[k] += l.first
	}
	l.all.Rows = results.Rows
	l.all.Columns = append(append(l.all.Columns[:0], l.repeated.Gather(l.input, rows).Columns...), results.Columns...)
	return l.Consumer.Push(l.out.Pick(&l.all))
}
