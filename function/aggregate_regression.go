package function

import "github.com/tutti-sql/tutti/function/accumulate"

func declareRegression(t *table) {
	summary := arrayOf(tFloat8)
	merge := step("merge_pairs", summary, summary, stateOf(accumulate.NewPairsMerger)).selfCombining()
	pairs := step("pairs", tFloat8, summary, stateOf(accumulate.NewPairs)).combinedBy(merge)
	pairs.Args = takes(tFloat8, tFloat8)
	t.composed("regr_count", tFloat8, tInt8, accumulate.CountPairs, "Counts the pairs without a null.",
		pairs).Args = pairs.Args
	for _, s := range accumulate.Statistics {
		t.composed(s.Name, tFloat8, tFloat8, s.Finish, s.Doc, pairs).Args = pairs.Args
	}
}
