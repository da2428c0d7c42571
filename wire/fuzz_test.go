package wire_test

import (
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	p "github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

// FuzzProtocol sends any bytes, before or after logging in. The server must not
// report an internal error, and must let go of the connection when the client does.
func FuzzProtocol(f *testing.F) {
	add := func(loggedIn bool, messages ...p.FrontendMessage) {
		var data []byte
		for _, message := range messages {
			var err error
			data, err = message.Encode(data)
			require.NoError(f, err)
		}
		f.Add(loggedIn, data)
	}
	add(false, &p.SSLRequest{},
		&p.StartupMessage{ProtocolVersion: p.ProtocolVersion30, Parameters: map[string]string{"user": "tutti"}},
		&p.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("n,,n=,r=abc")},
		&p.SASLResponse{Data: []byte("c=biws,r=abc,p=AA==")})
	add(false, &p.CancelRequest{ProcessID: 1, SecretKey: []byte("abcd")})
	add(true, &p.Parse{Name: "s", Query: "SELECT $1::int, $2::numeric"}, &p.Describe{ObjectType: 'S', Name: "s"},
		&p.Bind{
			PreparedStatement: "s", ParameterFormatCodes: []int16{1, 0},
			Parameters: [][]byte{{0, 0, 0, 1}, []byte("1.5")}, ResultFormatCodes: []int16{1},
		},
		&p.Execute{MaxRows: 1}, &p.Close{ObjectType: 'P'}, &p.Sync{})
	add(true, &p.Query{String: "BEGIN; CREATE TABLE t (a int); COPY t FROM STDIN"}, &p.CopyData{Data: []byte("1\n")},
		&p.CopyDone{})

	server := wiretest.Start(f, session.Options{})
	f.Fuzz(func(t *testing.T, loggedIn bool, data []byte) {
		var client *rawClient
		if loggedIn {
			client, _ = logIn(t, server)
		} else {
			client = dial(t, server)
		}
		_, _ = client.socket.Write(data) // the server may already have hung up
		_ = client.socket.(*net.TCPConn).CloseWrite()
		for {
			message, err := client.frontend.Receive()
			if err != nil {
				break
			}
			if failure, ok := message.(*p.ErrorResponse); ok {
				require.NotEqual(t, string(sqlerr.InternalError), failure.Code, failure.Message)
			}
		}
		_, err := io.Copy(io.Discard, client.socket)
		require.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	})
}

func TestJobStopsWhenItsClientVanishes(t *testing.T) {
	server := start(t)
	observer, err := pgconn.ConnectConfig(t.Context(), server.Config(t))
	require.NoError(t, err)
	defer observer.Close(t.Context())
	jobsAre := func(state string) func() bool {
		return func() bool {
			query := "SELECT FROM apt.jobs WHERE statement LIKE 'SELECT max%' AND state = $1"
			return len(observer.ExecParams(t.Context(), query, [][]byte{[]byte(state)}, nil, nil, nil).Read().Rows) == 1
		}
	}
	client, _ := logIn(t, server)
	client.frontend.Send(&p.Query{String: "SELECT max(n) FROM generate_series(1, 1000000000000000) n"})
	require.NoError(t, client.frontend.Flush())
	require.Eventually(t, jobsAre("running"), patience, time.Millisecond)
	require.NoError(t, client.socket.Close())
	require.Eventually(t, jobsAre("aborted"), patience, time.Millisecond)
}
