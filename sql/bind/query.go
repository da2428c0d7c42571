package bind

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// relation is a bound query.
type relation struct {
	node plan.Node
	// ids, which may repeat, and names are its result's columns.
	ids   []plan.ColumnID
	names []string
	order []plan.SortKey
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
	return &plan.Query{Columns: b.columns, Root: b.withChanges(rel.node), Output: rel.ids, Names: rel.names, Order: rel.order}
}

// subselect binds a query inside s. Its untyped literals and parameters become text.
func (s *scope) subselect(n *pg.SelectStmt) (relation, error) {
	rel, err := s.openSubselect(n)
	if err != nil {
		return rel, err
	}
	for _, t := range rel.targets {
		if t.param > 0 && s.paramType(t.param) == untyped {
			if _, err := s.settle(t.term); err != nil {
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
		return relation{}, s.errorAt(n.IntoClause.Rel.Location, sqlerr.SyntaxError, "SELECT ... INTO is not allowed here")
	}
	if err := refuse(
		feature{len(n.LockingClause) > 0 && (n.Op != pg.SetOperation_SETOP_NONE || len(n.ValuesLists) > 0), "FOR UPDATE or FOR SHARE of VALUES or a set operation"},
	); err != nil {
		return relation{}, err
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
		rel, err = inner.setOperation(n)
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
func (b *binder) resultTerms(rel relation) []term {
	terms := make([]term, len(rel.ids))
	for i, id := range rel.ids {
		terms[i] = b.refTerm(id)
		if rel.targets != nil {
			if terms[i].at = rel.targets[i].at; rel.targets[i].Type == untyped {
				terms[i] = rel.targets[i].term
			}
		}
	}
	return terms
}

func (s *scope) values(lists []*pg.Node) (relation, error) {
	s.block.clause = inValues
	rows := make([][]term, len(lists))
	for i, list := range lists {
		row, err := s.exprList(list.GetList().GetItems())
		if err != nil {
			return relation{}, err
		}
		if rows[i] = row; len(row) != len(rows[0]) {
			return relation{}, s.unevenValues(firstLocation(row))
		}
	}
	if len(rows[0]) > maxResultColumns {
		return relation{}, errTooManyResults
	}
	values := &plan.Values{Rows: make([][]*plan.Expr, len(rows))}
	rel, cells := relation{node: values}, make([]term, len(rows))
	for c := range rows[0] {
		for i, row := range rows {
			cells[i] = row[c]
		}
		common, err := s.commonType("VALUES", cells)
		if err != nil {
			return relation{}, err
		}
		for i, cell := range cells {
			e, err := s.coerce(cell, common, function.Implicit)
			if err != nil {
				return relation{}, err
			}
			values.Rows[i] = append(values.Rows[i], e)
		}
		name := "column" + strconv.Itoa(c+1)
		rel.ids, rel.names = append(rel.ids, s.columns.Add(name, common)), append(rel.names, name)
	}
	values.Columns = slices.Clone(rel.ids)
	return rel, nil
}

func (b *binder) unevenValues(at int32) error {
	return b.errorAt(at, sqlerr.SyntaxError, "VALUES lists must all be the same length")
}

func firstLocation(terms []term) int32 {
	if len(terms) == 0 {
		return noLocation
	}
	return terms[0].at
}

// projection builds a Project over a node.
type projection struct {
	*binder
	input       plan.Node
	available   plan.ColumnSet
	definitions []plan.Definition
}

func (b *binder) projectOver(input plan.Node) *projection {
	return &projection{binder: b, input: input, available: plan.Output(input)}
}

// column returns a column that has e's value: a new one, unless e is one of the input's.
func (p *projection) column(name string, e *plan.Expr) plan.ColumnID {
	if e.Op == plan.Ref && p.available.Has(e.Column) {
		return e.Column
	}
	id := p.columns.Add(name, e.Type)
	p.input = p.placeHoisted(p.input, e)
	p.definitions = append(p.definitions, plan.Definition{Column: id, Expr: e})
	return id
}

// sharedColumn is column, but it defines equal expressions only once.
func (p *projection) sharedColumn(name string, e *plan.Expr) plan.ColumnID {
	for _, d := range p.definitions {
		if d.Expr.Equal(e) && !e.Volatile() {
			return d.Column
		}
	}
	return p.column(name, e)
}

func (p *projection) node() plan.Node {
	if len(p.definitions) == 0 {
		return p.input
	}
	return &plan.Project{Input: p.input, Definitions: p.definitions}
}

// filter returns the rows of input that meet the conditions.
func (b *binder) filter(input plan.Node, conditions []*plan.Expr) plan.Node {
	if len(conditions) == 0 {
		return input
	}
	for _, condition := range conditions {
		input = b.placeHoisted(input, condition)
	}
	return &plan.Filter{Input: input, Conditions: conditions}
}

// convertResult replaces each of the result's columns by what convert makes of it.
func (b *binder) convertResult(rel relation, convert func(i int, t term) (*plan.Expr, error)) (relation, error) {
	p := b.projectOver(rel.node)
	converted := relation{ids: make([]plan.ColumnID, len(rel.ids)), names: rel.names, order: rel.order}
	for i, t := range b.resultTerms(rel) {
		e, err := convert(i, t)
		if err != nil {
			return relation{}, err
		}
		converted.ids[i] = p.column(rel.names[i], e)
	}
	converted.node = p.node()
	return converted, nil
}

// distinctIDs returns each column once, in order.
func distinctIDs(ids []plan.ColumnID) []plan.ColumnID {
	var seen plan.ColumnSet
	var distinct []plan.ColumnID
	for _, id := range ids {
		if !seen.Has(id) {
			seen.Add(id)
			distinct = append(distinct, id)
		}
	}
	return distinct
}

// distinctRows removes the rows that repeat in the columns.
func distinctRows(input plan.Node, ids []plan.ColumnID) plan.Node {
	if len(ids) == 0 {
		return &plan.Limit{Input: input, Count: 1}
	}
	return &plan.Aggregate{Input: input, Keys: distinctIDs(ids)}
}

func typesOf(terms []term) []column.Type {
	types := make([]column.Type, len(terms))
	for i, t := range terms {
		types[i] = t.Type
	}
	return types
}
