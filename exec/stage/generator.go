package stage

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/physical"
)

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
	s.total, err = spec.Func.Count(s.args)
	if players > 1 && s.total > 0 {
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
		Expander: spec.Func.NewExpander(), types: env.Columns.Types(spec.Columns), results: env.NewBatch(spec.Columns),
		limit: env.BatchRows,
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
		from += int64(n)
		if at+n == x.limit {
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
