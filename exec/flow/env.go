package flow

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
	"github.com/tutti-sql/tutti/storage/scratch"
)

// Env is what one player's instance of a stage knows of its job.
type Env struct {
	// Context ends when the job does. Work that pushes nothing for long checks it.
	Context   context.Context
	Columns   *plan.Columns
	BatchRows int
	Stage     *physical.Stage
	Partition int
	// Pieces is how many the stage gives over all its players, or negative if unknown.
	Pieces int
	Counts *physical.Counts
	// Clock is nil unless the job is timed or watched.
	Clock *Clock
	// KeepsOrder says that a later stage may rely on the pieces and order of the output.
	KeepsOrder bool
	// Prompt says that each piece must be given before the next is taken.
	Prompt bool
	// Cutoff, if set, is where a top-N Sort keeps its cutoff for a scan to see.
	Cutoff *dynamic.Cutoff

	Memory  *memory.Account
	Scratch *scratch.Area
}

// Fork returns an Env for another holder of rows within the stage. It has an
// account of its own, and may define columns.
func (e *Env) Fork() *Env {
	fork := *e
	fork.Columns, fork.Memory = &plan.Columns{List: slices.Clip(e.Columns.List)}, e.Memory.Sibling()
	return &fork
}

// Idle runs f, which waits for other players, without counting its time.
func (e *Env) Idle(f func() error) error {
	defer e.Clock.Charge(e.Clock.Charge(nil))
	return f()
}

// NewBatch returns an empty batch of the columns.
func (e *Env) NewBatch(columns []plan.ColumnID) *column.Batch {
	return column.NewBatch(e.Columns.Types(columns))
}

// Hold asks for the stage to hold that many bytes in all. If it may not, it must spill.
func (e *Env) Hold(bytes int) bool {
	e.Counts.Memory = max(e.Counts.Memory, int64(bytes))
	return e.Memory.Hold(bytes)
}
