package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// relation is a bound query.
type relation struct {
	node plan.Node
	// ids, which may repeat, and names are its result's columns.
	ids   []plan.ColumnID
	names []string
	order []plan.SortKey
	// branches, if not 0, says that the first key of order numbers so many branches of a UNION ALL.
	branches int
	// targets is the select list, if there is one. An untyped literal in it is text
	// among ids, but INSERT and set operations may still give it another type.
	targets []target
}

// query binds the outermost query of a statement.
func (b *binder) query(n *pg.SelectStmt) (*plan.Query, error) {
	rel, err := b.rootScope(inFrom).subselect(n)
	if err != nil {
		return nil, err
	}
	return b.queryOf(rel), nil
}

func (b *binder) queryOf(rel relation) *plan.Query {
	return &plan.Query{
		Columns: b.columns, Root: b.writer.withChanges(rel.node), Output: rel.ids, Names: rel.names, Order: rel.order,
		Execution: b.execution, Assumptions: b.assumptions, Dependencies: distinctRefs(b.dependencies),
	}
}

// subselect binds a query inside s. Its untyped literals and parameters become text.
func (s *scope) subselect(n *pg.SelectStmt) (relation, error) {
	rel, err := s.openSubselect(n)
	if err != nil {
		return rel, err
	}
	for _, t := range rel.targets {
		if t.param > 0 && s.paramType(t.param) == untyped {
			if _, err := s.resolveUnknown(t.term); err != nil {
				return rel, err
			}
		}
	}
	rel.targets = nil
	return rel, nil
}

// openSubselect is subselect for a caller that chooses the types of untyped results.
func (s *scope) openSubselect(n *pg.SelectStmt) (relation, error) {
	if n.IntoClause != nil {
		return relation{}, s.errorAt(n.IntoClause.Rel.Location, sqlerr.SyntaxError,
			"SELECT ... INTO is not allowed here")
	}
	if len(n.LockingClause) > 0 && (n.Op != pg.SetOperation_SETOP_NONE || len(n.ValuesLists) > 0) {
		return relation{}, sqlerr.Unsupported("FOR UPDATE or FOR SHARE of VALUES or a set operation")
	}
	if err := s.enter(); err != nil {
		return relation{}, err
	}
	defer s.leave()
	inner, err := s.newBlock().with(n.WithClause)
	if err != nil {
		return relation{}, err
	}
	var rel relation
	switch {
	case n.Op != pg.SetOperation_SETOP_NONE:
		rel, err = inner.sets().setOperation(n)
	case len(n.ValuesLists) > 0:
		rel, err = inner.values(n.ValuesLists)
	default:
		return inner.selectBlock(n)
	}
	if err != nil || !sortsOrLimits(n) {
		return rel, err
	}
	return inner.sortAndLimit(n, rel)
}

func sortsOrLimits(n *pg.SelectStmt) bool {
	return len(n.SortClause) > 0 || n.LimitCount != nil || n.LimitOffset != nil
}

// resultTerms returns the result's columns, with untyped literals as they were written.
func (b *assembler) resultTerms(rel relation) []term {
	terms := make([]term, len(rel.ids))
	for i, id := range rel.ids {
		terms[i] = b.refTerm(id)
		if rel.targets != nil {
			terms[i].at = rel.targets[i].at
			if rel.targets[i].Type == untyped {
				terms[i] = rel.targets[i].term
			}
		}
	}
	return terms
}
