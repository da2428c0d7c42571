package join

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/spill"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// holder is a match whose right rows one player fetches anew from time to time.
// It holds them in memory if it may, and else spills them and the left rows.
type holder struct {
	*matcher
	leftColumns []plan.ColumnID
	held        reference
	sorted      bool

	spilled      *spilledMatch // nil while the right rows are in memory
	spilledRight *spill.Partitions
}

func newHolder(
	env *flow.Env, match *physical.Match, left, right []plan.ColumnID, sorted bool, next flow.Consumer,
) *holder {
	return &holder{
		matcher: newMatcher(env, match, left, right, next), leftColumns: left, sorted: sorted,
		held: reference{match: match, columns: right, rows: env.NewBatch(right)},
	}
}

// fill replaces the right rows with those that fetch gives to pushRight.
func (h *holder) fill(fetch func() error) error {
	h.held.rows.Clear()
	if err := fetch(); err != nil {
		return err
	}
	if h.spilled != nil {
		return h.spilledRight.Flush()
	}
	h.held.buildIndexes(h.sorted)
	h.use(&h.held)
	return nil
}

func (h *holder) pushRight(b *column.Batch) error {
	if h.spilled != nil {
		return h.spilled.right.spill(b, h.spilledRight)
	}
	rows := h.held.rows
	rows.Append(b)
	if h.env.Hold(footprint(h.match, rows)) {
		return nil
	}
	h.spilled = newSpilledMatch(h.env, h.match, h.leftColumns, h.held.columns, h.Consumer)
	h.spilledRight = h.spilled.right.newPartitions(h.spilled.env, 0)
	h.held = reference{match: h.match, columns: h.held.columns, rows: h.env.NewBatch(h.held.columns)}
	defer h.env.Hold(0)
	return flow.EachWindow(rows, h.env.BatchRows, h.pushRight)
}

func (h *holder) Push(b *column.Batch) error {
	if h.spilled != nil {
		return h.spilled.pushLeft(b)
	}
	return h.matcher.Push(b)
}

// conclude gives all that is still owed for the right rows.
func (h *holder) conclude() error {
	if h.spilled == nil {
		return h.pushRightAlone()
	}
	spilled, right := h.spilled, h.spilledRight.Runs
	h.spilled, h.spilledRight = nil, nil
	defer dropAll(h.env, &right)
	if err := spilled.matchAll(&right, nil); err != nil {
		return err
	}
	return spilled.pushRightAlone(&right)
}

func (h *holder) Finish() error {
	h.held.rows = nil
	h.env.Hold(0)
	return h.Consumer.Finish()
}
