package differential_test

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/sqllogictest/differential"
	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

var (
	firstSeed      = flag.Uint64("seed", 1, "the first round's seed; each further round takes the next")
	queries        = flag.Int("queries", 3000, "how many queries to run")
	maxDifferences = flag.Int64("differences", 1, "stop after this many differences")
	strict         = flag.Bool("strict", false, "report errors on Tutti alone even where SQL allows them")
)

const queriesPerRound = 250

// chunkRows has a server for each size of stored chunk. 0 is the default. A round's seed picks its server.
var chunkRows = []int{0, 7, 64}

// tally counts the queries of each verdict.
type tally [differential.Different + 1]atomic.Int64

func (t *tally) String() string {
	var text string
	for verdict := range t {
		text += fmt.Sprintf("\n%7d %s", t[verdict].Load(), differential.Verdict(verdict))
	}
	return text
}

func TestRandomQueries(t *testing.T) {
	counts := playRounds(t, "chunks_", *queries, queriesPerRound, differential.NewRound, play)
	if *queries >= queriesPerRound*len(chunkRows) {
		assert.Greater(t, counts[differential.SameRows].Load(), counts[differential.NoRows].Load(),
			"most queries should give rows")
	}
}

// playRounds deals rounds to one pair of servers for each chunk size, until total statements have
// run. A pair stops early once play returns false.
func playRounds[R any](
	t *testing.T, databasePrefix string, total, perRound int,
	newRound func(seed uint64, reference, tutti *pgconn.PgConn) R,
	play func(t *testing.T, round R, seed uint64, statements int, counts *tally) bool,
) *tally {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the heap is small, and short-lived
	postgres := pgtest.Start(t)
	var counts tally
	var running sync.WaitGroup
	for server, rows := range chunkRows {
		reference := connect(t, newDatabase(t, postgres, fmt.Sprint(databasePrefix, rows)))
		tutti := connect(t, wiretest.Start(t, session.Options{Nodes: configs.LocalNodes(2), ChunkRows: rows}).Config(t))
		running.Go(func() {
			for done, seed := 0, *firstSeed; done < total; done, seed = done+perRound, seed+1 {
				if seed%uint64(len(chunkRows)) != uint64(server) {
					continue
				}
				if !play(t, newRound(seed, reference, tutti), seed, min(perRound, total-done), &counts) {
					return
				}
			}
		})
	}
	running.Wait()
	t.Log(&counts)
	return &counts
}

// play runs a round, and reports whether its server should go on to another.
func play(t *testing.T, round *differential.Round, seed uint64, queries int, counts *tally) bool {
	round.Strict = *strict
	for i := range queries {
		if counts[differential.Different].Load() >= *maxDifferences {
			return false
		}
		outcome, err := round.Next(t.Context())
		counts[outcome.Verdict].Add(1)
		if outcome.Verdict == differential.Different {
			t.Errorf("-seed %d -queries %d, on 2 nodes with ChunkRows %d:\n%s", seed, i+1,
				chunkRows[seed%uint64(len(chunkRows))], outcome.Reproduction)
		}
		if !assert.NoError(t, err) {
			_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1) // shows where a deadlock lies
			return false
		}
	}
	return true
}

func newDatabase(t *testing.T, server *pgtest.Server, name string) *pgconn.Config {
	config := server.Config(t)
	require.NoError(t, connect(t, config).Exec(t.Context(), "CREATE DATABASE "+name).Close())
	config = config.Copy()
	config.Database = name
	return config
}

func connect(t *testing.T, config *pgconn.Config) *pgconn.PgConn {
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Conn().Close() })
	return conn
}
