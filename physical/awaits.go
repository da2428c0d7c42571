package physical

import "slices"

// Awaits reports whether a stage cannot finish before another has run, because of
// links or key filters.
func Awaits(stage func(StageID) *Stage, waiter, awaited StageID) bool {
	seen := map[StageID]bool{}
	var visit func(StageID) bool
	visit = func(id StageID) bool {
		if id == awaited || seen[id] {
			return id == awaited
		}
		seen[id] = true
		if scan, ok := stage(id).Spec.(*Scan); ok {
			return slices.ContainsFunc(scan.KeyFilters, func(f KeyFilter) bool {
				return visit(stage(f.Stage).Inputs[f.Match+1].From)
			})
		}
		return slices.ContainsFunc(stage(id).Inputs, func(l Link) bool { return visit(l.From) })
	}
	return visit(waiter)
}

// Awaited lists the stages whose rows a stage waits for: its inputs, and the references
// that filter it.
func (s *Score) Awaited(id StageID) (awaited []StageID) {
	for _, in := range s.Stages[id].Inputs {
		awaited = append(awaited, in.From)
	}
	if scan, ok := s.Stages[id].Spec.(*Scan); ok {
		for _, f := range scan.KeyFilters {
			if in := s.Stages[f.Stage].Inputs[f.Match+1]; in.Method == Entire {
				awaited = append(awaited, in.From)
			}
		}
	}
	return awaited
}
