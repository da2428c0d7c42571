package exec

import (
	"errors"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
)

// meter stands before each stage and each link. It counts rows and time, stops
// the flow once the job has ended, and names the stage that raised an error.
type meter struct {
	*player
	next flow.Consumer
	// from and to are nil at a link's end. account and stage go with to.
	from, to *physical.Counts
	account  *flow.Account
	stage    *physical.Stage
}

func (m *meter) call(f func() error) error {
	defer m.clock.Charge(m.clock.Charge(m.account))
	return inStage(m.stage, f())
}

func (m *meter) Begin(piece int) error { return m.call(func() error { return m.next.Begin(piece) }) }

func (m *meter) Push(b *column.Batch) error {
	if err := m.ctx.Err(); err != nil {
		return err
	}
	if m.from != nil {
		m.from.RowsOut += int64(b.Rows)
	}
	if m.to != nil {
		m.to.RowsIn += int64(b.Rows)
	}
	return m.call(func() error { return m.next.Push(b) })
}

func (m *meter) End() error { return m.call(m.next.End) }

func (m *meter) Finish() error { return m.call(m.next.Finish) }

// meteredSource does for a source what a meter does for a consumer.
type meteredSource struct {
	flow.Source
	player  *player
	stage   *physical.Stage
	account *flow.Account
}

func (s *meteredSource) Read(piece int, push pushFunc) error {
	defer s.player.clock.Charge(s.player.clock.Charge(s.account))
	err := s.Source.Read(piece, push)
	if s.account != nil {
		s.account.Counts.Pieces++
	}
	return inStage(s.stage, err)
}

// stageError is an error that already names its stage.
type stageError struct{ error }

func (e stageError) Unwrap() error { return e.error }

func inStage(stage *physical.Stage, err error) error {
	if err == nil || stage == nil {
		return err
	}
	_, named := errors.AsType[stageError](err)
	cause, isSQL := errors.AsType[*sqlerr.Error](err)
	if named || !isSQL {
		return err
	}
	return stageError{cause.Within("%s stage %q", stage.Spec.Kind(), stage.Name)}
}
