package stage

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// NewSurrogateKey returns a Surrogate Key.
func NewSurrogateKey(
	env *flow.Env, spec *physical.SurrogateKey, input []plan.ColumnID, next flow.Consumer,
) flow.Consumer {
	return &surrogateKey{Consumer: next, out: flow.NewPicker(append(slices.Clip(input), spec.Column), env.Stage.Output)}
}

// pieceKeyBits leaves each piece room for 68 billion rows.
const pieceKeyBits = 36

type surrogateKey struct {
	flow.Consumer
	next int64
	keys column.Vector
	all  column.Batch
	out  *flow.Picker
}

func (s *surrogateKey) Begin(piece int) error {
	s.next = int64(piece) << pieceKeyBits
	return s.Consumer.Begin(piece)
}

func (s *surrogateKey) Push(b *column.Batch) error {
	s.keys.Reset(column.Int8.Type(), b.Rows)
	for i := range s.keys.Words {
		s.keys.Words[i] = s.next + int64(i)
	}
	s.next += int64(b.Rows)
	s.all.Widen(b, &s.keys)
	return s.Consumer.Push(s.out.Pick(&s.all))
}
