package stored

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/source"
	"github.com/tutti-sql/tutti/storage/segment"
)

// A scan that may cut where it likes aims at pieces of about pieceRows, and at
// several for each player, so that the players end together.
const pieceRows, piecesPerPlayer = 1 << 16, 8

// Access reads a table as the job's snapshot has it.
//
// A sequential scan gets the table in stored order. Any other gets ranges of its sort key or its hash buckets if
// the Opening asks for those, and else runs of rows that follow each other in stored order.
type Access struct{ Table catalog.ID }

// Traits implements source.Access.
func (a *Access) Traits() source.Traits {
	return source.Traits{Kind: "Data Set", Table: a.Table, Portable: true, FiltersRows: true}
}

// Explain implements source.Access.
func (*Access) Explain([]int) []string { return nil }

// Memory implements source.Access. The chunks that are read belong to storage's cache.
func (*Access) Memory([]int, int) int64 { return 0 }

// Open implements source.Access.
func (a *Access) Open(o *source.Opening) (source.Pieces, error) {
	list, err := a.cut(o)
	if err != nil {
		return nil, err
	}
	if key := o.BestFirst; key.Column != 0 {
		bestFirst(list, o.PositionOf(key.Column), key.Descending)
	}
	return &pieces{o, list}, nil
}

func (a *Access) cut(o *source.Opening) ([]segment.Piece, error) {
	data, err := o.Txn.DataSet(a.Table)
	if err != nil {
		return nil, err
	}
	if low, high, ok := keyRange(o.Selection, data.Table()); ok && o.Sequential {
		piece, err := data.Between(low, high, o.Ordered)
		return []segment.Piece{piece}, err
	}
	if o.Ordered {
		data, err = data.Ordered()
	}
	switch {
	case err != nil:
		return nil, err
	case o.Sequential:
		return data.Runs(1), nil
	case o.Buckets > 0:
		return data.Buckets(o.Buckets), nil
	case o.Cuts != nil:
		cuts, err := o.Cuts()
		if err != nil {
			return nil, err
		}
		return data.Ranges(cuts, o.Owns(len(cuts)+1))
	}
	rows := data.Table().Contents.Rows
	if o.WrittenRows > 0 {
		// A written piece ends a row group, and small groups have to be written again.
		rows = min(rows, o.WrittenRows)
	}
	return data.Runs(max(int(rows/pieceRows), piecesPerPlayer*o.Readers)), nil
}

type pieces struct {
	opening *source.Opening
	list    []segment.Piece
}

func (p *pieces) Count() int { return len(p.list) }

func (p *pieces) NewReader(player *source.Player) source.Reader {
	return reader{newScanner(p.opening, player), p.list}
}

type reader struct {
	scanner *scanner
	pieces  []segment.Piece
}

func (r reader) Read(piece int, emit source.Emit) error { return r.scanner.read(r.pieces[piece], emit) }

// OpenSeek implements source.SeekableAccess. The keys are those of the table's first sort key, which is ordinal.
func (a *Access) OpenSeek(o *source.Opening) (func(*source.Player) source.Seeker, error) {
	data, err := o.Txn.DataSet(a.Table)
	return func(player *source.Player) source.Seeker {
		return (&seeker{data: data, scanner: newScanner(o, player)}).seek
	}, err
}

type seeker struct {
	data    *segment.DataSet
	scanner *scanner
	keys    []int64
	piece   segment.Piece
}

func (s *seeker) seek(keys *column.Vector, emit source.Emit) (err error) {
	s.keys = s.keys[:0]
	for i, w := range keys.Words {
		if !keys.IsNull(i) {
			s.keys = append(s.keys, w)
		}
	}
	slices.Sort(s.keys)
	if s.piece, err = s.data.Seek(slices.Compact(s.keys), s.piece[:0]); err != nil {
		return err
	}
	return s.scanner.read(s.piece, emit)
}
