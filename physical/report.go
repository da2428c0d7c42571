package physical

import "time"

// Report is what happened when a score ran, or what has happened so far.
type Report struct {
	// Players and Leaders count those that really started.
	Players, Leaders int
	Elapsed          time.Duration
	// Progress is the share of its input that a running job has read, from 0 to 1.
	Progress float64
	// Stages has, for each stage, an entry for each partition. It may stop short if the job failed to start.
	Stages [][]Counts
}

// Counts is what one player did in one stage.
type Counts struct {
	Tally
	// Round is what the stages inside a Loop did, over all rounds. It is empty until the job ends.
	Round Report
	// Hosts are those that ran the partition. It is empty on one machine.
	Hosts []string
}

// Tally is the part of Counts that grows with each batch.
type Tally struct {
	RowsIn, RowsOut int64
	// Time leaves out other stages and waiting. It is measured only if the job is timed or watched.
	Time time.Duration
	// Memory is the most bytes of rows and tables held at once.
	Memory int64
	// Spilled is the bytes written to scratch disks.
	Spilled int64
	// BytesMoved is what the stage's output link carried between hosts.
	BytesMoved int64
	// Pieces counts those that a stage without an input has read.
	Pieces int
}
