package postgres

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/remote"
)

// piecePages is the size of a piece of a table that has enough of them for all its readers.
const piecePages = 2048

type emitFunc = func(*column.Batch) error

// source is a query's rows: one piece, or else ranges of its table's pages.
type source struct {
	job   *Job
	link  *Link
	query *remote.Query
	// snapshot is set if there are several pieces.
	snapshot string
	pieces   int64
	claimed  atomic.Int64
}

// Read implements remote.Databases.
func (j *Job) Read(ctx context.Context, q *remote.Query, readers int) (_ connector.Source, err error) {
	j.follow(ctx) // which ends with the players
	s := &source{job: j, link: j.links[q.Login], query: q, pieces: 1}
	if q.Pages > 0 && readers > 1 {
		s.snapshot, err = s.link.sharedSnapshot(j.ctx)
		if s.snapshot != "" {
			s.pieces = max(q.Pages/piecePages, int64(readers))
		}
	}
	return s, err
}

func (s *source) Pieces() int { return int(s.pieces) }

func (s *source) NewReader() connector.Reader { return &reader{source: s} }

// part returns the query for one piece. The last has no end, as the table may have grown.
func (s *source) part(piece int64) *remote.Query {
	start := func(piece int64) int64 { return s.query.Pages * piece / s.pieces }
	q := s.query
	if piece > 0 {
		q = q.Where(fmt.Sprintf("ctid >= '(%d,0)'", start(piece)))
	}
	if piece < s.pieces-1 {
		q = q.Where(fmt.Sprintf("ctid < '(%d,0)'", start(piece+1)))
	}
	return q
}

type reader struct {
	*source
	piece int64
	// stream is the reader's own connection, if it asked for one and got it.
	stream *conn
	asked  bool
}

func (r *reader) Claim() (piece int, ok bool, err error) {
	r.piece = r.claimed.Add(1) - 1
	ok = r.piece < r.pieces
	if !ok && r.stream != nil {
		r.job.closeStream(r.stream)
	}
	return int(r.piece), ok, nil
}

func (r *reader) Read(batchRows int, emit emitFunc) error {
	j, q := r.job, r.part(r.piece)
	if r.snapshot != "" && !r.asked {
		r.stream, r.asked = j.openStream(r.link, r.snapshot, q.Quoted), true
	}
	if r.stream != nil {
		return r.stream.copyOut(j.ctx, q.SQL(), func(rows io.Reader) error {
			return j.decode(q, rows, batchRows, emit)
		})
	}
	if r.snapshot != "" && r.link.written() {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
			`server "%s" has been written to while a cursor was reading from it`, q.ServerName)
	}
	rows := r.link.conn.newPortal(j.ctx, q.SQL())
	defer rows.close()
	return j.decode(q, rows, batchRows, emit)
}

// Seek implements remote.Databases.
func (j *Job) Seek(ctx context.Context, q *remote.Query, keys *column.Vector, batchRows int, emit emitFunc) error {
	defer j.follow(ctx)()
	array, count := binaryArray(keys)
	if count == 0 {
		return nil
	}
	rows := j.links[q.Login].conn.newPortal(j.ctx, q.SQL(), array)
	defer rows.close()
	return j.decode(q, rows, batchRows, emit)
}

// binaryArray returns the binary form of an array of those values of a flat vector that are not null.
func binaryArray(v *column.Vector) (array []byte, count uint32) {
	const dimensions, noNulls, lowerBound, countAt = 1, 0, 1, 12
	for _, word := range []uint32{dimensions, noNulls, v.Type.OID(), 0, lowerBound} {
		array = binary.BigEndian.AppendUint32(array, word)
	}
	encode := format.Binary(v.Type)
	for row := range v.Words {
		if !v.IsNull(row) {
			start := len(array) + 4
			array = encode(binary.BigEndian.AppendUint32(array, 0), v, row)
			binary.BigEndian.PutUint32(array[start-4:], uint32(len(array)-start))
			count++
		}
	}
	binary.BigEndian.PutUint32(array[countAt:], count)
	return array, count
}
