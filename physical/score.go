// Package physical is the score: a job as plain data, with its checker.
//
// A job is a graph of stages joined by links. The rows on a link come in numbered
// pieces: key ranges of a table, hash buckets, or mere shares of the work. The
// players of a stage claim whole pieces as they become free, and a stage keeps the
// pieces that it is given unless its description says otherwise. A keyed stage
// looks at one piece at a time, so it is right only if equal keys share a piece.
// A sequential stage has one player and exactly one piece.
package physical

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Score is all that the executor needs to run a job, besides a snapshot.
type Score struct {
	// Nodes names the nodes that the job may use.
	Nodes []string
	// Hosts has each node's host, if the job may leave the server.
	Hosts   []string
	Columns *plan.Columns
	// Stages come after those that feed them. A job ends in any number of Writes and
	// at most one Export, which is the last stage.
	Stages []*Stage

	// Operators and VirtualDataSets group the stages into players. Compose sets them.
	Operators       []Operator
	VirtualDataSets []VirtualDataSet
	// Sections group the operators, if any runs on other hosts.
	Sections []Section

	// Assumptions must hold of the execution that runs the job.
	Assumptions plan.Assumptions

	Decisions []Decision
	Advice    []Advice
}

// StageID is a stage's position in Score.Stages.
type StageID int

// Stage is one step of a job.
type Stage struct {
	// Name is unique in the job, such as "lineitem" or "Lookup_2".
	Name string
	Spec Spec
	// Inputs has the primary input first.
	Inputs []Link
	// Output lists the columns of the batches that the stage gives, in order: any of
	// those that it receives or defines, none twice. It carries no others (R24).
	Output []plan.ColumnID
	// Partitions is the number of players. A stage with one is sequential, unless InPieces is set.
	Partitions int
	InPieces   bool `json:",omitzero"`
	Site       Site
	// Rows is the optimizer's estimate of the rows that the stage gives.
	Rows float64
	// Work is its estimate of the nanoseconds that one core would spend in the stage.
	Work float64
}

// Sequential reports whether the stage has one player, which takes all rows as one piece.
func (s *Stage) Sequential() bool { return s.Partitions == 1 && !s.InPieces }

// Link brings one stage's rows to another. Only a Copy or Switch feeds several links.
type Link struct {
	From StageID
	// Method is a partitioner if the consumer is parallel, and else a collector.
	// Same and Entire serve both.
	Method Method
	// Keys are those of Hash and Modulus.
	Keys []plan.ColumnID `json:",omitzero"`
	// Order is that of SortMerge, or the one key of Range or Sampled.
	Order []plan.SortKey `json:",omitzero"`
	// Buckets, a power of two, is the number of pieces that Hash and Modulus make.
	Buckets int `json:",omitzero"`
	// Ranges is where Range cuts.
	Ranges RangeMap `json:",omitzero"`
	// Heavy lists values of the one key of Hash that would fill a bucket (R6). Their
	// rows are dealt to all buckets in turn, or copied to all if CopyHeavy is set.
	Heavy     []column.Value `json:",omitzero"`
	CopyHeavy bool           `json:",omitzero"`
}

// Method is a partitioner or a collector.
type Method uint8

// Only Same and the last two collectors keep an order.
const (
	// Same keeps each piece as it is. Both stages have the same Partitions.
	Same Method = iota
	Hash
	Modulus
	Range
	// Sampled cuts into at most Buckets ranges of its one sort key, which it chooses from
	// a sample of the rows. The pieces follow each other in that order.
	Sampled
	// RoundRobin deals batches to one piece for each consuming player.
	RoundRobin
	// Entire shares a LookupCreate's table with every player of a Lookup.
	Entire

	// CollectAny takes batches as they come.
	CollectAny
	// CollectOrdered takes piece 0, then piece 1, and so on.
	CollectOrdered
	// CollectSortMerge merges pieces that are each in Order.
	CollectSortMerge
)

// RangeMap cuts keys into about Pieces ranges that hold even shares of a table,
// by its first sort key. Inputs that are cut by equal maps are co-partitioned.
type RangeMap struct {
	Table  catalog.ID
	Pieces int
}

// Operator is stages that run combined, as one player on each of its nodes.
type Operator struct {
	// Stages are in ascending order; all but the last feed another of them.
	Stages []StageID
	// Nodes has, for each partition, a position in Score.Nodes.
	Nodes []int
}

// VirtualDataSet is a link between two operators: input number Input of stage To. The name is
// DataStage's, which keeps "Data Set" alone for a stored table.
type VirtualDataSet struct {
	To    StageID
	Input int
}

// Decision is one choice that the optimizer made, in words for a newcomer.
// It prints as "Lookup (R12): nation, 25 rows, fits in memory".
type Decision struct {
	Subject string
	Rule    int
	Reason  string
	// Stage is the name of the stage that it concerns, unless it concerns the whole job.
	Stage string
}

// Advice is a gain that only the user can bring about.
type Advice struct {
	Reason    string
	Statement string
}

// Keyed reports whether the method routes each row by its keys. Such a link holds
// all its rows before any is read.
func (m Method) Keyed() bool { return m == Hash || m == Modulus || m == Range || m == Sampled }

// Leaders counts the nodes that have a player, and so a section leader.
func (s *Score) Leaders() int {
	leaders := 0
	for _, op := range s.Operators {
		for _, node := range op.Nodes {
			leaders = max(leaders, node+1)
		}
	}
	return leaders
}

// Players counts the players of all operators.
func (s *Score) Players() int {
	players := 0
	for _, op := range s.Operators {
		players += len(op.Nodes)
	}
	return players
}

// AddsRows reports whether the job adds rows to a table.
func (s *Score) AddsRows() bool {
	return slices.ContainsFunc(s.Stages, func(stage *Stage) bool {
		w, ok := stage.Spec.(*Write)
		return ok && w.Columns != nil
	})
}

// Reads returns the columns that a link's partitioner or collector looks at.
func (l *Link) Reads() plan.ColumnSet {
	s := plan.SetOf(l.Keys...)
	s.Add(OrderColumns(l.Order)...)
	return s
}
