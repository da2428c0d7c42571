package physical

import (
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/plan"
)

// ForeignScan reads from another database: Columns[i] is Query.Columns[i]. A parallel one
// cuts the table into ranges of pages, which follow each other in stored order.
type ForeignScan struct {
	Query   remote.Query
	Columns []plan.ColumnID
}

// ForeignLookup is a SparseLookup in another database (R13). The parameter of its
// query takes the first left keys of some rows at a time.
type ForeignLookup struct {
	Reference ForeignScan
	Match     Match
}

// ForeignWrite changes a table of another database: Columns[i] is Write.Columns[i]. It is
// sequential, and takes effect as a Write does, once all the job's players have ended.
type ForeignWrite struct {
	Write   remote.Write
	Columns []plan.ColumnID
	Counted bool
}

const connectorKind = "PostgreSQL Connector"

// Kind implements Spec.
func (*ForeignScan) Kind() string { return connectorKind }

// Kind implements Spec.
func (*ForeignLookup) Kind() string { return "Sparse Lookup" }

// Kind implements Spec.
func (*ForeignWrite) Kind() string { return connectorKind }

// Narrow leaves out the columns that are not needed.
func (s *ForeignScan) Narrow(needed plan.ColumnSet) {
	ids, described := s.Columns, s.Query.Columns
	s.Columns, s.Query.Columns = nil, nil
	for i, id := range ids {
		if needed.Has(id) {
			s.Columns, s.Query.Columns = append(s.Columns, id), append(s.Query.Columns, described[i])
		}
	}
}
