package source

import (
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Writable is a Source that carries out changes by itself. A stored table is not one: its changes
// are part of the transaction, which a physical.Write makes in storage.
type Writable interface {
	Source
	// PlanWrite returns what carries out a change, and the columns of the change's input that it is to be sent.
	PlanWrite(*WriteRequest) (Sink, []plan.ColumnID, error)
}

// WriteRequest is a change whose Delegated part is set.
type WriteRequest struct {
	*plan.Change
	Columns *plan.Columns
	// Remote answers questions about other databases.
	Remote remote.Catalog
}

// Sink is a planned change. Like an Access it is plain data, but it always runs on the server.
type Sink interface {
	// Kind returns DataStage's name for the stage.
	Kind() string
	// Explain returns what EXPLAIN adds to the stage.
	Explain() []string
	// Write takes the rows that rows emits, and returns how many it changed. It is called once
	// the job's players have ended, so that no scan sees what its own job writes.
	Write(r *Resources, rows func(Emit) error) (int64, error)
}
