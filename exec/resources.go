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
	const batchesPerStage, bytesPerValue, importBytes = 2, 16, 8 << 20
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
		case *physical.ForeignScan:
			need.Least += importBytes * int64(players)
		case *physical.Import:
			if spec.Files != nil {
				need.Least += spec.Files.Memory(spec.Positions, players)
			} else {
				need.Least += importBytes * int64(players)
			}
		case *physical.Write:
			need.Least += int64(min(rowBytes*s.Rows, float64(c.LoadBytes)))
		}
	}
	return need
}

func holdsRows(s *physical.Stage) bool {
	switch s.Spec.(type) {
	case *physical.LookupCreate, *physical.Join, *physical.Merge, *physical.Aggregator, *physical.Sort, *physical.Window, *physical.Loop, *physical.Buffer:
		return true
	}
	return slices.ContainsFunc(s.Inputs, func(in physical.Link) bool { return in.Method.Keyed() })
}

func (c *conductor) newAccount(kind memory.Kind, holders int) *memory.Account {
	if c.ForceSpill {
		return memory.Refusing()
	}
	return c.grant.NewAccount(kind, holders)
}

// markOrderKept finds the stages whose pieces and order a later stage may rely on.
// A join that has spilled saves a sort if none does.
func (c *conductor) markOrderKept() {
	for id, s := range slices.Backward(c.Score.Stages) {
		for input, in := range s.Inputs {
			passesOrder := in.Method == physical.Same || in.Method == physical.CollectOrdered || in.Method == physical.CollectSortMerge
			if in.Method == physical.CollectSortMerge || passesOrder && reliesOnOrder(s, input, c.stages[id].keepsOrder) {
				c.stages[in.From].keepsOrder = true
			}
		}
	}
}

func reliesOnOrder(s *physical.Stage, input int, outputKeepsOrder bool) bool {
	switch spec := s.Spec.(type) {
	case *physical.Filter, *physical.Transformer, *physical.Modify, *physical.Copy, *physical.Switch, *physical.Buffer, *physical.SparseLookup, *physical.Shortlist:
		return outputKeepsOrder
	case *physical.Lookup:
		return input == 0 && outputKeepsOrder
	case *physical.LookupCreate:
		return false
	case *physical.Aggregator:
		return spec.Sorted && len(spec.Keys) > 0 || !spec.Partial && !s.Sequential()
	case *physical.Sort:
		return spec.Presorted > 0 || !spec.Whole && !s.Sequential()
	}
	return true
}

// takesAnyOrder reports whether a stage's pieces may come out of order, with no link left to hold the early ones.
func (c *conductor) takesAnyOrder(from physical.StageID) bool {
	for id, s := range c.Score.Stages {
		for input, in := range s.Inputs {
			_, writes := s.Spec.(*physical.Write)
			switch to := physical.StageID(id); {
			case in.From != from, in.Method.Keyed() && !c.stages[from].keepsOrder:
			case in.Method != physical.Same || slices.Contains(c.Score.DataSets, physical.DataSet{To: to, Input: input}):
				return false
			case writes, !reliesOnOrder(s, input, true):
			case reliesOnOrder(s, input, false) || !c.takesAnyOrder(to):
				return false
			}
		}
	}
	return true
}
