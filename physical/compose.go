package physical

import (
	"fmt"
	"slices"
)

// Compose makes a score of a graph of stages. It inserts buffers against
// deadlock and groups the stages into operators: as few as possible if combine
// is set, and else one for each stage.
func Compose(score *Score, combine bool) {
	insertBuffers(score)
	if combine {
		passCutoffs(score)
	}

	// last[s] is the final stage of the operator that s belongs to.
	last := make([]StageID, len(score.Stages))
	for id := range last {
		last[id] = StageID(id)
	}
	for id := len(score.Stages) - 1; id >= 0; id-- {
		for _, in := range score.Stages[id].Inputs {
			if score.combines(score.Stages[id], in) && (combine || score.rowByRow(in.From)) {
				last[in.From] = last[id]
			}
		}
	}
	members := make([][]StageID, len(score.Stages))
	for id, end := range last {
		members[end] = append(members[end], StageID(id))
	}

	score.Operators, score.VirtualDataSets = nil, nil
	for _, stages := range members {
		if stages == nil {
			continue
		}
		nodes := make([]int, score.Stages[stages[0]].Partitions)
		for p := range nodes {
			nodes[p] = p % len(score.Nodes)
		}
		score.Operators = append(score.Operators, Operator{Stages: stages, Nodes: nodes})
		for _, id := range stages {
			for i, in := range score.Stages[id].Inputs {
				if last[in.From] != last[id] {
					score.VirtualDataSets = append(score.VirtualDataSets, VirtualDataSet{To: id, Input: i})
				}
			}
		}
	}
	if score.Hosts != nil {
		divide(score)
	}
}

// insertBuffers puts a Buffer on each link out of a fork that could make the fork
// wait, because one reader may need another to have finished.
func insertBuffers(score *Score) {
	var stages []*Stage
	moved := make([]StageID, len(score.Stages))
	buffers := 0
	for id, stage := range score.Stages {
		_, isBuffer := stage.Spec.(*Buffer)
		for i := range stage.Inputs {
			in := &stage.Inputs[i]
			from := score.Stages[in.From]
			in.From = moved[in.From]
			if !from.Forks() || in.Method.Keyed() || isBuffer {
				continue
			}
			stages = append(stages, &Stage{
				Name: fmt.Sprintf("buffer(%d)", buffers), Spec: &Buffer{}, Inputs: []Link{*in},
				Output: from.Output, Partitions: stage.Partitions, InPieces: stage.InPieces, Site: stage.Site,
				Rows: from.Rows,
			})
			*in = Link{From: StageID(len(stages) - 1)}
			buffers++
		}
		moved[id] = StageID(len(stages))
		stages = append(stages, stage)
	}
	for _, stage := range stages {
		if scan, ok := stage.Spec.(*Scan); ok {
			for i := range scan.KeyFilters {
				scan.KeyFilters[i].Stage = moved[scan.KeyFilters[i].Stage]
			}
		}
	}
	score.Stages = stages
}

// combines reports whether a link may be a plain call within one player.
func (s *Score) combines(to *Stage, in Link) bool {
	from := s.Stages[in.From]
	return in.Method == Same && !from.Forks() && from.Site == to.Site
}

// rowByRow reports whether a stage is, or could be combined with, one that goes row by row.
func (s *Score) rowByRow(id StageID) bool {
	stage := s.Stages[id]
	combined := func(in Link) bool { return s.combines(stage, in) && s.rowByRow(in.From) }
	return stage.Traits().RowByRow || slices.ContainsFunc(stage.Inputs, combined)
}
