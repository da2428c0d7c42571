package plan

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
)

// Effects is the root of a plan that changes tables. It gives the rows of Result.
// All its inputs read one snapshot and run to their end, and then the changes take
// effect together, deletions first.
type Effects struct {
	// Result is nil if the statement returns no rows.
	Result  Node
	Changes []Change
}

// Change replaces, deletes or adds one row of a table for each row of Input.
type Change struct {
	Input Node
	Table *catalog.Table
	// Old, if set, has the id of a stored row to delete, or null.
	Old ColumnID
	// New, if set, is the row to add. It has a column for each of the table's, of
	// exactly its type.
	New []ColumnID
	// Adds, if set, is a boolean that picks the rows for which New counts.
	Adds ColumnID
	// Spared, if set, has the id of a stored row that made an upsert pass a row by, or null.
	// Such a row is not counted. The stored row is locked as SparedLock says.
	Spared     ColumnID
	SparedLock catalog.RowLock
	// FreeKeys says that no stored row that stays has the primary key of a new one.
	FreeKeys bool
	// Order is the order in which a table without one of its own keeps the rows.
	Order []SortKey
	// Lock, if set, says that the row is locked and not deleted.
	Lock *catalog.RowLock
	// Command names the statement, for the error that a row is changed twice.
	Command string
	// Counted says that the command tag counts the rows of Input.
	Counted bool
	// Obligations, if set, are for whoever runs the job.
	Obligations *Obligations
	// Delegated is set if the table's rows are not stored here.
	Delegated *DelegatedChange
}

// Repeats says what a ByKey does with rows that share a key.
type Repeats uint8

// The rules.
const (
	KeepRepeats Repeats = iota
	KeepFirst
	RejectRepeats
)

// ByKey puts the rows of an upsert in the order of a unique key of its table (R25).
type ByKey struct {
	Input Node
	Table *catalog.Table
	// Keys[i] is for the table's column at Positions[i], or is Computed.
	Keys      []ColumnID
	Positions []int
	// NullsMatch lets a key with a null in it repeat another.
	NullsMatch bool
	Repeats    Repeats
	// Order decides which row is the first of its key.
	Order []SortKey
	// Acts, if set, is a boolean that softens RejectRepeats: a row for which it is false may be repeated.
	Acts ColumnID
}

// Computed is the position of a key that is no stored column.
const Computed = math.MinInt

// Sequence adds a bigint that grows from row to row: in Order, or else in the order
// that a query without ORDER BY would show them.
type Sequence struct {
	Input  Node
	Column ColumnID
	Order  []SortKey
}

// Inputs implements Node.
func (n *Effects) Inputs() []*Node {
	var inputs []*Node
	for i := range n.Changes {
		inputs = append(inputs, &n.Changes[i].Input)
	}
	if n.Result != nil {
		inputs = append(inputs, &n.Result)
	}
	return inputs
}

// Inputs implements Node.
func (n *ByKey) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Sequence) Inputs() []*Node { return []*Node{&n.Input} }

// Changes returns the changes that a query makes.
func (q *Query) Changes() []Change {
	if effects, ok := q.Root.(*Effects); ok {
		return effects.Changes
	}
	return nil
}

// Clone returns a change that shares no slice with c.
func (c Change) Clone() Change {
	c.New, c.Order = slices.Clone(c.New), slices.Clone(c.Order)
	return c
}

// VisitOperands visits the place of each column that the change reads.
func (c *Change) VisitOperands(visit func(*ColumnID)) {
	for _, id := range []*ColumnID{&c.Old, &c.Adds, &c.Spared} {
		if *id != 0 {
			visit(id)
		}
	}
	visitEach(c.New, visit)
	visitOrder(c.Order, visit)
}

// Reads returns the columns that the change reads.
func (c *Change) Reads() ColumnSet {
	var s ColumnSet
	c.VisitOperands(func(id *ColumnID) { s.Add(*id) })
	return s
}
