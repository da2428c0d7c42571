//go:build clients

package clients

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
)

func TestDrivers(t *testing.T) {
	servers := start(t)
	for _, name := range []string{"psycopg2", "psycopg3", "asyncpg", "pandas"} {
		t.Run(name, func(t *testing.T) { servers.comparePython(t, "driver_"+name+".py") })
	}
	t.Run("pgJDBC", func(t *testing.T) { servers.compareJava(t, "Driver.java") })
	t.Run("node-postgres", func(t *testing.T) { servers.compare(t, installed(t, "node"), "testdata/driver_node.js") })
	t.Run("psqlODBC", func(t *testing.T) {
		program := filepath.Join(t.TempDir(), "driver_odbc")
		output, err := exec.Command("cc", "-o", program, "testdata/driver_odbc.c", "-lodbc").CombinedOutput()
		require.NoError(t, err, "%s", output)
		servers.compare(t, program)
	})
	t.Run("pgx", func(t *testing.T) { servers.compareWith(t, func(s server) string { return usePgx(t, s) }) })
}

func TestRolesAndGrants(t *testing.T) {
	start(t).compare(t, pgtest.Program(t, "psql"), "--no-psqlrc", "--echo-queries", "--file=testdata/access.sql")
}
