package session

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func TestNamesThatAreKeywordsAreQuoted(t *testing.T) {
	s := connect(t, open(t, Options{}))
	s.run(`CREATE TABLE t ("time" int UNIQUE) WITH (sort_by = '"time" desc'); CREATE VIEW "select" AS TABLE t`)
	s.expect(`SELECT sort_by FROM apt.data_sets`, `"time" desc`)

	failure := sqlerr.From(s.Run(t.Context(), `INSERT INTO t VALUES (1), (1)`, &recorder{}))
	assert.Equal(t, `Key ("time")=(1) already exists.`, failure.Detail)

	var client recorder
	require.NoError(t, s.Run(t.Context(), `DROP TABLE t CASCADE`, &client))
	assert.Equal(t, []string{`drop cascades to view "select"`}, client.notices)

	s.run(`SET search_path = "select", "user", a`)
	s.expect(`SHOW search_path`, `"select", "user", a`)
}
