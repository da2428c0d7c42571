package join

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
)

// pieceProbes is the least number of rows that a piece's key set is expected to serve.
const pieceProbes = 1 << 16

// Piecewise is one player's match in a Join or Merge. It holds the right rows of
// one piece at a time, which it fetches when the left piece begins.
type Piecewise struct {
	*holder
	// Right must be set to the feeds that end in RightSink.
	Right []flow.Feed

	keySets []*pieceKeys
	// begun is false between pieces. A scan may run then, behind a Lookup that has spilled.
	begun bool
}

type pieceKeys struct {
	dynamic.KeySet
	filled bool
}

// NewPiecewise returns a match of a Merge if sorted is set, and else of a Join.
func NewPiecewise(
	env *flow.Env, match *physical.Match, left, right []plan.ColumnID, sorted bool, next flow.Consumer,
) *Piecewise {
	p := &Piecewise{holder: newHolder(env, match, left, right, sorted, next)}
	for range match.RightKeys {
		p.keySets = append(p.keySets, new(pieceKeys))
	}
	return p
}

// RightSink returns the consumer of the right input.
func (p *Piecewise) RightSink() flow.Consumer { return rightSink{holder: p.holder} }

type rightSink struct {
	flow.Sink
	holder *holder
}

func (s rightSink) Push(b *column.Batch) error { return s.holder.pushRight(b) }

// Begin implements flow.Consumer. Later matches begin first, so that their keys
// can filter this one's right input.
func (p *Piecewise) Begin(piece int) error {
	if err := p.Consumer.Begin(piece); err != nil {
		return err
	}
	for _, set := range p.keySets {
		set.filled = false
	}
	p.begun = true
	return p.fill(func() error {
		if p.env.Stage.Sequential() {
			return flow.Drain(p.Right)
		}
		return p.Right[0].Piece(piece)
	})
}

// End implements flow.Consumer.
func (p *Piecewise) End() error {
	p.begun = false
	if err := p.conclude(); err != nil {
		return err
	}
	return p.Consumer.End()
}

// Finish implements flow.Consumer.
func (p *Piecewise) Finish() error {
	if !p.env.Stage.Sequential() {
		if err := p.Right[0].To.Finish(); err != nil {
			return err
		}
	}
	return p.holder.Finish()
}

// KeySet returns the values of one of the current piece's right keys.
func (p *Piecewise) KeySet(key int) *dynamic.KeySet {
	if p.spilled != nil || !p.begun {
		return dynamic.Everything()
	}
	set := p.keySets[key]
	if !set.filled {
		set.Fill(p.held.column(p.match.RightKeys[key]), pieceProbes)
		set.filled = true
	}
	return &set.KeySet
}
