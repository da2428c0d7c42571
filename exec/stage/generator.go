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
	spec     *physical.Generate
	sequence function.Sequence // nil if an argument is null
	// Pieces is at least 1.
	Pieces int
}

// OpenSeries prepares a series for that many players.
func OpenSeries(spec *physical.Generate, players int) (s *Series, err error) {
	const pieceRows, maxPieces = 1 << 16, 1 << 16
	args := make([]column.Value, len(spec.Args))
	for i, e := range spec.Args {
		if args[i], err = constant(e); err != nil {
			return nil, err
		}
	}
	s = &Series{spec: spec, Pieces: 1}
	if s.sequence, err = open(spec.Func, args); s.sequence != nil && players > 1 {
		s.Pieces = int(min(max(s.sequence.Len()/pieceRows, int64(players)), maxPieces))
	}
	return s, err
}

func open(f *function.Generator, args []column.Value) (function.Sequence, error) {
	if slices.Contains(args, column.Null) {
		return nil, nil
	}
	return f.Open(args)
}

// Read pushes one piece.
func (s *Series) Read(env *flow.Env, piece int, push func(*column.Batch) error) error {
	if s.sequence == nil {
		return nil
	}
	total := s.sequence.Len()
	share := total/int64(s.Pieces) + 1
	from := min(int64(piece)*share, total)
	columns := []plan.ColumnID{s.spec.Column}
	rows, out := env.NewBatch(columns), flow.NewPicker(columns, env.Stage.Output)
	for end := from + min(share, total-from); from < end; from += int64(rows.Rows) {
		rows.Rows = int(min(end-from, int64(env.BatchRows)))
		rows.Columns[0].Reset(rows.Columns[0].Type, rows.Rows)
		if err := s.sequence.Read(from, rows.Columns[0]); err != nil {
			return err
		}
		if err := push(out.Pick(rows)); err != nil {
			return err
		}
	}
	return nil
}

// NewLateralGenerator returns a Generate stage that has an input.
func NewLateralGenerator(env *flow.Env, spec *physical.Generate, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	definitions := make([]plan.Definition, len(spec.Args))
	for i, e := range spec.Args {
		definitions[i].Expr = e
	}
	return &lateral{
		Consumer: next, env: env, spec: spec, args: eval.Compile(input, definitions),
		values: make([]column.Value, len(spec.Args)), results: column.NewVector(env.Columns.Type(spec.Column)),
		repeated: env.NewSelector(input, input), out: flow.NewPicker(append(slices.Clip(input), spec.Column), env.Stage.Output),
	}
}

type lateral struct {
	flow.Consumer
	env    *flow.Env
	spec   *physical.Generate
	args   *eval.Program
	values []column.Value

	part     column.Vector
	results  *column.Vector
	rows     []int32 // the input row of each result
	repeated *flow.Selector
	all      column.Batch
	out      *flow.Picker
}

func (l *lateral) Push(b *column.Batch) error {
	args, err := l.args.Run(b)
	for row := 0; row < b.Rows && err == nil; row++ {
		for i, v := range args {
			l.values[i] = v.Value(row)
		}
		err = l.expand(b, row)
	}
	if err != nil {
		return err
	}
	return l.flush(b)
}

func (l *lateral) expand(b *column.Batch, row int) error {
	sequence, err := open(l.spec.Func, l.values)
	if sequence == nil || err != nil {
		return err
	}
	for from := int64(0); from < sequence.Len(); from += int64(l.part.Len()) {
		l.part.Reset(l.results.Type, int(min(sequence.Len()-from, int64(l.env.BatchRows-len(l.rows)))))
		if err := sequence.Read(from, &l.part); err != nil {
			return err
		}
		l.results.Append(&l.part)
		for range l.part.Len() {
			l.rows = append(l.rows, int32(row))
		}
		if len(l.rows) == l.env.BatchRows {
			if err := l.flush(b); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lateral) flush(b *column.Batch) error {
	if len(l.rows) == 0 {
		return nil
	}
	l.all.Rows = len(l.rows)
	l.all.Columns = append(append(l.all.Columns[:0], l.repeated.Gather(b, l.rows).Columns...), l.results)
	err := l.Consumer.Push(l.out.Pick(&l.all))
	l.rows = l.rows[:0]
	l.results.Reset(l.results.Type, 0)
	return err
}
