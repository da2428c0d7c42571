package source

import "github.com/tutti-sql/tutti/connector"

// FromConnector returns the pieces of a connector, whose batches have the Output columns.
func FromConnector(o *Opening, rows connector.Source) Pieces {
	if shuffler, ok := rows.(connector.Shuffler); ok && o.ClaimsInAnyOrder() {
		shuffler.Shuffle()
	}
	return connectorPieces{rows}
}

type connectorPieces struct{ rows connector.Source }

func (c connectorPieces) Count() int { return c.rows.Pieces() }

func (c connectorPieces) NewReader(p *Player) Reader {
	return connectorReader{c.rows.NewReader(), p.BatchRows}
}

type connectorReader struct {
	connector.Reader
	batchRows int
}

func (r connectorReader) Read(_ int, emit Emit) error { return r.Reader.Read(r.batchRows, emit) }

// BlockBytes is about what a reader holds that takes its rows from a stream of bytes.
const BlockBytes = 8 << 20

// ParsingCost is that of rows which are read from a file.
var ParsingCost = Cost{Word: 20}
