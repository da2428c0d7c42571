package wire_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	p "github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/wire"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

// startEncrypted returns a server that requires TLS, and the roots by which to trust it.
func startEncrypted(t *testing.T) (*wiretest.Server, *x509.CertPool) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(encoded)
	require.NoError(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	return wiretest.Start(t, session.Options{}, func(s *wire.Server) {
		s.Certificate, s.RequireTLS = &tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key}, true
	}), roots
}

func TestTLS(t *testing.T) {
	server, roots := startEncrypted(t)
	_, err := pgconn.ConnectConfig(t.Context(), server.Config(t))
	assert.Equal(t, "28000", failure(t, err).Code)

	connect := func(options string) *pgconn.PgConn {
		config, err := pgconn.ParseConfig(strings.Replace(server.URL, "disable", "verify-full&"+options, 1))
		require.NoError(t, err)
		config.TLSConfig.RootCAs = roots
		conn, err := pgconn.ConnectConfig(t.Context(), config)
		require.NoError(t, err, options)
		return conn
	}
	watcher := connect("channel_binding=disable")
	running := func() string {
		const count = "SELECT count(*) FROM apt.jobs WHERE state = 'running' AND statement = 'SELECT pg_sleep(60)'"
		return string(watcher.ExecParams(t.Context(), count, nil, nil, nil, nil).Read().Rows[0][0])
	}
	for _, options := range []string{"channel_binding=require", "sslnegotiation=direct"} {
		conn := connect(options)
		conn.Exec(t.Context(), "SELECT pg_sleep(60)")
		require.Eventually(t, func() bool { return running() == "1" }, 30*time.Second, time.Millisecond)
		require.NoError(t, conn.Conn().Close())
		require.Eventually(t, func() bool {
			return running() == "0"
		}, 30*time.Second, 10*time.Millisecond, "the hang-up is seen")
	}
}

func TestDataBeforeTheHandshakeIsRefused(t *testing.T) {
	server, _ := startEncrypted(t)
	socket, err := net.Dial("tcp", server.Address)
	require.NoError(t, err)
	defer socket.Close()
	request, err := (&p.SSLRequest{}).Encode(nil)
	require.NoError(t, err)
	_, err = socket.Write(append(request, "early"...))
	require.NoError(t, err)
	answer, err := io.ReadAll(socket)
	require.NoError(t, err)
	assert.Contains(t, string(answer), "unencrypted data after SSL request")
}

func TestIdleTimeouts(t *testing.T) {
	server := start(t)
	for script, code := range map[string]string{
		"SET idle_in_transaction_session_timeout = 1; BEGIN": "25P03", "SET idle_session_timeout = 1": "57P05",
	} {
		conn, err := pgconn.ConnectConfig(t.Context(), server.Config(t))
		require.NoError(t, err)
		require.NoError(t, conn.Exec(t.Context(), script).Close())
		_, err = conn.ReceiveMessage(t.Context())
		assert.Equal(t, code, failure(t, err).Code)
	}
}

func TestUsersLogInWithTheirPasswords(t *testing.T) {
	server := start(t)
	admin, err := pgconn.ConnectConfig(t.Context(), server.Config(t))
	require.NoError(t, err)
	logIn := func(clause, password string) error {
		require.NoError(t, admin.Exec(t.Context(), "DROP USER IF EXISTS ann; CREATE USER ann "+clause).Close())
		config := server.Config(t)
		config.User, config.Password = "ann", password
		_, err := pgconn.ConnectConfig(t.Context(), config)
		return err
	}
	// This is the verifier of RFC 7677's example.
	const hashed = "SCRAM-SHA-256$4096:W22ZaJ0SNY7soEsUEjb6gQ==$" +
		"WG5d8oPm3OtcPnkdi4Uo7BkeZkBFzpcXkuLmtbsT4qY=:wfPLwcE6nTWhTAmQ7tl2KeoiWGPlZqQxSrmfPwDl2dU="
	assert.NoError(t, logIn("PASSWORD 'é'", "é"))
	assert.NoError(t, logIn("PASSWORD '"+hashed+"'", "pencil"))
	assert.Equal(t, "28P01", failure(t, logIn("", "pencil")).Code)
	assert.Equal(t, "28P01", failure(t, logIn("PASSWORD 'a' VALID UNTIL '-infinity'", "a")).Code)
}
