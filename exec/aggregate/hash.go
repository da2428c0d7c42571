package aggregate

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/keytable"
)

// maxPartialGroups is how many groups a partial Aggregator holds before it gives them.
const maxPartialGroups = 1 << 20

// hashMethod holds all of a piece's groups, and finds a row's through a key table.
type hashMethod struct {
	*groups
	table *keytable.Table
	ids   []int32
}

func newHashMethod(g *groups) *hashMethod {
	h := &hashMethod{groups: g, table: keytable.New(len(g.spec.Keys))}
	share := g.env.Stage.Rows / float64(g.env.Stage.Partitions)
	if !g.spec.Partial {
		share = g.env.Stage.Rows / float64(max(g.env.Pieces, 1))
	}
	h.table.Reset(int(min(share, maxPartialGroups)))
	return h
}

func (h *hashMethod) Push(b *column.Batch) error {
	h.ids = flow.Resize(h.ids, b.Rows)
	h.open(b, h.table.Insert(h.keys.Pick(b), h.ids))
	for _, c := range h.calls {
		if err := c.add(b, h.ids); err != nil {
			return err
		}
	}
	if h.spec.Partial && h.count() >= maxPartialGroups {
		return h.flushAll()
	}
	return nil
}

func (h *hashMethod) flushAll() error {
	if h.count() == 0 {
		return nil
	}
	h.env.Hold(h.size() + h.table.Size())
	h.table.Reset(h.count())
	return h.flush()
}

func (h *hashMethod) End() error {
	if err := h.flushAll(); err != nil {
		return err
	}
	return h.Consumer.End()
}
