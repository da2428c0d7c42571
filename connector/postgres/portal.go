package postgres

import (
	"context"
	"io"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tutti-sql/tutti/connector/pgbinary"
)

const (
	// A portal fetches few rows at first, as it cannot know their size. It then aims at fetchBytes.
	firstFetchRows = 256
	fetchBytes     = 1 << 20
)

var allBinary = []int16{pgproto3.BinaryFormat}

// portal reads a query's rows in COPY's binary format, some at a time. In between, the connection
// is free, as it must be for a lookup further down the same player or for a cursor's session.
type portal struct {
	conn       *conn
	ctx        context.Context
	sql        string
	parameters [][]byte

	name         string
	fetchRows    int
	buffer, rest []byte
	ended        bool
}

func (c *conn) newPortal(ctx context.Context, sql string, binaryParameters ...[]byte) *portal {
	return &portal{
		conn: c, ctx: ctx, sql: sql, parameters: binaryParameters, fetchRows: firstFetchRows,
		rest: pgbinary.AppendHeader(nil),
	}
}

func (p *portal) Read(into []byte) (int, error) {
	for len(p.rest) == 0 {
		if p.ended {
			return 0, io.EOF
		}
		if err := p.conn.do(p.ctx, p.sql, p.fetch); err != nil {
			return 0, err
		}
	}
	n := copy(into, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

func (p *portal) fetch() error {
	out := p.conn.Frontend()
	if p.name == "" {
		p.conn.portals++
		p.name = "tutti_" + strconv.Itoa(p.conn.portals)
		out.SendParse(&pgproto3.Parse{Query: p.sql})
		out.SendBind(&pgproto3.Bind{
			DestinationPortal: p.name, ParameterFormatCodes: allBinary, Parameters: p.parameters,
			ResultFormatCodes: allBinary,
		})
	}
	out.SendExecute(&pgproto3.Execute{Portal: p.name, MaxRows: uint32(p.fetchRows)})
	out.SendSync(&pgproto3.Sync{})
	if err := out.Flush(); err != nil {
		return err
	}
	for p.buffer, p.ended = p.buffer[:0], true; ; {
		message, err := p.conn.receive()
		switch m := message.(type) {
		case *pgproto3.DataRow:
			p.buffer = pgbinary.AppendFields(p.buffer, m.Values)
		case *pgproto3.PortalSuspended:
			p.ended = false
		case nil:
			p.rest, p.fetchRows = p.buffer, max(min(p.fetchRows*fetchBytes/(len(p.buffer)+1), 16*p.fetchRows), 1)
			return err
		}
	}
}

// close costs no round trip: its message goes with the connection's next statement.
func (p *portal) close() {
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	if p.name != "" {
		p.conn.Frontend().SendClose(&pgproto3.Close{ObjectType: 'P', Name: p.name})
	}
}
