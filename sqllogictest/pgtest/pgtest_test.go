package pgtest_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
)

func TestServerSortsAndFoldsTextAsTuttiDoes(t *testing.T) {
	server := pgtest.Start(t)
	psql := exec.Command(pgtest.Program(t, "psql"), "-XAt", "-c", "SELECT 'B' < 'a', upper(U&'\\00E9') = U&'\\00C9'",
		server.URL)
	output, err := psql.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, "t|t\n", string(output))
}
