package exec

import (
	"slices"

	"github.com/tutti-sql/tutti/physical"
)

// markOrderKept finds the stages whose pieces and order a later stage may rely on.
// A join that has spilled saves a sort if none does.
func (c *conductor) markOrderKept() {
	for id, s := range slices.Backward(c.Score.Stages) {
		for _, in := range s.Inputs {
			passesOrder := in.Method == physical.Same || in.Method == physical.CollectOrdered ||
				in.Method == physical.CollectSortMerge
			if in.Method == physical.CollectSortMerge || passesOrder && reliesOnOrder(s, c.stages[id].keepsOrder) {
				c.stages[in.From].keepsOrder = true
			}
		}
	}
}

func reliesOnOrder(s *physical.Stage, outputKeepsOrder bool) bool {
	use := s.Traits().Order
	return use == physical.NeedsOrder || use == physical.PassesOrder && outputKeepsOrder
}

// takesAnyOrder reports whether a stage's pieces may come out of order, with no link left to hold the early ones.
func (c *conductor) takesAnyOrder(from physical.StageID) bool {
	for id, s := range c.Score.Stages {
		for input, in := range s.Inputs {
			_, writes := s.Spec.(*physical.Write)
			switch to := physical.StageID(id); {
			case in.From != from, in.Method.Keyed() && !c.stages[from].keepsOrder:
			case in.Method != physical.Same ||
				slices.Contains(c.Score.VirtualDataSets, physical.VirtualDataSet{To: to, Input: input}):
				return false
			case writes, !reliesOnOrder(s, true):
			case reliesOnOrder(s, false) || !c.takesAnyOrder(to):
				return false
			}
		}
	}
	return true
}
