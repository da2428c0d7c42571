package sqllogictest

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// answer is what a server said to one simple query.
type answer struct {
	// rows are those of the last result, as text. A record of COPY TO is a row of one value.
	rows    [][]*string
	columns int
	tag     string
	failure *pgconn.PgError
}

// ask sends SQL, and copyData if the server asks for it. An error means that the connection is lost.
func ask(ctx context.Context, conn *pgconn.PgConn, sql string, copyData []string) (answer, error) {
	var a answer
	send := conn.Frontend()
	send.Send(&pgproto3.Query{String: sql})
	for {
		if err := send.Flush(); err != nil {
			return a, err
		}
		message, err := conn.ReceiveMessage(ctx)
		if err != nil {
			return a, err
		}
		switch m := message.(type) {
		case *pgproto3.RowDescription:
			a.rows, a.columns = nil, len(m.Fields)
		case *pgproto3.DataRow:
			row := make([]*string, len(m.Values))
			for i, value := range m.Values {
				if value != nil {
					row[i] = new(string(value))
				}
			}
			a.rows = append(a.rows, row)
		case *pgproto3.CopyOutResponse:
			a.rows, a.columns = nil, 1
		case *pgproto3.CopyData:
			a.rows = append(a.rows, []*string{new(strings.TrimSuffix(string(m.Data), "\n"))})
		case *pgproto3.CopyInResponse:
			for _, line := range copyData {
				send.Send(&pgproto3.CopyData{Data: []byte(line + "\n")})
			}
			send.Send(&pgproto3.CopyDone{})
		case *pgproto3.CommandComplete:
			a.tag = string(m.CommandTag)
		case *pgproto3.ErrorResponse:
			a.failure = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.ReadyForQuery:
			return a, nil
		}
	}
}
