package physical

import "time"

// Report is what happened when a score ran.
type Report struct {
	// Players and Leaders count those that really started.
	Players, Leaders int
	Elapsed          time.Duration
	// Stages has, for each stage, an entry for each partition.
	Stages [][]Counts
}

// Counts is what one player did in one stage.
type Counts struct {
	// Round is what the stages inside a Loop did, over all rounds.
	Round           Report
	RowsIn, RowsOut int64
	// Time leaves out other stages and waiting. It is measured only on request.
	Time time.Duration
	// Memory is the most bytes of rows and tables held at once.
	Memory int64
	// Spilled is the bytes written to scratch disks.
	Spilled int64
}
