package physical

import "slices"

// passCutoffs lets a scan drop the rows that a top-N Sort after it would.
func passCutoffs(score *Score) {
	for _, stage := range score.Stages {
		sort, ok := stage.Spec.(*Sort)
		if !ok || sort.Top == 0 || sort.Presorted > 0 || !sort.Whole && !stage.Sequential() {
			continue
		}
		key := sort.Order[0].Column
		scan := combinedScan(score, stage)
		if scan != nil && slices.Contains(scan.Columns, key) && score.Columns.Type(key).IsOrdinal() {
			scan.Cutoff = sort.Order[0]
		}
	}
}

// combinedScan returns the scan whose rows reach a stage in the same player, each
// without effect on the others.
func combinedScan(score *Score, stage *Stage) *Scan {
	for score.combines(stage, stage.Inputs[0]) {
		stage = score.Stages[stage.Inputs[0].From]
		if scan, ok := stage.Spec.(*Scan); ok {
			return scan
		}
		if !stage.Traits().Rowwise || len(stage.Inputs) == 0 {
			return nil
		}
	}
	return nil
}
