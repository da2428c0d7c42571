package files

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/flat"
	"github.com/tutti-sql/tutti/connector/parquet"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
)

// Access reads the pieces that Files lists.
type Access struct{ Files *connector.FileSet }

// Traits implements source.Access. Hosts can share files in a bucket, unless they
// would need one count of rejects, or a file can only be read from its start.
func (a *Access) Traits() source.Traits {
	set := a.Files
	portable := connector.IsRemote(set.Pattern) && !set.Rejects.Continue &&
		!slices.ContainsFunc(set.Files, func(f connector.File) bool { return f.Streamed })
	return source.Traits{Kind: "Sequential File", Portable: portable}
}

// Explain implements source.Access.
func (*Access) Explain([]int) []string { return nil }

// Memory implements source.Access.
func (a *Access) Memory(positions []int, readers int) int64 {
	return a.Files.Memory(positions, readers)
}

// Open implements source.Access.
func (a *Access) Open(o *source.Opening) (source.Pieces, error) {
	folder, err := o.Folder(a.Files.Pattern)
	if err != nil {
		return nil, err
	}
	p := &pieces{opening: o, count: len(a.Files.Pieces), set: *a.Files}
	if owns := o.Owns(p.count); owns != nil {
		p.keepOnly(owns)
	}
	if p.set.Format == connector.Parquet {
		if key := o.BestFirst; key.Column != 0 {
			p.bestFirst(o.PositionOf(key.Column), key.Descending)
		}
		p.rows, err = parquet.Open(o.Context, folder, &p.set, o.Wanted())
		return p, err
	}
	text, err := flat.Open(o.Context, folder, &p.set, o.Wanted(), o.Style, o.CountRejects(p.set.Rejects))
	if err != nil {
		return nil, err
	}
	if o.ClaimsInAnyOrder() {
		text.Shuffle()
	}
	p.rows = text
	return p, nil
}

type pieces struct {
	opening *source.Opening
	// count is the number of pieces over all hosts, and set has those of this process.
	count int
	set   connector.FileSet
	// numbers, if set, has the number that each of the set's pieces has among all.
	numbers []int
	rows    interface {
		connector.Source
		io.Closer
	}
}

func (p *pieces) keepOnly(owns func(piece int) bool) {
	all := p.set.Pieces
	p.set.Pieces = nil
	for number, piece := range all {
		if owns(number) {
			p.set.Pieces, p.numbers = append(p.set.Pieces, piece), append(p.numbers, number)
		}
	}
}

// bestFirst starts with the row groups that are likeliest to reach the top, so that the cutoff skips the others.
func (p *pieces) bestFirst(position int, descending bool) {
	rank := func(piece *connector.Piece) int64 {
		switch r, known := rangeOf(piece, position); {
		case !known: // it will be read in any case, and may move the cutoff
			return math.MinInt64
		case descending:
			return ^r.High
		default:
			return r.Low
		}
	}
	p.set.Pieces = slices.Clone(p.set.Pieces)
	slices.SortStableFunc(p.set.Pieces, func(a, b connector.Piece) int { return cmp.Compare(rank(&a), rank(&b)) })
}

// rangeOf returns the bounds of an ordinal column in a piece.
func rangeOf(piece *connector.Piece, position int) (r dynamic.Range, known bool) {
	if position >= len(piece.Bounds) {
		return r, false
	}
	b := &piece.Bounds[position]
	return dynamic.Range{Low: b.Low.Word, High: b.High.Word, NoNulls: b.NoNulls}, b.Known
}

func (p *pieces) Count() int { return p.count }

func (p *pieces) Close() error { return p.rows.Close() }

func (p *pieces) NewReader(player *source.Player) source.Reader {
	r := &reader{pieces: p, player: player, rows: p.rows.NewReader()}
	if skipper, ok := r.rows.(connector.Skipper); ok && !player.Filters.Empty() {
		skipper.SkipWhere(r.excluded)
	}
	return r
}

type reader struct {
	*pieces
	player *source.Player
	rows   connector.Reader
	// claimed is the place in the set of the piece to read.
	claimed int
}

// excluded reports whether the dynamic filters rule out one of the set's pieces.
func (r *reader) excluded(place int) bool {
	// The count of bad records must not depend on how fast a filter narrows.
	return !r.set.Rejects.Continue && r.player.Filters.Excludes(func(c plan.ColumnID) (dynamic.Range, bool) {
		return rangeOf(&r.set.Pieces[place], r.opening.PositionOf(c))
	})
}

func (r *reader) Claim() (piece int, ok bool, err error) {
	r.claimed, ok, err = r.rows.Claim()
	if ok && r.numbers != nil {
		return r.numbers[r.claimed], ok, err
	}
	return r.claimed, ok, err
}

func (r *reader) Read(_ int, emit source.Emit) error {
	if r.excluded(r.claimed) {
		return nil
	}
	return r.rows.Read(r.player.BatchRows, emit)
}
