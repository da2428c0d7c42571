package join

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/scan"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

const (
	maxReferenceRows = math.MaxInt32 / 2
	// pieceProbes is the least number of rows that a piece's key set is expected to serve.
	pieceProbes = 1 << 16
)

var errTooManyRows = sqlerr.New(sqlerr.ProgramLimitExceeded, "a join cannot hold more than %d rows at once", maxReferenceRows)

// Piecewise is one player's match in a Join or Merge. It holds the right rows of
// one piece at a time, which it fetches when the left piece begins.
type Piecewise struct {
	*matcher
	// Right must be set to the feeds that end in RightSink.
	Right []flow.Feed

	held    reference
	sorted  bool
	keySets []*pieceKeys
}

type pieceKeys struct {
	scan.KeySet
	filled bool
}

// NewPiecewise returns a match of a Merge if sorted is set, and else of a Join.
func NewPiecewise(env *flow.Env, match *physical.Match, left, right []plan.ColumnID, sorted bool, next flow.Consumer) *Piecewise {
	p := &Piecewise{
		matcher: newMatcher(env, match, left, right, next), sorted: sorted,
		held: reference{match: match, columns: right, rows: env.NewBatch(right)},
	}
	for range match.RightKeys {
		p.keySets = append(p.keySets, new(pieceKeys))
	}
	return p
}

// RightSink returns the consumer of the right input.
func (p *Piecewise) RightSink() flow.Consumer { return collector{rows: p.held.rows} }

type collector struct {
	flow.Sink
	rows *column.Batch
}

func (c collector) Push(b *column.Batch) error {
	if c.rows.Rows > maxReferenceRows {
		return errTooManyRows
	}
	c.rows.Append(b)
	return nil
}

// Begin implements flow.Consumer. Later matches begin first, so that their keys
// can filter this one's right input.
func (p *Piecewise) Begin(piece int) (err error) {
	if err := p.Consumer.Begin(piece); err != nil {
		return err
	}
	p.held.rows.Clear()
	if p.env.Stage.Sequential() {
		err = flow.Drain(p.Right)
	} else {
		err = p.Right[0].Piece(piece)
	}
	if err != nil {
		return err
	}
	p.held.buildIndexes(p.sorted)
	p.env.Hold(p.held.size())
	p.use(&p.held)
	for _, set := range p.keySets {
		set.filled = false
	}
	return nil
}

// End implements flow.Consumer.
func (p *Piecewise) End() error {
	if err := p.pushRightAlone(); err != nil {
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
	return p.Consumer.Finish()
}

// KeySet returns the values of one of the current piece's right keys.
func (p *Piecewise) KeySet(key int) *scan.KeySet {
	set := p.keySets[key]
	if !set.filled {
		set.Fill(p.held.column(p.match.RightKeys[key]), pieceProbes)
		set.filled = true
	}
	return &set.KeySet
}
