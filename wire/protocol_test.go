package wire_test

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	p "github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/wire"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

// patience only keeps a broken test from hanging.
const patience = 30 * time.Second

func start(t *testing.T, adjustments ...func(*wire.Server)) *wiretest.Server {
	return wiretest.Start(t, session.Options{Nodes: configs.LocalNodes(2)}, adjustments...)
}

// rawClient exchanges single messages with a server.
type rawClient struct {
	t        *testing.T
	socket   net.Conn
	frontend *p.Frontend
}

func newRawClient(t *testing.T, socket net.Conn) *rawClient {
	t.Cleanup(func() { _ = socket.Close() })
	require.NoError(t, socket.SetDeadline(time.Now().Add(patience)))
	return &rawClient{t, socket, p.NewFrontend(socket, socket)}
}

func dial(t *testing.T, server *wiretest.Server) *rawClient {
	socket, err := net.Dial("tcp", server.Address)
	require.NoError(t, err)
	return newRawClient(t, socket)
}

func logIn(t *testing.T, server *wiretest.Server) (*rawClient, *p.CancelRequest) {
	conn, err := pgconn.ConnectConfig(t.Context(), server.Config(t))
	require.NoError(t, err)
	hijacked, err := conn.Hijack()
	require.NoError(t, err)
	return newRawClient(t, hijacked.Conn), &p.CancelRequest{ProcessID: hijacked.PID, SecretKey: hijacked.SecretKey}
}

func (c *rawClient) write(bytes string) {
	_, err := c.socket.Write([]byte(bytes))
	require.NoError(c.t, err)
}

// check sends messages, and expects the replies that want lists between commas.
func (c *rawClient) check(want string, messages ...p.FrontendMessage) {
	c.t.Helper()
	for _, message := range messages {
		c.frontend.Send(message)
	}
	require.NoError(c.t, c.frontend.Flush())
	var got []string
	for range strings.SplitSeq(want, ", ") {
		message, err := c.frontend.Receive()
		if err != nil {
			got = append(got, "closed")
			break
		}
		got = append(got, summary(message))
	}
	require.Equal(c.t, want, strings.Join(got, ", "))
}

