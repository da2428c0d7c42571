package wire_test

import (
	"io"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	p "github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/wire"
)

func failure(t *testing.T, err error) *pgconn.PgError {
	t.Helper()
	var e *pgconn.PgError
	require.ErrorAs(t, err, &e)
	return e
}

func TestLogInFailures(t *testing.T) {
	server := start(t)
	check := func(code, message string, change func(*pgconn.Config)) {
		t.Helper()
		config := server.Config(t)
		change(config)
		_, err := pgconn.ConnectConfig(t.Context(), config)
		e := failure(t, err)
		assert.Equal(t, []string{"FATAL", code, message}, []string{e.Severity, e.Code, e.Message})
	}
	check("28P01", `password authentication failed for user "tutti"`, func(c *pgconn.Config) { c.Password = "wrong" })
	check("28P01", `password authentication failed for user "nobody"`, func(c *pgconn.Config) { c.User = "nobody" })
	check("3D000", `database "other" does not exist`, func(c *pgconn.Config) { c.Database = "other" })
	check("42704", `unrecognized configuration parameter "x"`, func(c *pgconn.Config) { c.RuntimeParams["x"] = "1" })
	check("0A000", `client_encoding "BIG5" is not supported`, func(c *pgconn.Config) {
		c.RuntimeParams["client_encoding"] = "BIG5"
	})
	check("42601", `invalid command-line argument for server process: -x`, func(c *pgconn.Config) {
		c.RuntimeParams["options"] = "-x"
	})
}

func TestStartupParameters(t *testing.T) {
	config := start(t).Config(t)
	config.RuntimeParams["options"] = `-c search_path=a,\ b --application-name=lost -cTimeZone=Asia/Tokyo`
	config.RuntimeParams["application_name"] = "won"
	config.MaxProtocolVersion = "3.2"
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	require.NoError(t, conn.Exec(t.Context(), "SET search_path = c; RESET ALL").Close())
	for name, want := range map[string]string{
		"search_path": "a, b", "application_name": "won", "TimeZone": "Asia/Tokyo",
		"server_version": "18.0", "standard_conforming_strings": "on", "session_authorization": "tutti",
	} {
		assert.Equal(t, want, conn.ParameterStatus(name), name)
	}
	assert.Len(t, conn.SecretKey(), 32)
}

func TestNegotiation(t *testing.T) {
	server := start(t)
	hello := func(version uint32, name string) *p.StartupMessage {
		return &p.StartupMessage{ProtocolVersion: version, Parameters: map[string]string{"user": "tutti", name: "x"}}
	}
	c := dial(t, server)
	for _, request := range []p.FrontendMessage{&p.GSSEncRequest{}, &p.SSLRequest{}} {
		c.frontend.Send(request)
		require.NoError(t, c.frontend.Flush())
		answer, err := io.ReadAll(io.LimitReader(c.socket, 1))
		require.NoError(t, err)
		assert.Equal(t, "N", string(answer))
	}
	c.check("Negotiate 2 [], AuthenticationSASL", hello(3<<16|9999, "application_name"))
	c.check("FATAL 08P01, closed", query("SELECT 1"))

	dial(t, server).check("Negotiate 0 [_pq_.new], AuthenticationSASL, FATAL 08P01, closed",
		hello(3<<16, "_pq_.new"), &p.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("junk")})
	dial(t, server).check("FATAL 0A000, closed", hello(2<<16, "application_name"))
	c = dial(t, server)
	c.write("GET ")
	c.check("FATAL 08P01, closed")
}

func TestLoginTimeout(t *testing.T) {
	server := start(t, func(s *wire.Server) { s.LoginTimeout = time.Millisecond })
	_, err := io.ReadAll(dial(t, server).socket)
	assert.NoError(t, err, "the server hangs up")
}

func TestConnectionLimit(t *testing.T) {
	server := start(t, func(s *wire.Server) { s.MaxConnections = 1 })
	first, _ := logIn(t, server)
	_, err := pgconn.ConnectConfig(t.Context(), server.Config(t))
	assert.Equal(t, "53300", failure(t, err).Code)
	first.check("closed", &p.Terminate{})
	logIn(t, server)
}

func TestListenKeepsToLoopback(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		_, err := wire.Listen(address, false)
		assert.ErrorIs(t, err, wire.ErrNotLoopback, address)
	}
}
