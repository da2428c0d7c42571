package aggregate

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
)

// A tentative Aggregator takes stock after every trialBatches. It gives up if it expects more
// groups than would fill hopelessBatches, or than hopelessShare of what the optimizer expected.
const trialBatches, hopelessBatches, hopelessShare = 8, 128, 0.5

// trial watches whether grouping in advance pays.
type trial struct {
	rows, fresh int // since it last took stock
	failed      bool
}

// observe notes a batch of rows, of which some opened new groups, making that many in all.
func (t *trial) observe(rows, fresh, groups int, env *flow.Env) {
	t.rows, t.fresh = t.rows+rows, t.fresh+fresh
	if t.rows < trialBatches*env.BatchRows {
		return
	}
	// If rows come in no order, the share that finds its group is the share of all groups that is held.
	found, held := float64(t.rows-t.fresh)/float64(t.rows), float64(groups-t.fresh/2)
	hopeless := min(float64(hopelessBatches*env.BatchRows), hopelessShare*env.Stage.Rows/float64(env.Stage.Partitions))
	*t = trial{failed: found < 0.5 && held > hopeless*found}
}

// passThrough gives each row as a group of its own. No group is held.
func (h *hashMethod) passThrough(b *column.Batch) error {
	h.ids = column.Resize(h.ids, b.Rows)
	for i := range h.ids {
		h.ids[i] = int32(i)
	}
	defer h.clearCalls()
	for _, c := range h.calls {
		c.state.Resize(b.Rows)
		if err := c.add(b, h.ids); err != nil {
			return err
		}
	}
	return h.give(h.firstsOf.Pick(b), 0, b.Rows)
}
