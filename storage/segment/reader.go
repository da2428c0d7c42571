package segment

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/storage/chunk"
)

// reader reads stored rows back as batches: whole ones, or only their keys.
type reader struct {
	shape    *shape
	keysOnly bool
	columns  []int

	group    *RowGroup
	chunks   []*chunk.Chunk // group's, one for each of columns
	rows     *column.Batch
	keys     column.Batch
	bucketer bucketer

	live    []int32
	ids     column.Vector
	tracked column.Batch
}

func (s *shape) rowReader() *reader {
	r := &reader{shape: s, rows: column.NewBatch(s.types)}
	for col := range s.types {
		r.columns = append(r.columns, col)
	}
	return r
}

func (s *shape) keyReader() *reader {
	r := &reader{shape: s, keysOnly: true, columns: slices.Clone(s.layout.Keys)}
	for _, k := range s.keys {
		if k.Column < len(s.types) {
			r.columns = append(r.columns, k.Column)
		}
	}
	r.rows = &column.Batch{Columns: make([]*column.Vector, len(s.types))}
	for _, col := range r.columns {
		r.rows.Columns[col] = new(column.Vector)
	}
	return r
}

// read returns n rows of a group, valid until the next call.
func (r *reader) read(g *RowGroup, from, n int) (*column.Batch, error) {
	return r.readSome(g, from, n, nil)
}

// readSome is read for the listed rows, which count from the row from, if there is a list.
func (r *reader) readSome(g *RowGroup, from, n int, listed []int32) (*column.Batch, error) {
	if g != r.group {
		if err := r.open(g); err != nil {
			return nil, err
		}
	}
	r.rows.Rows = n
	for i, c := range r.chunks {
		if listed == nil {
			c.Read(from, n, r.rows.Columns[r.columns[i]])
		} else {
			c.ReadRows(from, listed, r.rows.Columns[r.columns[i]])
		}
	}
	rows := r.bucketer.extend(r.shape, r.rows)
	switch {
	case r.keysOnly:
		return r.shape.keysOf(rows, &r.keys), nil
	case r.shape.tracked:
		g.ReadIDs(from, n, listed, &r.ids)
		r.tracked.Rows, r.tracked.Columns = n, append(append(r.tracked.Columns[:0], rows.Columns...), &r.ids)
		return &r.tracked, nil
	}
	return rows, nil
}

// open fetches a group's chunks. Keys are searched again and again, but whole rows
// are read only to be rewritten, so they stay out of the cache.
func (r *reader) open(g *RowGroup) error {
	fetch := g.chunkOnce
	if r.keysOnly {
		fetch = g.Chunk
	}
	r.group, r.chunks = nil, r.chunks[:0]
	for _, col := range r.columns {
		c, err := fetch(col)
		if err != nil {
			return err
		}
		r.chunks = append(r.chunks, c.As(r.shape.types[col]))
	}
	r.group = g
	return nil
}

// at returns one row of a piece.
func (r *reader) at(p Piece, at position) (*column.Batch, error) {
	return r.read(p[at.extent].Group, at.row, 1)
}

// source returns the rows of a piece that are not deleted, batch by batch.
func (r *reader) source(p Piece) order.Source {
	at := p.start()
	return func() (*column.Batch, error) {
		for at != p.end() {
			e, from := p[at.extent], at.row
			n := min(e.To-from, column.BatchRows)
			at = p.advance(at, n)
			if !e.HasDeleted() {
				return r.read(e.Group, from, n)
			}
			if r.live = e.deleted.AppendOthers(r.live[:0], from, n); len(r.live) > 0 {
				return r.readSome(e.Group, from, len(r.live), r.live)
			}
		}
		return nil, nil
	}
}

// reaches tests, with a key reader, for rows that compare with a row of keys as at
// least outcome: 0 finds those that are no less, and 1 those that are greater.
func (r *reader) reaches(keys *column.Batch, row, outcome int) rowTest {
	return func(g *RowGroup, at int) (bool, error) {
		stored, err := r.read(g, at, 1)
		return err == nil && r.shape.compare(stored, 0, keys, row) >= outcome, err
	}
}
