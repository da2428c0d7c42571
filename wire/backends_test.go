package wire_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

func TestSessionsAreListedAndSignalled(t *testing.T) {
	server, ctx := wiretest.Start(t, session.Options{}), t.Context()
	open := func() *pgx.Conn {
		conn, err := pgx.Connect(ctx, fmt.Sprintf("postgres://%s:%s@%s/%s", session.Superuser, wiretest.Password,
			server.Address, session.Database))
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close(context.Background()) })
		return conn
	}
	watcher, sleeper := open(), open()
	ask := func(query string) (answer string, err error) {
		err = watcher.QueryRow(ctx, query, int32(sleeper.PgConn().PID())).Scan(&answer)
		return answer, err
	}
	code := func(err error) string {
		var refusal *pgconn.PgError
		require.ErrorAs(t, err, &refusal)
		return refusal.Code
	}

	_, err := watcher.Exec(ctx, "CREATE ROLE stranger; SET ROLE stranger")
	require.NoError(t, err)
	seen, err := ask("SELECT query FROM pg_stat_activity WHERE pid = $1")
	require.NoError(t, err)
	assert.Equal(t, "<insufficient privilege>", seen)
	_, err = ask("SELECT pg_terminate_backend($1)::text")
	assert.Equal(t, "42501", code(err))
	_, err = watcher.Exec(ctx, "RESET ROLE")
	require.NoError(t, err)

	_, err = sleeper.Exec(ctx, "ALTER ROLE stranger PASSWORD 'secret'")
	require.NoError(t, err)
	seen, err = ask("SELECT query FROM pg_stat_activity WHERE pid = $1")
	require.NoError(t, err)
	assert.NotContains(t, seen, "secret")

	for _, signal := range []struct{ function, code string }{
		{"pg_cancel_backend", "57014"}, {"pg_terminate_backend", "57P01"},
	} {
		ended := make(chan error)
		go func() {
			_, err := sleeper.Exec(ctx, "SELECT pg_sleep(60)")
			ended <- err
		}()
		require.Eventually(t, func() bool {
			seen, _ := ask("SELECT state || ': ' || query FROM pg_stat_activity WHERE pid = $1")
			return seen == "active: SELECT pg_sleep(60)"
		}, time.Minute, time.Millisecond)
		_, err = ask("SELECT " + signal.function + "($1)::text")
		require.NoError(t, err)
		assert.Equal(t, signal.code, code(<-ended))
	}
}
