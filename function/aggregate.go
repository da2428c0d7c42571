package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function/accumulate"
)

type newAccumulator = func(args []column.Type, result column.Type) Accumulator

// stateOf adapts the constructor of a concrete accumulator.
func stateOf[A Accumulator](construct func([]column.Type, column.Type) A) newAccumulator {
	return func(args []column.Type, result column.Type) Accumulator { return construct(args, result) }
}

// step returns an aggregate that only serves as a step of others, so SQL cannot name it.
func step(name string, arg, result column.Type, state newAccumulator) *Aggregate {
	return &Aggregate{Name: name, Args: takes(arg), Result: result, New: state}
}

// combinedBy says that combine gives a's result from a's results for some of the rows.
func (a *Aggregate) combinedBy(combine *Aggregate) *Aggregate {
	a.Split = &Split{Parts: []Part{{a, combine}}}
	return a
}

// selfCombining says that a combines its own results.
func (a *Aggregate) selfCombining() *Aggregate { return a.combinedBy(a) }

func declareTotals(t *table) {
	const sumDoc = "Adds the values."
	sumState := stateOf(accumulate.NewSum)
	sumCounts := step("sum_counts", tInt8, tInt8, stateOf(accumulate.NewCountSum)).selfCombining()
	t.aggregate("count", nil, tInt8, stateOf(accumulate.NewCount), "Counts the rows.").combinedBy(sumCounts)
	count := t.aggregate("count", takes(Any), tInt8, stateOf(accumulate.NewCount),
		"Counts the values that are not null.").combinedBy(sumCounts)

	sumBigints := step("sum_bigints", tInt8, tInt8, sumState).selfCombining()
	sumNumerics := t.aggregate("sum", takes(tNumeric), tNumeric, sumState, sumDoc).selfCombining()
	for _, sum := range []*Aggregate{
		t.aggregate("sum", takes(tInt2), tInt8, sumState, sumDoc).combinedBy(sumBigints),
		t.aggregate("sum", takes(tInt4), tInt8, sumState, sumDoc).combinedBy(sumBigints),
		t.aggregate("sum", takes(tInt8), tNumeric, sumState, sumDoc).combinedBy(sumNumerics),
		sumNumerics,
	} {
		arg := sum.Args[0]
		t.composed("avg", arg, tNumeric, accumulate.ExactMean, meanDoc, sum, count)
		squares := step("sum_squares", arg, tNumeric, stateOf(accumulate.NewSquareSum)).combinedBy(sumNumerics)
		for _, d := range dispersions {
			t.composed(d.name, arg, tNumeric, d.Exact, d.doc, sum, count, squares)
		}
	}

	t.aggregate("sum", takes(tFloat4), tFloat4, stateOf(accumulate.NewFloatSum), sumDoc).selfCombining()
	sumFloats := t.aggregate("sum", takes(tFloat8), tFloat8, stateOf(accumulate.NewFloatSum), sumDoc).selfCombining()
	summary := arrayOf(tFloat8)
	mergeMoments := step("merge_moments", summary, summary, stateOf(accumulate.NewMomentsMerger)).selfCombining()
	moments := step("moments", tFloat8, summary, stateOf(accumulate.NewMoments)).combinedBy(mergeMoments)
	for _, arg := range floatTypes {
		t.composed("avg", arg, tFloat8, accumulate.FloatMean, meanDoc, sumFloats, count)
		for _, d := range dispersions {
			t.composed(d.name, arg, tFloat8, d.Float, d.doc, moments)
		}
	}

	sumIntervals := t.aggregate("sum", takes(tInterval), tInterval, stateOf(accumulate.NewIntervalSum),
		sumDoc).selfCombining()
	t.composed("avg", tInterval, tInterval, accumulate.IntervalMean, meanDoc, sumIntervals, count)
}

const meanDoc = "Returns the mean."

var dispersions = []struct {
	name string
	accumulate.Dispersion
	doc string
}{
	{"var_pop", accumulate.Dispersion{}, "Returns the variance of a population."},
	{"var_samp", accumulate.Dispersion{Sample: true}, "Returns the variance of a sample."},
	{"variance", accumulate.Dispersion{Sample: true}, "Returns the variance of a sample."},
	{"stddev_pop", accumulate.Dispersion{Root: true}, "Returns the standard deviation of a population."},
	{"stddev_samp", accumulate.Dispersion{Sample: true, Root: true}, "Returns the standard deviation of a sample."},
	{"stddev", accumulate.Dispersion{Sample: true, Root: true}, "Returns the standard deviation of a sample."},
}

func declareReductions(t *table) {
	for _, typ := range comparableTypes() {
		if typ.Family().Extremes {
			t.reduction("min", typ, accumulate.Min, "Returns the least value.")
			t.reduction("max", typ, accumulate.Max, "Returns the greatest value.")
		}
	}
	for _, typ := range append(comparableTypes(), tVarchar) {
		t.reduction("any_value", typ, accumulate.First, "Returns some value that is not null.")
	}
	t.reduction("bool_and", tBool, accumulate.Min, "Says whether all values are true.")
	t.reduction("every", tBool, accumulate.Min, "Says whether all values are true.")
	t.reduction("bool_or", tBool, accumulate.Max, "Says whether any value is true.")
	for _, n := range integerTypes {
		t.reduction("bit_and", n, accumulate.BitAnd, "Returns the bitwise and of the values.")
		t.reduction("bit_or", n, accumulate.BitOr, "Returns the bitwise or of the values.")
		t.reduction("bit_xor", n, accumulate.BitXor, "Returns the bitwise exclusive or of the values.")
	}
	t.aggregate("string_agg", takes(tText, tText), tText, stateOf(accumulate.NewStrings),
		"Joins the values with a delimiter.")
}

// reduction declares an aggregate whose state is one value of its argument's type.
func (t *table) reduction(name string, typ column.Type, operation accumulate.Operation, doc string) {
	t.aggregate(name, takes(typ), typ, func(args []column.Type, result column.Type) Accumulator {
		switch {
		case args[0].IsOrdinal():
			return accumulate.NewWords(operation, args[0], result)
		case typ == tNumeric:
			return accumulate.NewNumericChoice(operation, result)
		}
		return accumulate.NewChoice(operation, result)
	}, doc).selfCombining()
}
