package differential_test

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/pprof"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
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
	maxDifferences = flag.Int("differences", 1, "stop after this many differences")
	strict         = flag.Bool("strict", false, "report errors on Tutti alone even where SQL allows them")
)

const queriesPerRound = 250

// chunkRows has a server for each size of stored chunk. 0 is the default.
var chunkRows = []int{0, 7, 64}

func TestRandomQueries(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the heap is small, and short-lived
	postgres := connect(t, pgtest.Start(t).Config(t))
	var servers []*pgconn.PgConn
	for _, rows := range chunkRows {
		server := wiretest.Start(t, session.Options{Nodes: configs.LocalNodes(2), ChunkRows: rows})
		servers = append(servers, connect(t, server.Config(t)))
	}

	var tally [differential.Different + 1]int
	defer func() { t.Log(summary(tally[:])) }()
	var round *differential.Round
	for i := 0; i < *queries && tally[differential.Different] < *maxDifferences; i++ {
		seed := *firstSeed + uint64(i/queriesPerRound)
		server := seed % uint64(len(servers))
		if i%queriesPerRound == 0 {
			round = differential.NewRound(seed, postgres, servers[server])
			round.Strict = *strict
		}
		outcome, err := round.Next(t.Context())
		if tally[outcome.Verdict]++; outcome.Verdict == differential.Different {
			t.Errorf("-seed %d -queries %d, on 2 nodes with ChunkRows %d:\n%s", seed, i%queriesPerRound+1, chunkRows[server], outcome.Reproduction)
		}
		if err != nil {
			_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1) // shows where a deadlock lies
			t.Fatal(err)
		}
	}
	require.Greater(t, tally[differential.SameRows], tally[differential.NoRows], "most queries should give rows")
}

func connect(t *testing.T, config *pgconn.Config) *pgconn.PgConn {
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Conn().Close() })
	return conn
}

func summary(tally []int) string {
	var text string
	for verdict, count := range tally {
		text += fmt.Sprintf("\n%7d %s", count, differential.Verdict(verdict))
	}
	return text
}
