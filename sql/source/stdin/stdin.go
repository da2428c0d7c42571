// Package stdin is the source of the rows that COPY FROM reads as one stream.
package stdin

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

// Kind registers the source.
var Kind = source.Kind{Access: new(Access)}

// Source is the client's data, or a file in one of COPY's own formats. The session
// supplies it to the job. Name says which it is.
type Source struct{ Name string }

// Describe implements source.Source.
func (s Source) Describe() plan.SourceInfo { return plan.SourceInfo{Name: s.Name} }

// PlanScan implements source.Source.
func (Source) PlanScan(*source.Request) (*source.Plan, error) {
	const guessedRows = 1_000_000
	return &source.Plan{
		Access: new(Access), Rows: guessedRows, Cost: source.ParsingCost, MinReaders: math.MaxInt,
		Notes: func(int) []source.Note {
			return []source.Note{{Subject: "Readers", Rule: 9, Reason: "the file is parsed in blocks, on every node"}}
		},
	}, nil
}

// Access reads the job's one stream. Each block of records is a piece. How many there are
// is not known beforehand, so the stage cannot feed a Funnel or be matched piece by piece.
type Access struct{}

// Traits implements source.Access.
func (*Access) Traits() source.Traits { return source.Traits{Kind: "Sequential File"} }

// Explain implements source.Access.
func (*Access) Explain([]int) []string { return nil }

// Memory implements source.Access.
func (*Access) Memory(_ []int, readers int) int64 { return source.BlockBytes * int64(readers) }

// Open implements source.Access.
func (*Access) Open(o *source.Opening) (source.Pieces, error) {
	return pieces{source.FromConnector(o, o.Stream), o.Wanted()}, nil
}

// pieces picks the wanted columns, as a stream parses all.
type pieces struct {
	source.Pieces
	wanted []int
}

func (p pieces) NewReader(player *source.Player) source.Reader {
	r := &reader{Claimer: p.Pieces.NewReader(player).(source.Claimer), wanted: p.wanted}
	r.picked.Columns = make([]*column.Vector, len(p.wanted))
	return r
}

type reader struct {
	source.Claimer
	wanted []int
	picked column.Batch
}

func (r *reader) Read(piece int, emit source.Emit) error {
	return r.Claimer.Read(piece, func(b *column.Batch) error {
		r.picked.Rows = b.Rows
		for i, position := range r.wanted {
			r.picked.Columns[i] = b.Columns[position]
		}
		return emit(&r.picked)
	})
}
