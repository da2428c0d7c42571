//go:build clients

package clients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
)

// startWithSchema starts both servers with testdata/schema.sql in them.
func startWithSchema(t *testing.T) pair {
	t.Helper()
	servers := start(t)
	schema, err := os.ReadFile(filepath.Join("testdata", "schema.sql"))
	require.NoError(t, err)
	servers.exec(t, string(schema))
	return servers
}

func TestCatalog(t *testing.T) {
	servers := startWithSchema(t)
	for name, psql := range map[string]string{
		"psql 18": pgtest.Program(t, "psql"), "the system's psql": installed(t, "psql"),
	} {
		t.Run(name, func(t *testing.T) {
			servers.compare(t, psql, "-X", "-f", filepath.Join("testdata", "describe.psql"))
			servers.compare(t, installed(t, "python"), filepath.Join("testdata", "completion.py"), psql)
		})
	}
	t.Run("information_schema", func(t *testing.T) {
		servers.compare(t, pgtest.Program(t, "psql"), "-X", "-v", "ON_ERROR_STOP=1", "-f",
			filepath.Join("testdata", "information.psql"))
	})
	t.Run("DatabaseMetaData", func(t *testing.T) { servers.compareJava(t, "Metadata.java") })
	t.Run("SQLAlchemy", func(t *testing.T) { servers.comparePython(t, "reflection.py") })
}

// dump leaves out the comments, which name the server's version.
func (s server) dump(t *testing.T, database string, args ...string) string {
	t.Helper()
	var kept strings.Builder
	for line := range strings.Lines(s.run(t, pgtest.Program(t, "pg_dump"),
		append(args, "--restrict-key=key", database)...)) {
		if !strings.HasPrefix(line, "-- Dumped") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// restore runs a dump in a new database.
func (s server) restore(t *testing.T, database, dump string) {
	t.Helper()
	execute(t, s.url(), "CREATE DATABASE "+database)
	file := filepath.Join(t.TempDir(), "dump.sql")
	require.NoError(t, os.WriteFile(file, []byte(dump), 0o600))
	s.run(t, pgtest.Program(t, "psql"), "-X", "-v", "ON_ERROR_STOP=1", "-f", file, database)
}

func TestDump(t *testing.T) {
	servers := startWithSchema(t)
	servers.compareWith(t, func(s server) string { return s.dump(t, "tutti") })
	for database, source := range map[string]server{"from_tutti": servers.tutti, "from_postgres": servers.postgres} {
		t.Run(database, func(t *testing.T) {
			dump := source.dump(t, "tutti")
			servers.compareWith(t, func(s server) string {
				s.restore(t, database, dump)
				return s.run(t, pgtest.Program(t, "psql"), "-X", "-d", database, "-c", `\dp`, "-c", `\d sales.*`,
					"-c", "TABLE sales.daily ORDER BY day") +
					s.dump(t, database, "--data-only")
			})
		})
	}
}
