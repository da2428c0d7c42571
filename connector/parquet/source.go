package parquet

import (
	"context"
	"sync/atomic"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// Source reads some columns of a file set. Each row group is a piece.
type Source struct {
	set     *connector.FileSet
	groups  *connector.Prefetcher[group]
	wanted  []int
	claimed atomic.Int64
}

// Open returns a source of the set's columns at the wanted positions. It must be closed.
func Open(ctx context.Context, folder connector.Folder, set *connector.FileSet, wanted []int) (*Source, error) {
	for _, i := range wanted {
		if f := set.Fields[i]; f.UnsupportedType != "" {
			return nil, sqlerr.Unsupported(`Parquet type %s of column "%s"`, f.UnsupportedType, f.Name).
				WithHint("The other columns can be read without it.")
		}
	}
	return &Source{set: set, groups: loadGroups(ctx, folder, set, wanted), wanted: wanted}, nil
}

// Close ends the fetching of row groups that were not read.
func (s *Source) Close() error { return s.groups.Close() }

// Pieces implements connector.Source.
func (s *Source) Pieces() int { return len(s.set.Pieces) }

// NewReader implements connector.Source.
func (s *Source) NewReader() connector.Reader {
	n := len(s.wanted)
	batch := column.Batch{Columns: make([]*column.Vector, n)}
	return &reader{
		Source: s, chunks: make([]chunk, n), labels: make([]column.Vector, n), batch: batch, unwanted: wantAll,
	}
}

type reader struct {
	*Source
	piece  *connector.Piece
	file   *connector.File
	group  *group
	chunks []chunk
	labels []column.Vector
	batch  column.Batch

	unwanted func(piece int) bool
	// loaded says that group has the claimed piece.
	loaded bool
}

func wantAll(int) bool { return false }

// SkipWhere implements connector.Skipper.
func (r *reader) SkipWhere(unwanted func(piece int) bool) { r.unwanted = unwanted }

func (r *reader) Claim() (piece int, ok bool, err error) {
	piece = int(r.claimed.Add(1)) - 1
	if piece >= len(r.set.Pieces) {
		return 0, false, nil
	}
	r.piece = &r.set.Pieces[piece]
	r.file = &r.set.Files[r.piece.File]
	r.group, r.loaded, err = r.groups.TakeUnless(r.unwanted, piece, r.group)
	return piece, err == nil, err
}

func (r *reader) Read(batchRows int, emit func(*column.Batch) error) error {
	if !r.loaded {
		return nil
	}
	for i, stored := range r.group.chunks {
		if stored.field != nil {
			r.chunks[i].start(stored)
		}
	}
	for left := r.piece.Rows; left > 0; left -= int64(r.batch.Rows) {
		if err := r.fill(int(min(left, int64(batchRows)))); err != nil {
			return damaged(r.file.Path, err)
		}
		if err := emit(&r.batch); err != nil {
			return err
		}
	}
	return nil
}

// fill makes the batch up to so many rows: as many as the current page of each column has left.
func (r *reader) fill(rows int) (err error) {
	defer sqlerr.Recover(&err)
	for i := range r.chunks {
		if c := &r.chunks[i]; c.field != nil {
			ready, err := c.ready()
			if err != nil {
				return sqlerr.From(err).Within("row group %d, column %s", r.piece.Group, c.name)
			}
			rows = min(rows, ready)
		}
	}
	for i := range r.chunks {
		if c := &r.chunks[i]; c.field != nil {
			r.batch.Columns[i] = c.take(rows)
			continue
		}
		r.batch.Columns[i] = &r.labels[i]
		r.file.FillPathColumn(&r.labels[i], &r.set.Fields[r.wanted[i]], rows)
	}
	r.batch.Rows = rows
	return nil
}
