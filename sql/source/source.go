// Package source is the one interface to everything that a query reads rows from.
//
// A source is used in three steps, as DataFusion's TableProvider is:
//
//  1. The binder makes a Source, and puts it in a plan.Scan.
//  2. The optimizer calls PlanScan with the columns and conditions of the query. The Plan that
//     comes back has estimates, and an Access, which becomes part of the score.
//  3. The executor opens the Access, and each player reads some of its Pieces.
//
// Each kind of source is a package below this one, with a line in package registry. In the
// structs that a source fills in, a field that is left zero is always safe.
package source

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Source is a stored table, a set of files, a foreign table or the like. It never changes once made.
type Source interface {
	plan.Source
	// PlanScan says how the source would answer a request. It may be called more than once.
	PlanScan(*Request) (*Plan, error)
}

// Selection is some columns of some rows of a source.
type Selection struct {
	// Columns[i] is the source's column at Positions[i].
	Columns   []plan.ColumnID
	Positions []int
	// Conditions must all be true. Those that can fail are tried last, in this order.
	Conditions []*plan.Expr
}

// ColumnAt returns the column that holds the source's column at a position, or 0.
func (s *Selection) ColumnAt(position int) plan.ColumnID {
	if i := slices.Index(s.Positions, position); i >= 0 {
		return s.Columns[i]
	}
	return 0
}

// ColumnsAt is ColumnAt for several positions. It returns nil unless all are selected.
func (s *Selection) ColumnsAt(positions []int) []plan.ColumnID {
	var columns []plan.ColumnID
	for _, position := range positions {
		c := s.ColumnAt(position)
		if c == 0 {
			return nil
		}
		columns = append(columns, c)
	}
	return columns
}

// Index returns where one of the selected columns lies in Columns.
func (s *Selection) Index(c plan.ColumnID) int { return slices.Index(s.Columns, c) }

// PositionOf returns the position in the source of one of the selected columns.
func (s *Selection) PositionOf(c plan.ColumnID) int { return s.Positions[s.Index(c)] }

// PositionsOf is PositionOf for several columns.
func (s *Selection) PositionsOf(columns []plan.ColumnID) []int {
	positions := make([]int, len(columns))
	for i, c := range columns {
		positions[i] = s.PositionOf(c)
	}
	return positions
}

// Request is what a query wants of a source.
type Request struct {
	Selection
	// Name is what EXPLAIN calls the source in this query.
	Name string
	// ForceParallel asks for as many readers as can work, however few rows there are.
	ForceParallel bool
	// Remote answers questions about other databases.
	Remote remote.Catalog
}

// Plan is a source's answer to a Request. Only Access and Rows are required.
type Plan struct {
	Access Access
	// Pushdown has an entry for each of the request's conditions. It is nil if the source takes none.
	Pushdown []Pushdown
	// Rows estimates the rows that are read: those that meet the Absorbed conditions, in pieces that are not skipped.
	Rows float64
	// Statistics, if set, has an entry for each of the request's columns.
	Statistics []Statistics
	Cost       Cost

	// MinReaders is how many players the source can keep busy however few its rows, and MaxReaders
	// is the most that it allows. With neither, the optimizer goes by Rows.
	MinReaders, MaxReaders int
	// StageName names the stage in the score.
	StageName string
	// Notes gives the reasons that EXPLAIN shows for a scan by so many players.
	Notes func(readers int) []Note

	// Limit, if the source can stop early, returns a plan for any so many of this one's rows.
	Limit func(rows int64) *Plan
	// Seek, if the source can fetch rows by key, says how it would for a column and keys of a type.
	// It returns nil if it cannot for these.
	Seek func(key plan.ColumnID, keys column.Type) (*Seek, error)
}

// Pushdown says who tests a condition.
type Pushdown uint8

const (
	// Residual leaves the condition to a Filter stage. The source may still skip pieces by it.
	Residual Pushdown = iota
	// Tested hands the condition back in the Opening, and the source's readers test each row.
	Tested
	// Absorbed says that the Access itself gives only rows that meet the condition.
	Absorbed
)

// Statistics describes the values of one column. They are estimates, on which no answer depends.
type Statistics struct {
	// Distinct is the number of different values, and Bytes the memory that one takes. Both are 0 if unknown.
	Distinct, Bytes float64
	// Nulls is the share of the rows that are null.
	Nulls float64
	// Low and High bound the words of an ordinal column if Bounded is set.
	Low, High float64
	Bounded   bool
	// Prunes says that a range of this column's values lets the source skip whole pieces.
	Prunes bool
}

// Cost is what it takes to get rows from a source, in the optimizer's unit: nanoseconds on one core.
// The optimizer adds the cost of testing the rows and of handing them on.
type Cost struct {
	// Start is paid once, Row for each row that is read, and Word for each column of it that is a word wide.
	Start, Row, Word float64
}

// Seek is how a source would fetch the rows that have given keys (R13).
type Seek struct {
	Access SeekableAccess
	Cost   Cost
	// KeyCost is paid for each key. RowsPerKey estimates the rows that one finds, and is 0 if unknown.
	KeyCost, RowsPerKey float64
	// ReadsAll says that the source would have to look at every row to find the keys.
	ReadsAll bool
	// Reason tells the reader of EXPLAIN why the rows are sought.
	Reason func(SeekWords) string
}

// SeekWords is how EXPLAIN speaks of a seek's key, of the source's size, and of the rows that the keys come from.
type SeekWords struct{ Key, Size, Primary string }

// Note is a choice that EXPLAIN shows, with the number of the rule in docs/tuning.md that it follows.
type Note struct {
	Subject string
	Rule    int
	Reason  string
}
