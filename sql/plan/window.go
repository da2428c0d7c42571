package plan

import (
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/function"
)

// Window adds a column for each call to those of its input. A call looks at the rows
// that agree with the current one on Partition, in Order.
type Window struct {
	Input     Node
	Partition []ColumnID
	Order     []SortKey
	// Ties orders the rows that are peers in Order.
	Ties  []SortKey
	Calls []WindowCall
	// Top, if not 0, says that rows of a greater rank may be left out, because a
	// Filter above drops them and no call depends on them.
	Top int64
}

// Inputs implements Node.
func (n *Window) Inputs() []*Node { return []*Node{&n.Input} }

// WindowCall is a call of a window function, or else of an aggregate.
type WindowCall struct {
	Column    ColumnID
	Func      function.Window
	Aggregate *function.Aggregate `json:",omitzero"`
	Args      []ColumnID
	// Filter, if set, is a boolean column that picks the rows that an aggregate sees.
	Filter ColumnID
	Frame  Frame
}

// Frame is the rows of its partition that a call sees from the current one.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    Exclusion
	// Key is what the Limit of a bound is compared with: the sort key, in the limit's type.
	Key ColumnID
}

// FrameUnit says what the offsets of a frame measure.
type FrameUnit uint8

// The units. A group is a run of peers: rows that tie in the window's order.
const (
	RangeFrame FrameUnit = iota
	RowsFrame
	GroupsFrame
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Offset is a number of rows or groups, or a distance between the words of a sort key.
	Offset int64
	// Limit, if set, stands in for Offset. It has the sort key's value at the bound.
	Limit ColumnID
}

// BoundKind says on which side of the current row a bound lies.
type BoundKind uint8

// An unbounded start is the partition's first row, and an unbounded end its last.
const (
	Unbounded BoundKind = iota
	Preceding
	CurrentRow
	Following
)

// Exclusion says which rows around the current one a frame leaves out.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNone Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// VisitOperands visits the place of each column that the call reads.
func (c *WindowCall) VisitOperands(visit func(*ColumnID)) {
	visitEach(c.Args, visit)
	for _, id := range []*ColumnID{&c.Filter, &c.Frame.Key, &c.Frame.Start.Limit, &c.Frame.End.Limit} {
		if *id != 0 {
			visit(id)
		}
	}
}

func (n *Window) visitOperands(visit func(*ColumnID)) {
	visitEach(n.Partition, visit)
	visitOrder(n.Order, visit)
	visitOrder(n.Ties, visit)
	for i := range n.Calls {
		n.Calls[i].VisitOperands(visit)
	}
}

// SeesTies reports whether the order among peers can change the call's result.
func (c *WindowCall) SeesTies() bool {
	if c.Aggregate == nil {
		return !c.Func.Ranks()
	}
	f := c.Frame
	return c.Aggregate.SeesOrder() || f.Unit == RowsFrame && (f.Start.Kind != Unbounded || f.End.Kind != Unbounded)
}

// Defined returns the columns of the calls.
func (n *Window) Defined() ColumnSet {
	var s ColumnSet
	for _, c := range n.Calls {
		s.Add(c.Column)
	}
	return s
}

// Describe spells the call much as SQL does. It leaves out the default frame.
func (c *WindowCall) Describe(name func(ColumnID) string) string {
	text := c.Func.String()
	if c.Aggregate != nil {
		text = c.Aggregate.Name
	}
	text += "(" + format.Join(c.Args, ", ", name) + ")"
	if c.Filter != 0 {
		text += " FILTER (WHERE " + name(c.Filter) + ")"
	}
	f := c.Frame
	if !c.Func.UsesFrame() || f == (Frame{End: FrameBound{Kind: CurrentRow}}) {
		return text
	}
	return strings.Join([]string{
		text, [...]string{"RANGE", "ROWS", "GROUPS"}[f.Unit], "BETWEEN",
		f.Start.describe("PRECEDING", name), "AND", f.End.describe("FOLLOWING", name),
	}, " ") + [...]string{"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"}[f.Exclude]
}

func (b FrameBound) describe(side string, name func(ColumnID) string) string {
	switch {
	case b.Kind == Unbounded:
		return "UNBOUNDED " + side
	case b.Kind == CurrentRow:
		return "CURRENT ROW"
	case b.Limit != 0:
		return name(b.Limit)
	case b.Kind == Preceding:
		return strconv.FormatInt(b.Offset, 10) + " PRECEDING"
	}
	return strconv.FormatInt(b.Offset, 10) + " FOLLOWING"
}
