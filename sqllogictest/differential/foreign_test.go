package differential_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/sqllogictest/differential"
	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

// TestForeignTables shows that what is sent to a server means the same there. Its queries
// are slow to plan, so it runs a twentieth as many.
func TestForeignTables(t *testing.T) {
	config := pgtest.Start(t).Config(t)
	reference := connect(t, config)
	tutti := connect(t, wiretest.Start(t, session.Options{Nodes: configs.LocalNodes(2)}).Config(t))
	require.NoError(t, tutti.Exec(t.Context(),
		fmt.Sprintf(`CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '%s', port '%d');
		CREATE USER MAPPING FOR PUBLIC SERVER far OPTIONS (user '%s', password '%s')`, config.Host, config.Port,
			config.User, config.Password)).Close())
	var counts tally
	for left, seed := *queries/20, *firstSeed; left > 0; left, seed = left-queriesPerRound, seed+1 {
		round := differential.NewRound(seed, reference, tutti)
		round.Server = "far"
		if !play(t, round, seed, min(queriesPerRound, left), &counts) {
			break
		}
	}
	t.Log(&counts)
}
