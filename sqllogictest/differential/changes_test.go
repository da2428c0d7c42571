package differential_test

import (
	"flag"
	"fmt"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/sqllogictest/differential"
	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

var statements = flag.Int("statements", 1500, "how many statements TestRandomChanges runs")

const statementsPerRound = 100

// TestRandomChanges runs sequences of statements that change tables with constraints.
func TestRandomChanges(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	postgres := pgtest.Start(t)
	var counts tally
	var running sync.WaitGroup
	for server, rows := range chunkRows {
		reference := connect(t, newDatabase(t, postgres, fmt.Sprint("changes_", rows)))
		tutti := connect(t, wiretest.Start(t, session.Options{Nodes: configs.LocalNodes(2), ChunkRows: rows}).Config(t))
		running.Go(func() {
			for done, seed := 0, *firstSeed; done < *statements; done, seed = done+statementsPerRound, seed+1 {
				if seed%uint64(len(chunkRows)) != uint64(server) {
					continue
				}
				round := differential.NewChangeRound(seed, reference, tutti)
				if !playChanges(t, round, seed, min(statementsPerRound, *statements-done), &counts) {
					return
				}
			}
		})
	}
	running.Wait()
	t.Log(&counts)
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
