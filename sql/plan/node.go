package plan

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
)

// Query is a whole plan. Rows have no order between nodes: an order is asked for
// only by the query as a whole, by a node with an Order, or by an aggregate call.
type Query struct {
	Columns *Columns
	Root    Node
	// Output lists the result's columns, which may repeat, and Names their headings.
	Output []ColumnID
	Names  []string
	// Order may use columns of Root that are not in Output.
	Order []SortKey
	// Execution is the one that the query is to be planned for.
	Execution   Execution
	Assumptions Assumptions
	// Dependencies are the objects that the binder read. The plan is out of date once one of them changes.
	Dependencies []catalog.Ref
}

// Node is a relational operator. Nodes form a tree, apart from the CTEs that
// CTERefs share. The columns that a node gives are a set, without positions.
type Node interface {
	// Inputs returns the places of the node's inputs, to read or to replace.
	Inputs() []*Node
}

// Scan reads a source: Columns[i] is the source's column at Positions[i].
type Scan struct {
	Source    Source
	Alias     string
	Columns   []ColumnID
	Positions []int
}

// Values is rows that are written out. Each expression has its column's type and
// reads no column but an enclosing query's. SELECT without FROM reads one row of
// no columns; no rows at all is the empty relation.
type Values struct {
	Columns []ColumnID
	Rows    [][]*Expr
}

// Generate is a set-returning function in FROM. Its arguments read no column but
// an enclosing query's.
type Generate struct {
	Func    *function.Generator
	Args    []*Expr
	Columns []ColumnID
}

// CTE is a WITH query, computed once however often it is read. One that reads
// an enclosing query's columns is bound anew for each use and has no CTE.
type CTE struct {
	Name    string
	Root    Node
	Columns []ColumnID
	// Fenced says that a Fence must go above the tree wherever it replaces a reader.
	Fenced bool
}

// CTERef reads a CTE: Columns[i] is CTE.Columns[Positions[i]].
type CTERef struct {
	CTE       *CTE
	Columns   []ColumnID
	Positions []int
}

// Filter keeps the rows for which every condition is true.
type Filter struct {
	Input      Node
	Conditions []*Expr
}

// Definition gives a column its value.
type Definition struct {
	Column ColumnID
	Expr   *Expr
}

// Project adds columns, computed from its input's, to those of its input.
type Project struct {
	Input       Node
	Definitions []Definition
}

// JoinKind says which rows a join gives.
type JoinKind uint8

// The binder makes the first four. The optimizer makes the rest.
const (
	InnerJoin     JoinKind = iota
	LeftJoin               // also left rows without a match
	RightJoin              // also right rows without a match
	FullJoin               // also rows of either side without a match
	SemiJoin               // left rows that have a match
	AntiJoin               // left rows that have none
	RightSemiJoin          // right rows that have a match; only in a score
	RightAntiJoin          // right rows that have none; only in a score
	SingleJoin             // a left join in which a second match is an error
	MarkJoin               // each left row, and a boolean about its matches
)

func (k JoinKind) String() string {
	return [...]string{
		"inner", "left", "right", "full", "semi", "anti", "right semi", "right anti", "single", "mark",
	}[k]
}

// Join pairs the rows for which every condition is true.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	Conditions  []*Expr
	// Lateral says that Right may read Left's columns.
	Lateral bool
	// Row, if set, tells the left rows of a lateral join apart, and grows in their order.
	// Right is then computed anew for each of them, because it is volatile.
	Row ColumnID
	// Mark is a MarkJoin's column: the OR of Test over the row's matches, in
	// three-valued logic. Without a Test it says whether there is a match.
	Mark ColumnID
	Test *Expr
}

// AggregateCall computes one column for each group.
type AggregateCall struct {
	Column   ColumnID
	Func     *function.Aggregate
	Args     []ColumnID
	Distinct bool
	// Filter, if set, is a boolean column that picks the rows that count.
	Filter ColumnID
}

// Aggregate gives Keys and Calls for each group. Without keys there is always one
// group. Without calls it is DISTINCT.
type Aggregate struct {
	Input Node
	Keys  []ColumnID
	Calls []AggregateCall
	// Carried are input columns that Keys determine. They are given too, from any
	// row of the group.
	Carried []ColumnID
}

// NoLimit is the Count of a Limit that only skips rows.
const NoLimit = -1

// Limit skips Offset rows in Order and keeps Count, for each value of Per.
// DISTINCT ON is a Limit with Per and a Count of 1.
type Limit struct {
	Input         Node
	Per           []ColumnID
	Order         []SortKey
	Offset, Count int64
}

// Union gives all rows of its branches: Columns[i] is Sources[b][i] of branch b,
// which has the same kind, and the same modifiers if Columns[i] has any.
type Union struct {
	Branches []Node
	Sources  [][]ColumnID
	Columns  []ColumnID
}

// Inputs implements Node.
func (*Scan) Inputs() []*Node { return nil }

// Inputs implements Node.
func (*Values) Inputs() []*Node { return nil }

// Inputs implements Node.
func (*Generate) Inputs() []*Node { return nil }

// Inputs implements Node. The CTE is not an input, because it is shared.
func (*CTERef) Inputs() []*Node { return nil }

// Inputs implements Node.
func (n *Filter) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Project) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Join) Inputs() []*Node { return []*Node{&n.Left, &n.Right} }

// Inputs implements Node.
func (n *Aggregate) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Limit) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Union) Inputs() []*Node {
	inputs := make([]*Node, len(n.Branches))
	for i := range inputs {
		inputs[i] = &n.Branches[i]
	}
	return inputs
}

// Types returns the types of the result's columns.
func (q *Query) Types() []column.Type { return q.Columns.Types(q.Output) }
