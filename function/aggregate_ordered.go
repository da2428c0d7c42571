package function

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function/accumulate"
)

// Ordering is the order in which an aggregate must be given each group's rows.
type Ordering struct {
	// Keys name the call's arguments by position.
	Keys []column.SortKey
	// Passed is how many of those the accumulator takes. The rest are only sorted on.
	Passed int
	// SkipsNulls leaves out the rows whose first key is null.
	SkipsNulls bool
}

// Positional is an Accumulator that picks rows by their place in their group. It is
// told the size of every group, and then given the groups one after another.
type Positional interface{ Expect(sizes []int64) }

// Selecting is an Accumulator that picks among its last argument's values by their order. If
// they are words, it can instead be given each group's all at once, and in any order.
type Selecting interface {
	AddUnsorted(group int32, values *accumulate.Unsorted) error
}

// OrderedBy returns a copy of a that takes its rows in an order, and so cannot be split.
func (a *Aggregate) OrderedBy(o Ordering) *Aggregate {
	ordered := *a
	ordered.Order, ordered.Split = &o, nil
	ordered.New = func(args []column.Type, result column.Type) Accumulator { return a.New(args[:o.Passed], result) }
	return ordered.madeFrom(a, Recipe{Step: orderStep, Order: &o})
}

// Same reports whether two aggregates of one statement compute the same from the same arguments.
func (a *Aggregate) Same(b *Aggregate) bool {
	return a.Name == b.Name && a.Result == b.Result && slices.Equal(a.Args, b.Args) &&
		(a.Order == nil) == (b.Order == nil) &&
		(a.Order == nil || a.Order.Passed == b.Order.Passed && slices.Equal(a.Order.Keys, b.Order.Keys))
}

// IsOrderedSet reports whether the name is that of an aggregate that needs WITHIN GROUP.
func IsOrderedSet(name string) bool {
	return name == "percentile_cont" || name == "percentile_disc" || name == "mode" || WindowNamed(name).Ranks()
}

// OrderedSet returns such an aggregate for values of a type, which come last among its
// arguments and are never null. many says that it takes an array of fractions.
func OrderedSet(name string, values column.Type, many bool) *Aggregate {
	a := &Aggregate{Name: name, Args: takes(tFloat8, values), Result: values}
	if many {
		a.Args[0], a.Result = arrayOf(tFloat8), arrayOf(values)
	}
	a.New = func(_ []column.Type, result column.Type) Accumulator {
		return accumulate.NewPercentiles(values, result, many, name == "percentile_cont")
	}
	if name == "mode" {
		a.Args, a.New = takes(values), stateOf(accumulate.NewMode)
	}
	return a.madeFrom(nil, Recipe{Step: orderedSetStep, Name: name, Type: values, Flag: many})
}

// Hypothetical returns the aggregate that ranks a row which is not there, WITHIN GROUP. Its
// argument is 1 for each row that counts as coming before that one, and 0 for the others.
func (w Window) Hypothetical() (*Aggregate, error) {
	a := &Aggregate{Name: w.String(), Args: takes(tInt4), Result: tInt8}
	if w >= PercentRank {
		a.Result = tFloat8
	}
	sum, err := ResolveAggregate("sum", a.Args)
	a.New = func([]column.Type, column.Type) Accumulator {
		return &composite{
			result: a.Result, finish: w.finishHypothetical, summaries: []*column.Vector{{}, {}},
			parts: []Accumulator{sum.New(a.Args, tInt8), accumulate.NewCount(a.Args, tInt8)},
		}
	}
	return a, err
}

func (w Window) finishHypothetical(args []*column.Vector, out *column.Vector) error {
	for i, before := range args[0].Words {
		rows := args[1].Words[i]
		if rows == 0 {
			before = 0
		}
		switch w {
		case PercentRank:
			out.Floats()[i] = float64(before) / float64(max(rows, 1))
		case CumeDist:
			out.Floats()[i] = float64(before+1) / float64(rows+1)
		default:
			out.Words[i] = before + 1
		}
	}
	return nil
}
