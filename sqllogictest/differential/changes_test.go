package differential_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tutti-sql/tutti/sqllogictest/differential"
)

var statements = flag.Int("statements", 1500, "how many statements TestRandomChanges runs")

const statementsPerRound = 100

// TestRandomChanges runs sequences of statements that change tables with constraints.
func TestRandomChanges(t *testing.T) {
	counts := playRounds(t, "changes_", *statements, statementsPerRound, differential.NewChangeRound, playChanges)
	if *statements >= 10*statementsPerRound && !t.Failed() {
		assert.Greater(t, counts[differential.SameRows].Load(), counts[differential.BothFail].Load(),
			"most statements should succeed")
	}
}

// playChanges runs a round, and reports whether its server should go on to another.
func playChanges(t *testing.T, round *differential.ChangeRound, seed uint64, statements int, counts *tally) bool {
	for i := 0; i < statements && counts[differential.Different].Load() < *maxDifferences; i++ {
		outcome, err := round.Next(t.Context())
		counts[outcome.Verdict].Add(1)
		if outcome.Verdict == differential.Different {
			t.Errorf("-seed %d -statements %d:\n%s", seed, i+1, outcome.Reproduction)
			return assert.NoError(t, err)
		}
	}
	return counts[differential.Different].Load() < *maxDifferences
}
