package physical

import (
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// Spec says what a stage does. It is a pointer to one of the structs that have a Kind.
type Spec interface {
	// Kind returns DataStage's name for the stage.
	Kind() string
}

// Scan reads a table: Columns[i] is the table's column at Positions[i].
//
// A sequential scan reads the table in stored order. A parallel one cuts it by
// Ranges, or into Buckets (no more than are stored), or else into runs of rows
// that follow each other in stored order.
type Scan struct {
	Table     catalog.ID
	Columns   []plan.ColumnID
	Positions []int
	// Conditions must all be true. Those that can fail are tried last, in this order.
	Conditions []*plan.Expr
	KeyFilters []KeyFilter
	// Cutoff, if set, is the first key of a top-N Sort that is combined with the scan.
	// The scan may drop rows that cannot reach the top.
	Cutoff  plan.SortKey
	Ranges  RangeMap
	Buckets int
}

// KeyFilter lets a scan drop rows whose ordinal Column is null or is not among a
// join's right keys. It may keep rows that it could drop, so the join still checks.
//
// For a Lookup the scan waits until the reference is built, so it must not feed
// that reference, even through other filters. For a Join or Merge the filter is
// made for each piece, and applies only if the scan is combined with that stage.
type KeyFilter struct {
	Column plan.ColumnID
	// Stage, Match and Key name the keys: RightKeys[Key] of the stage's Matches[Match].
	// If that has Limits, the column must instead be within Limits[Key] for some right row.
	Stage      StageID
	Match, Key int
}

// Values gives rows of expressions that read no columns. It is sequential.
type Values struct {
	Columns []plan.ColumnID
	Rows    [][]*plan.Expr
	// RowByRow is as in a Transformer.
	RowByRow bool `json:",omitzero"`
}

// Generate gives a set-returning function's rows, in pieces that follow each other.
// With an input it is lateral: Args read the input's columns, and each input row
// is repeated for each of its results.
type Generate struct {
	Func    *function.Generator
	Args    []*plan.Expr
	Columns []plan.ColumnID
}

// Import reads files, in the pieces that Files lists: Columns[i] is its column at Positions[i].
//
// Without Files it reads the job's one stream. Each block of records is then a piece.
// How many there are is not known beforehand, so it cannot feed a Funnel or be matched.
type Import struct {
	Columns   []plan.ColumnID
	Files     *connector.FileSet `json:",omitzero"`
	Positions []int              `json:",omitzero"`
}

// Filter keeps the rows for which every condition is true, trying them in order.
type Filter struct{ Conditions []*plan.Expr }

// Transformer adds columns. A definition may read those before it.
type Transformer struct {
	Definitions []plan.Definition
	// Effects says that the definitions have side effects, so no row may be kept from them.
	Effects bool `json:",omitzero"`
	// RowByRow makes each row pass the stages that follow before the next one is computed.
	// Those are always combined with this one.
	RowByRow bool `json:",omitzero"`
}

// HasEffects reports whether a stage must see every row that its input gives.
func HasEffects(spec Spec) bool {
	t, ok := spec.(*Transformer)
	return ok && t.Effects
}

// Modify is a Transformer that only renames, casts, fills nulls or adds constants (R20).
type Modify struct{ Definitions []plan.Definition }

// Copy sends every row to each link that it feeds.
type Copy struct{}

// Switch is a Copy that sends a row only to the links whose case it meets (R20).
type Switch struct {
	// Cases has an entry for each link, in the order of the consuming stages and
	// their inputs.
	Cases []*plan.Expr
}

// Buffer accepts its input at any pace, so that a fork that rejoins cannot
// deadlock. Compose inserts it.
type Buffer struct{}

// LookupCreate gathers a Lookup's reference and indexes it. It feeds an Entire link.
type LookupCreate struct{}

// Lookup matches its primary input with references that are each held whole (R12).
// Matches[i] is for Inputs[i+1], and the last one's Output is the stage's.
//
// Left rows keep their order. A kind that gives right rows on their own gives them
// at the end, as one more piece, and may be only the last of the matches.
type Lookup struct{ Matches []Match }

// SparseLookup is a Lookup that reads, for each batch, only those rows of a table
// that have the batch's keys (R13). The first right key is the table's first sort
// key and is ordinal. The kind gives no right rows on their own.
type SparseLookup struct {
	Reference Scan
	Match     Match
}

// Join matches co-partitioned inputs piece by piece, through a hash table (R15).
// Its inputs and order are as a Lookup's, but right rows on their own come at the
// end of their piece, in the order that they came in.
type Join struct{ Matches []Match }

// Merge is a Join whose inputs are all ascending on the first key within each
// piece, so that it holds only one range of right keys at a time (R16).
type Merge struct {
	Matches []Match
	// CapturesChanges says that the one match is a full join on a key of both inputs.
	CapturesChanges bool
}

// Aggregator groups the rows of each piece. Without keys it gives a row even for
// no input, and is sequential or Partial.
type Aggregator struct {
	Keys    []plan.ColumnID
	Calls   []plan.AggregateCall
	Carried []plan.ColumnID
	// Sorted says that rows with equal keys are adjacent. Groups then keep their order.
	Sorted bool
	// Partial says that a later Aggregator combines the results. A group may then be
	// given many times, and all that a player gives is one piece.
	Partial bool
	// Tentative lets a Partial one stop grouping if it finds that few rows share a group.
	Tentative bool
}

// Sort orders each piece. It is stable.
type Sort struct {
	Order []plan.SortKey
	// Presorted is how many leading keys are in order already (R19).
	Presorted int
	// Unique, if not 0, keeps the first row for each value of that many leading keys.
	Unique int
	// Top, if not 0, keeps only that many rows.
	Top int64
	// Whole sorts all of a player's pieces together, into one piece.
	Whole bool
}

// RemoveDuplicates skips Offset and keeps Count (or plan.NoLimit) rows of each run
// of equal keys. With Last it keeps only the last row of each run.
type RemoveDuplicates struct {
	Keys          []plan.ColumnID
	Offset, Count int64
	Last          bool
	// NullsDiffer and Rejects go with a Count of 1. The first keeps every row that has
	// a null key, and the second makes a duplicate an error, as an upsert needs.
	NullsDiffer, Rejects bool
	// Acts, if set, goes with Rejects. A duplicate of a row for which it is false is kept.
	Acts plan.ColumnID
}

// SurrogateKey adds a bigint that grows within each piece, and from piece to piece.
type SurrogateKey struct{ Column plan.ColumnID }

// Head skips Offset rows and keeps Count (or plan.NoLimit). Each player counts for itself.
type Head struct{ Offset, Count int64 }

// FunnelMode says what order a Funnel's rows are promised to have.
type FunnelMode uint8

// A sequential Funnel in sort mode merges its inputs, which are each in Order.
const (
	Continuous FunnelMode = iota
	Sequence
	SortFunnel
)

// Funnel gives the pieces of its first input, then those of the next, and so on.
// Output[i] is Sources[b][i] of input b.
type Funnel struct {
	Mode    FunnelMode
	Sources [][]plan.ColumnID
	Order   []plan.SortKey
}

// Export hands the result to the client. It is sequential. Columns may repeat.
type Export struct{ Columns []plan.ColumnID }

// Write changes a table, as a plan.Change does. Columns has an entry for each of the
// table's, or none if it only deletes. A job's Writes take effect together, once
// all its players have ended.
type Write struct {
	Table   catalog.ID
	Columns []plan.ColumnID
	// Arrives is the layout that the rows have already (R11). Under Hash and
	// Modulus a piece is a bucket. Under Ranges with an Order, the pieces follow each
	// other in that order.
	Arrives catalog.Layout

	Old, Adds         plan.ColumnID
	Command           string
	Counted, FreeKeys bool
	Spared            plan.ColumnID
	SparedLock        catalog.RowLock
	// Lock, if set, says that the rows are locked and not deleted.
	Lock *catalog.RowLock
	// All deletes every row, in place of those that the input names.
	All bool
}

// Kind implements Spec.
func (*Scan) Kind() string { return "Data Set" }

// Kind implements Spec.
func (*Values) Kind() string { return "Row Generator" }

// Kind implements Spec.
func (*Generate) Kind() string { return "Row Generator" }

// Kind implements Spec.
func (*Import) Kind() string { return "Sequential File" }

// Kind implements Spec.
func (*Filter) Kind() string { return "Filter" }

// Kind implements Spec.
func (*Transformer) Kind() string { return "Transformer" }

// Kind implements Spec.
func (*Modify) Kind() string { return "Modify" }

// Kind implements Spec.
func (*Copy) Kind() string { return "Copy" }

// Kind implements Spec.
func (*Switch) Kind() string { return "Switch" }

// Kind implements Spec.
func (*Buffer) Kind() string { return "Buffer" }

// Kind implements Spec.
func (*LookupCreate) Kind() string { return "Lookup" }

// Kind implements Spec.
func (*Lookup) Kind() string { return "Lookup" }

// Kind implements Spec.
func (*SparseLookup) Kind() string { return "Sparse Lookup" }

// Kind implements Spec.
func (*Join) Kind() string { return "Join" }

// Kind implements Spec.
func (m *Merge) Kind() string {
	if m.CapturesChanges {
		return "Change Capture"
	}
	return "Merge"
}

// Kind implements Spec.
func (*Aggregator) Kind() string { return "Aggregator" }

// Kind implements Spec.
func (*Sort) Kind() string { return "Sort" }

// Kind implements Spec.
func (*RemoveDuplicates) Kind() string { return "Remove Duplicates" }

// Kind implements Spec.
func (*SurrogateKey) Kind() string { return "Surrogate Key" }

// Kind implements Spec.
func (*Head) Kind() string { return "Head" }

// Kind implements Spec.
func (*Funnel) Kind() string { return "Funnel" }

// Kind implements Spec.
func (*Export) Kind() string { return "Sequential File" }

// Kind implements Spec.
func (*Write) Kind() string { return "Data Set" }
