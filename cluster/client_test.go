package cluster

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// user is a connection to a server that has a cluster.
type user struct {
	*pgconn.PgConn
	t *testing.T
}

func connect(t *testing.T, config *pgconn.Config) user {
	t.Helper()
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Conn().Close() })
	return user{conn, t}
}

// try returns the last statement's rows, a line each, or else its command tag.
func (u user) try(sql string) (string, error) {
	results, err := u.Exec(u.t.Context(), sql).ReadAll()
	if err != nil {
		return "", err
	}
	last := results[len(results)-1]
	if last.FieldDescriptions == nil {
		return last.CommandTag.String(), nil
	}
	lines := make([]string, len(last.Rows))
	for i, row := range last.Rows {
		for _, value := range row {
			lines[i] += " " + string(value)
		}
		lines[i] = lines[i][1:]
	}
	return strings.Join(lines, "\n"), nil
}

func (u user) do(sql string) string {
	u.t.Helper()
	answer, err := u.try(sql)
	require.NoError(u.t, err, sql)
	return answer
}

func (u user) fail(sql string) *pgconn.PgError {
	u.t.Helper()
	_, err := u.try(sql)
	failure, ok := errors.AsType[*pgconn.PgError](err)
	require.True(u.t, ok, "%s: %v", sql, err)
	return failure
}
