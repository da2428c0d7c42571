package physical

import "slices"

// Writes reports whether the job adds rows to a table.
func (s *Score) Writes() bool {
	return slices.ContainsFunc(s.Stages, func(stage *Stage) bool {
		w, ok := stage.Spec.(*Write)
		return ok && w.Columns != nil
	})
}
