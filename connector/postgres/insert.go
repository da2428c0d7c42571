package postgres

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/connector/remote"
)

// One INSERT takes so many rows, or fewer that have so many bytes.
const insertRows, insertBytes = 1000, 4 << 20

// inserter sends rows as the parameters of INSERTs. The server takes each parameter to be
// of its column's type, so a value that is sent as text is converted as a literal would be.
type inserter struct {
	ctx      context.Context
	conn     *conn
	write    *remote.Write
	encoders []format.Appender
	flat     []column.Vector
	vectors  []*column.Vector
	// formats has an entry for each parameter of an INSERT of maxRows.
	formats []int16
	maxRows int

	// values are those of the rows that have not been sent. They point into data, or into what it has outgrown.
	values [][]byte
	data   []byte
	rows   int
	// preparedRows is the size of the INSERT that was last prepared.
	preparedRows int
	changed      int64
}

func newInserter(j *Job, c *conn, w *remote.Write) *inserter {
	width := len(w.Columns)
	in := &inserter{
		ctx: j.ctx, conn: c, write: w, flat: make([]column.Vector, width), vectors: make([]*column.Vector, width),
		maxRows: min(insertRows, math.MaxUint16/max(width, 1)), data: make([]byte, 0, 1),
	}
	style := &datetime.Style{Zone: j.style.TimeZone()}
	in.formats = make([]int16, in.maxRows*width)
	for i, col := range w.Columns {
		if !col.Same {
			in.encoders = append(in.encoders, format.Text(col.Type, style))
			continue
		}
		in.encoders = append(in.encoders, format.Binary(col.Type))
		for at := i; at < len(in.formats); at += width {
			in.formats[at] = pgproto3.BinaryFormat
		}
	}
	return in
}

func (in *inserter) push(b *column.Batch) error {
	for i, v := range b.Columns {
		in.vectors[i] = v.Flat(&in.flat[i])
	}
	for row := range b.Rows {
		for i, v := range in.vectors {
			var value []byte
			if start := len(in.data); !v.IsNull(row) {
				in.data = in.encoders[i](in.data, v, row)
				value = in.data[start:]
			}
			in.values = append(in.values, value)
		}
		in.rows++
		if in.rows == in.maxRows || len(in.data) >= insertBytes {
			if err := in.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *inserter) flush() error {
	const name = "tutti_insert"
	if in.rows == 0 {
		return nil
	}
	err := in.conn.do(in.ctx, in.write.SQL(1), func() error {
		if in.preparedRows != in.rows {
			in.conn.Frontend().SendClose(&pgproto3.Close{ObjectType: 'S', Name: name})
			if _, err := in.conn.Prepare(context.Background(), name, in.write.SQL(in.rows), nil); err != nil {
				return err
			}
			in.preparedRows = in.rows
		}
		tag, err := in.conn.ExecPrepared(context.Background(), name, in.values, in.formats[:len(in.values)],
			nil).Close()
		in.changed += tag.RowsAffected()
		return err
	})
	in.values, in.data, in.rows = in.values[:0], in.data[:0], 0
	return err
}
