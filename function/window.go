package function

import "slices"

// Window names a function that exists only with OVER. The zero value is none: the
// call is of an aggregate.
type Window uint8

// The window functions.
const (
	RowNumber Window = iota + 1
	Rank
	DenseRank
	PercentRank
	CumeDist
	Ntile
	Lag
	Lead
	FirstValue
	LastValue
	NthValue
)

var windowNames = []string{
	"", "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile",
	"lag", "lead", "first_value", "last_value", "nth_value",
}

// WindowNamed returns the window function that has the name, or 0.
func WindowNamed(name string) Window { return Window(max(slices.Index(windowNames, name), 0)) }

func (w Window) String() string { return windowNames[w] }

// Counts reports whether w numbers a row by the rows before it alone.
func (w Window) Counts() bool { return w == RowNumber || w == Rank || w == DenseRank }

// UsesFrame reports whether the frame has a bearing on the result.
func (w Window) UsesFrame() bool { return w == 0 || w >= FirstValue }
