package aggregate

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/spill"
	"github.com/tutti-sql/tutti/sql/plan"
)

// maxPartialGroups is how many groups a partial Aggregator holds before it gives them.
const maxPartialGroups = 1 << 20

// hashMethod holds a piece's groups, and finds a row's through a key table. When
// memory runs out, a partial Aggregator gives its groups early. Any other finishes
// the groups that it has, and puts aside the rows of new ones until it has.
type hashMethod struct {
	*groups
	table *spill.Table
	trial trial
	ids   []int32
}

func newHashMethod(g *groups, input []plan.ColumnID) *hashMethod {
	h := &hashMethod{groups: g, table: spill.NewTable(g.env, input, g.spec.Keys)}
	if !g.spec.Tentative {
		h.table.Reset(int(min(g.env.Stage.Rows/float64(max(g.env.Pieces, 1)), maxPartialGroups)))
	}
	return h
}

func (h *hashMethod) Push(b *column.Batch) error {
	if h.trial.failed {
		return h.passThrough(b)
	}
	b, ids, fresh, err := h.table.Add(b)
	if err != nil || b.Rows == 0 {
		return err
	}
	h.open(b, fresh)
	for _, c := range h.calls {
		if err := c.add(b, ids); err != nil {
			return err
		}
	}
	if h.spec.Tentative {
		h.trial.observe(b.Rows, len(fresh), h.count(), h.env)
	}
	fits := h.env.Hold(growthRoom * (h.size() + h.table.Size()))
	if h.spec.Partial && (!fits || h.trial.failed || h.count() >= maxPartialGroups) {
		return h.table.Drain(h.Push, h.flush)
	}
	if !fits {
		h.table.Close()
	}
	return nil
}

func (h *hashMethod) End() error {
	if err := h.table.Drain(h.Push, h.flush); err != nil {
		return err
	}
	return h.Consumer.End()
}