func summary(message p.BackendMessage) string {
	switch m := message.(type) {
	case *p.DataRow:
		return fmt.Sprintf("%q", m.Values)
	case *p.CopyData:
		return fmt.Sprintf("%q", m.Data)
	case *p.CommandComplete:
		return string(m.CommandTag)
	case *p.ErrorResponse:
		return m.Severity + " " + m.Code
	case *p.NoticeResponse:
		return m.Severity + " " + m.Code
	case *p.ReadyForQuery:
		return "Ready " + string(m.TxStatus)
	case *p.ParameterStatus:
		return m.Name + "=" + m.Value
	case *p.ParameterDescription:
		return fmt.Sprint("Parameters ", m.ParameterOIDs)
	case *p.NegotiateProtocolVersion:
		return fmt.Sprint("Negotiate ", m.NewestMinorProtocol&0xffff, m.UnrecognizedOptions)
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3.")
}

func query(sql string) *p.Query { return &p.Query{String: sql} }

func parse(sql string) *p.Parse { return &p.Parse{Query: sql} }

var (
	bind    = &p.Bind{}
	execute = &p.Execute{}
	sync    = &p.Sync{}
	flush   = &p.Flush{}
)

func TestSimpleQuery(t *testing.T) {
	c, _ := logIn(t, start(t))
	c.check(`EmptyQueryResponse, Ready I`, query(" ; -- nothing"))
	c.check(`RowDescription, ["1" "" "x"], SELECT 1, CREATE TABLE, INSERT 0 2, Ready I`,
		query("SELECT 1, NULL, 'x'; CREATE TABLE t (a int); INSERT INTO t VALUES (1), (2)"))
	c.check(`NOTICE 42P07, CREATE TABLE, Ready I`, query("CREATE TABLE IF NOT EXISTS t ()"))
	c.check(`SET, CREATE TABLE, Ready I`, query("SET client_min_messages = warning; CREATE TABLE IF NOT EXISTS t ()"))
	c.check(`WARNING 25P01, COMMIT, Ready I`, query("COMMIT"))
	c.check(`BEGIN, SET, application_name=x, Ready T`, query("BEGIN; SET application_name = x"))
	c.check(`ERROR 42703, application_name=, Ready E`, query("SELECT b FROM t; SELECT 1"))
	c.check(`ROLLBACK, Ready I`, query("COMMIT"))
	c.check(`ERROR 22021, Ready I`, query("SELECT '\xff'"))
	c.check(`ERROR 0A000, Ready I`, &p.FunctionCall{})
	c.check(`closed`, &p.Terminate{})
}

func TestExtendedQuery(t *testing.T) {
	c, _ := logIn(t, start(t))
	c.check(`ParseComplete, Parameters [23 25], RowDescription`,
		&p.Parse{Name: "s", Query: "SELECT $1 + 1, $2 || '!'"}, &p.Describe{ObjectType: 'S', Name: "s"}, flush)
	c.check(`BindComplete, RowDescription, ["\x00\x00\x00\x02" "a!"], SELECT 1, SELECT 0, Ready I`,
		&p.Bind{
			PreparedStatement: "s", Parameters: [][]byte{{0, 0, 0, 1}, []byte("a")},
			ParameterFormatCodes: []int16{1, 0}, ResultFormatCodes: []int16{1, 0},
		},
		&p.Describe{ObjectType: 'P'}, execute, execute, sync)
	c.check(`ParseComplete, BindComplete, NoData, EmptyQueryResponse, Ready I`,
		parse(""), bind, &p.Describe{ObjectType: 'P'}, execute, sync)

	two := [][]byte{[]byte("1"), nil}
	for _, tc := range []struct {
		code    string
		message p.FrontendMessage
	}{
		{"42P05", &p.Parse{Name: "s", Query: "SELECT 1"}},
		{"42601", parse("SELECT 1; SELECT 2")},
		{"42P18", parse("SELECT $2::int")},
		{"0A000", &p.Parse{Query: "SELECT $1", ParameterOIDs: []uint32{600}}},
		{"26000", &p.Bind{PreparedStatement: "missing"}},
		{"08P01", &p.Bind{PreparedStatement: "s"}},
		{"08P01", &p.Bind{PreparedStatement: "s", Parameters: two, ResultFormatCodes: []int16{0, 0, 0}}},
		{"08P01", &p.Bind{PreparedStatement: "s", Parameters: two, ParameterFormatCodes: []int16{0, 0, 0}}},
		{"22023", &p.Bind{PreparedStatement: "s", Parameters: two, ResultFormatCodes: []int16{2}}},
		{"22P02", &p.Bind{PreparedStatement: "s", Parameters: [][]byte{[]byte("one"), nil}}},
		{"34000", &p.Execute{Portal: "missing"}},
	} {
		// All that follows the error is skipped until Sync.
		c.check("ERROR "+tc.code+", Ready I", tc.message, parse("SELECT 1"), bind, execute, query("SELECT 2"), sync)
	}
	c.check(`CloseComplete, CloseComplete, ERROR 26000, Ready I`,
		&p.Close{ObjectType: 'S', Name: "s"}, &p.Close{ObjectType: 'P', Name: "missing"},
		&p.Describe{ObjectType: 'S', Name: "s"}, sync)
}

func TestBatchIsOneTransaction(t *testing.T) {
	c, _ := logIn(t, start(t))
	c.check(`CREATE TABLE, Ready I`, query("CREATE TABLE t (k int PRIMARY KEY)"))
	c.check(`ParseComplete, BindComplete, INSERT 0 1, BindComplete, ERROR 23505, Ready I`,
		parse("INSERT INTO t VALUES (1)"), bind, execute, bind, execute, sync)
	c.check(`BindComplete, INSERT 0 1, ERROR 55000, Ready I`, bind, execute, execute, sync)
	c.check(`RowDescription, SELECT 0, Ready I`, query("SELECT * FROM t"))
}

func TestPreparedStatementFollowsItsTable(t *testing.T) {
	c, _ := logIn(t, start(t))
	c.check(`SELECT 1, Ready I`, query("CREATE TABLE t AS SELECT 1 AS a"))
	c.check(`ParseComplete, Ready I`, &p.Parse{Name: "s", Query: "SELECT * FROM t"}, sync)
	c.check(`DROP TABLE, SELECT 1, Ready I`, query("DROP TABLE t; CREATE TABLE t AS SELECT 2 AS a"))
	c.check(`BindComplete, ["2"], SELECT 1, Ready I`, &p.Bind{PreparedStatement: "s"}, execute, sync)
	c.check(`DROP TABLE, SELECT 1, Ready I`, query("DROP TABLE t; CREATE TABLE t AS SELECT 'x' AS a"))
	c.check(`ERROR 0A000, Ready I`, &p.Bind{PreparedStatement: "s"}, execute, sync)
	c.check(`DEALLOCATE, ERROR 26000, Ready I`, query("DEALLOCATE s; DEALLOCATE s"))
}

func TestSuspendedPortals(t *testing.T) {
	c, _ := logIn(t, start(t))
	fetch := func(portal string, rows uint32) *p.Execute { return &p.Execute{Portal: portal, MaxRows: rows} }
	c.check(`SET, SELECT 5, BEGIN, Ready T`,
		query("SET apt_batch_rows = 3; CREATE TABLE t AS SELECT i FROM generate_series(1, 5) i; BEGIN"))
	c.check(`ParseComplete, BindComplete, BindComplete, ["1"], ["2"], PortalSuspended, ["1"], PortalSuspended, Ready T`,
		parse("SELECT i FROM t ORDER BY i"), &p.Bind{DestinationPortal: "a"}, &p.Bind{DestinationPortal: "b"},
		fetch("a", 2), fetch("b", 1), sync)
	// A job that has begun keeps the rows that it began with.
	c.check(`TRUNCATE TABLE, Ready T`, query("TRUNCATE t"))
	c.check(`["3"], ["4"], PortalSuspended, ["5"], SELECT 1, SELECT 0, Ready T`, fetch("a", 2), fetch("a", 2),
		fetch("a", 2), sync)
	c.check(`COMMIT, Ready I`, query("COMMIT"))
	c.check(`ERROR 34000, Ready I`, fetch("b", 1), sync)

	// Neither Close nor Sync waits for the rest of the rows.
	endless := parse("SELECT 7 FROM generate_series(1, 1000000000000)")
	c.check(
		`ParseComplete, BindComplete, ["7"], PortalSuspended, CloseComplete, BindComplete, ["7"], `+
			`PortalSuspended, Ready I`,
		endless, bind, fetch("", 1), &p.Close{ObjectType: 'P'}, bind, fetch("", 1), sync)
}

func TestCopy(t *testing.T) {
	c, _ := logIn(t, start(t))
	data := func(text string) *p.CopyData { return &p.CopyData{Data: []byte(text)} }
	copyIn, done := query("COPY t FROM STDIN (FORMAT csv)"), &p.CopyDone{}
	c.check(`CREATE TABLE, Ready I`, query("CREATE TABLE t (a int, b text)"))
	c.check(`CopyInResponse, COPY 2, Ready I`, copyIn, data("1,o"), data(""), flush, sync, data("ne\n2,two"), done)
	c.check(`CopyInResponse, ERROR 57014, Ready I`, copyIn, data("3,three\n"), &p.CopyFail{Message: "no"})
	c.check(`CopyInResponse, ERROR 57014, Ready I`, query("COPY t FROM STDIN"), data("3\tthree\n\\.\n"), &p.CopyFail{})
	c.check(`CopyInResponse, ERROR 22P02, Ready I`, copyIn, data("x,y\n"), data("4,four\n"), done)
	c.check(`ParseComplete, BindComplete, CopyInResponse, COPY 1, Ready I`,
		parse(copyIn.String), bind, execute, sync, data("5,\n"), done, sync)
	c.check(`CopyOutResponse, "1\tone\n", "2\ttwo\n", "5\t\\N\n", CopyDone, COPY 3, Ready I`,
		query("COPY (SELECT * FROM t ORDER BY a) TO STDOUT"))
	c.check(`CopyInResponse, ERROR 08P01, Ready I, FATAL 08P01, closed`, copyIn, query("SELECT 1"))
}

func TestLostClientLoadsNothing(t *testing.T) {
	server := start(t)
	c, _ := logIn(t, server)
	c.check(`CREATE TABLE, Ready I`, query("CREATE TABLE t (a int)"))
	c.check(`CopyInResponse`, query("COPY t FROM STDIN"), &p.CopyData{Data: []byte("1\n")})
	require.NoError(t, c.socket.(*net.TCPConn).CloseWrite())
	c.check(`ERROR 08006, Ready I, closed`)

	c, _ = logIn(t, server)
	c.check(`RowDescription, SELECT 0, Ready I`, query("SELECT * FROM t"))
}

func TestCancel(t *testing.T) {
	server := start(t)
	c, key := logIn(t, server)
	c.check(`SET, CREATE TABLE, Ready I`, query("SET apt_dump_score = on; CREATE TABLE t (a int)"))

	// The score's notice shows that the statement has begun.
	c.check(`NOTICE 00000`, query("CREATE TABLE u AS SELECT count(*) FROM generate_series(1, 1000000000000)"))
	dial(t, server).check("closed", key)
	c.check(`ERROR 57014, Ready I`)

	c.check(`NOTICE 00000, CopyInResponse`, query("COPY t FROM STDIN"))
	c.write("d\x00\x00\x00\x081\n") // half a message
	dial(t, server).check("closed", key)
	c.check(`ERROR 57014, Ready I`)
	c.write("2\n")

	c.check(`NOTICE 00000, CopyInResponse`, &p.CopyDone{}, query("COPY t FROM STDIN"))
	dial(t, server).check("closed", &p.CancelRequest{ProcessID: key.ProcessID, SecretKey: []byte("wrong")})
	c.check(`COPY 0, Ready I`, &p.CopyDone{})

	c.check(`SET, NOTICE 00000, CopyInResponse, ERROR 57014, Ready I`,
		query("SET statement_timeout = 200; COPY t FROM STDIN"))
}

func TestBadMessages(t *testing.T) {
	server := start(t)
	for bytes, want := range map[string]string{
		"?\x00\x00\x00\x04":  "FATAL 08P01, closed",
		"Q\x00\x00\x00\x03":  "FATAL 08P01, closed",
		"Q\xff\xff\xff\xff":  "FATAL 08P01, closed",
		"Q\x70\x00\x00\x00":  "FATAL 08P01, closed",
		"Q\x00\x00\x00\x05x": "ERROR 08P01, Ready I",
		"B\x00\x00\x00\x04":  "ERROR 08P01",
		"E\x00\x00\x00\x04":  "ERROR 08P01",
	} {
		c, _ := logIn(t, server)
		c.write(bytes)
		c.check(want)
	}
}

func TestShutdown(t *testing.T) {
	server := start(t)
	idle, _ := logIn(t, server)
	busy, _ := logIn(t, server)
	busy.check(`CREATE TABLE, CopyInResponse`, query("CREATE TABLE t (a int); COPY t FROM STDIN"))
	server.Stop()
	idle.check("FATAL 57P01, closed")
	busy.check("FATAL 57P01, closed")
	_, err := net.Dial("tcp", server.Address)
	assert.Error(t, err)
}
