// Package files is the source of the rows in a set of CSV, fixed-width, JSON or Parquet files.
package files

import (
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

// Kind registers the source. The binder itself binds read_csv and its like, which share their
// types and reject tables with COPY.
var Kind = source.Kind{Access: new(Access)}

// Source is a file set. Its columns are the set's.
type Source struct {
	set  *connector.FileSet
	rows float64
}

// New returns the source of a set that has been described.
func New(set *connector.FileSet) *Source { return &Source{set, float64(set.Rows())} }

// Describe implements source.Source.
func (s *Source) Describe() plan.SourceInfo {
	return plan.SourceInfo{Name: s.set.Pattern, Rows: s.rows}
}

// PlanScan implements source.Source. It tests no row, but leaves out the pieces that no wanted row is in.
func (s *Source) PlanScan(r *source.Request) (*source.Plan, error) {
	set := *s.set
	set.Pieces = slices.DeleteFunc(slices.Clone(set.Pieces), func(piece connector.Piece) bool {
		return piece.Bounds != nil && slices.ContainsFunc(r.Conditions, pruner{&r.Selection, piece.Bounds}.rulesOut)
	})
	p := &source.Plan{
		Access: &Access{Files: &set}, Rows: float64(set.Rows()),
		Statistics: make([]source.Statistics, len(r.Positions)),
		Cost:       source.ParsingCost, MinReaders: max(len(set.Pieces), 1), StageName: path.Base(set.Pattern),
	}
	for i, position := range r.Positions {
		if position < len(set.Fields) {
			p.Statistics[i] = statistics(&set, position)
		}
	}
	p.Notes = func(int) []source.Note {
		reason := fmt.Sprintf("%s is cut between records, into pieces: %d", r.Name, len(set.Pieces))
		if set.Format == connector.Parquet {
			reason = fmt.Sprintf("%s, %d of %d row groups can hold wanted rows", r.Name, len(set.Pieces),
				len(s.set.Pieces))
		}
		return []source.Note{{Subject: "Readers", Rule: 9, Reason: reason}}
	}
	return p, nil
}

func statistics(set *connector.FileSet, position int) source.Statistics {
	field := &set.Fields[position]
	s := source.Statistics{Distinct: float64(field.Distinct)}
	if !field.Type.IsOrdinal() || len(set.Pieces) == 0 {
		return s
	}
	low, high, spans := math.Inf(1), math.Inf(-1), 0.0
	for i := range set.Pieces {
		r, known := rangeOf(&set.Pieces[i], position)
		if !known {
			return s
		}
		low, high = min(low, float64(r.Low)), max(high, float64(r.High))
		spans += float64(r.High) - float64(r.Low) + 1
	}
	if s.Distinct == 0 {
		s.Distinct = max(high-low+1, 1)
	}
	// A range of values passes over pieces only if the usual piece covers a small part of them all.
	s.Prunes = spans/float64(len(set.Pieces)) <= (high-low+1)/2
	return s
}
