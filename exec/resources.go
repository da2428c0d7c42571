package exec

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/physical"
)

// shortJobRows is the most rows that a stage of a short job is expected to give.
const shortJobRows = 100_000

// need returns what a job takes however much it spills: its batches, and the
// floor of each stage and link that holds rows.
func (c *conductor) need() memory.Need {
	const batchesPerStage, bytesPerValue = 2, 16
	need := memory.Need{Short: true, Least: c.BufferBytes}
	for id, s := range c.Score.Stages {
		players := c.playersOf(physical.StageID(id))
		if players == 0 {
			continue
		}
		need.Short = need.Short && s.Rows <= shortJobRows
		rowBytes := float64(bytesPerValue * (len(s.Output) + 1))
		each := batchesPerStage * rowBytes * min(s.Rows+1, column.BatchRows)
		if holdsRows(s) {
			each += min(rowBytes*s.Rows, 2*memory.Floor)
		}
		need.Least += int64(each) * int64(players)
		switch spec := s.Spec.(type) {
		case *physical.Scan:
			need.Least += spec.Access.Memory(spec.Positions, players)
		case *physical.Write:
			need.Least += int64(min(rowBytes*s.Rows, float64(c.LoadBytes)))
		}
	}
	return need
}

func holdsRows(s *physical.Stage) bool {
	return s.Traits().HoldsRows ||
		slices.ContainsFunc(s.Inputs, func(in physical.Link) bool { return in.Method.Keyed() })
}

func (c *conductor) newAccount(kind memory.Kind, holders int) *memory.Account {
	if c.ForceSpill {
		return memory.Refusing()
	}
	return c.grant.NewAccount(kind, holders)
}
