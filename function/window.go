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
	// FirstComer is for the binder alone, and is the only call of a window without a partitioning.
	// It is true unless an earlier row for which it was true has the same value in one of its
	// arguments. Those are null, which equals nothing, or numbers from a plan.Sequence.
	FirstComer
)

var windowNames = []string{
	"", "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile",
	"lag", "lead", "first_value", "last_value", "nth_value", "first_comer",
}

// WindowNamed returns the window function that has the name, or 0.
func WindowNamed(name string) Window {
	return Window(max(slices.Index(windowNames[:FirstComer], name), 0))
}

func (w Window) String() string { return windowNames[w] }

// Counts reports whether w numbers a row by the rows before it alone.
func (w Window) Counts() bool { return w == RowNumber || w == Rank || w == DenseRank }

// Ranks reports whether w gives the same for all rows that tie in the window's order.
func (w Window) Ranks() bool { return w >= Rank && w <= CumeDist }

// UsesFrame reports whether the frame has a bearing on the result.
func (w Window) UsesFrame() bool { return w == 0 || w >= FirstValue && w <= NthValue }
