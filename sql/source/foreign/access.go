package foreign

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/source"
)

const stageKind = "PostgreSQL Connector"

// Access runs a query in another database. Several readers cut the table into ranges of pages,
// which follow each other in stored order.
type Access struct {
	// Query has all the table's columns, of which each use picks some.
	Query remote.Query
}

func (a *Access) query(positions []int) *remote.Query {
	q := a.Query
	q.Columns = make([]remote.Column, len(positions))
	for i, position := range positions {
		q.Columns[i] = a.Query.Columns[position]
	}
	return &q
}

// Traits implements source.Access. Only the server has the passwords and the remote transaction.
func (*Access) Traits() source.Traits { return source.Traits{Kind: stageKind, Remote: true} }

// Explain implements source.Access.
func (a *Access) Explain(positions []int) []string {
	return explain(a.Query.ServerName, a.query(positions).SQL())
}

func explain(server, sql string) []string { return []string{"server=" + server, "remote SQL=" + sql} }

// Memory implements source.Access.
func (*Access) Memory(_ []int, readers int) int64 { return source.BlockBytes * int64(readers) }

// Open implements source.Access.
func (a *Access) Open(o *source.Opening) (source.Pieces, error) {
	rows, err := o.Remote.Read(o.Context, a.query(o.Wanted()), o.Readers)
	if err != nil {
		return nil, err
	}
	return source.FromConnector(o, rows), nil
}

// OpenSeek implements source.SeekableAccess.
func (a *Access) OpenSeek(o *source.Opening) (func(*source.Player) source.Seeker, error) {
	q := a.query(o.Wanted())
	return func(p *source.Player) source.Seeker {
		return func(keys *column.Vector, emit source.Emit) error {
			return o.Remote.Seek(p.Context, q, keys, p.BatchRows, emit)
		}
	}, nil
}

// Sink changes a table of another database.
type Sink struct{ Statement remote.Write }

// Kind implements source.Sink.
func (*Sink) Kind() string { return stageKind }

// Explain implements source.Sink.
func (s *Sink) Explain() []string { return explain(s.Statement.ServerName, s.Statement.SQL(1)) }

// Write implements source.Sink.
func (s *Sink) Write(r *source.Resources, rows func(source.Emit) error) (int64, error) {
	return r.Remote.Write(&s.Statement, rows)
}
