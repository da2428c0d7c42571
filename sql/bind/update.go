package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// changeScope binds the clauses of INSERT, UPDATE, DELETE and MERGE.
type changeScope struct{ *scope }

func (s *scope) changing() changeScope { return changeScope{s} }

func (s changeScope) update(n *pg.UpdateStmt) (*rowChange, error) {
	if s.isForeign(n.Relation) {
		return s.shippedChange(updateCommand, n.Relation, n.TargetList, n.FromClause, n.ReturningList, n.WhereClause)
	}
	c, ranges, err := s.pickRows(updateCommand, n.Relation, n.FromClause, n.WhereClause)
	if err != nil {
		return nil, err
	}
	values, err := s.seeing(ranges).changing().assignments(c, n.TargetList, plan.Boolean(true))
	if err != nil {
		return nil, err
	}
	if err := s.writer.defineRow(c, values); err != nil {
		return nil, err
	}
	return c, s.returning(c, n.ReturningList, ranges[0], ranges)
}

func (s changeScope) delete(n *pg.DeleteStmt) (*rowChange, error) {
	if s.isForeign(n.Relation) {
		return s.shippedChange(deleteCommand, n.Relation, nil, n.UsingClause, n.ReturningList, n.WhereClause)
	}
	c, ranges, err := s.pickRows(deleteCommand, n.Relation, n.UsingClause, n.WhereClause)
	if err != nil {
		return nil, err
	}
	return c, s.returning(c, n.ReturningList, ranges[0], ranges)
}

// pickRows binds the rows that UPDATE or DELETE changes. The table is the first of the ranges.
func (s changeScope) pickRows(
	command string, v *pg.RangeVar, from []*pg.Node, where *pg.Node,
) (*rowChange, []*rangeVar, error) {
	table, err := s.changedTable(command, v)
	if err != nil {
		return nil, nil, err
	}
	c := &rowChange{command: command, table: table}
	stored := s.writer.untouchedRows(c, func(*rowChange) bool { return true })
	own, err := s.tableRange(table, v, stored.ids)
	if err != nil {
		return nil, nil, err
	}
	c.node, c.id, c.old, c.free = stored.node, stored.id, stored.ids, stored.ids
	ranges := []*rangeVar{own}
	if len(from) > 0 {
		others, err := s.fromClause().from(from)
		if err == nil {
			err = checkDistinctNames(ranges, others.ranges)
		}
		if err != nil {
			return nil, nil, err
		}
		c.node, ranges = &plan.Join{Left: c.node, Right: others.node}, append(ranges, others.ranges...)
	}
	if where != nil {
		s.block.clause = inWhere
		conditions, err := s.seeing(ranges).conditions(where, "WHERE")
		if err != nil {
			return nil, nil, err
		}
		c.node = s.filter(c.node, conditions)
	}
	if len(from) > 0 {
		c.node = &plan.Limit{Input: c.node, Per: []plan.ColumnID{c.id}, Count: 1}
	}
	return c, ranges, nil
}

// assignments binds SET, and returns the value that each of the table's columns gets
// in the rows for which applies is true.
func (s changeScope) assignments(c *rowChange, list []*pg.Node, applies *plan.Expr) ([]*plan.Expr, error) {
	s.block.clause = inUpdate
	values := make([]*plan.Expr, len(c.table.Columns))
	var fields []*plan.Expr // of the subquery that is assigned to a row of columns
	for _, node := range list {
		item := node.GetResTarget()
		position, err := s.assignedColumn(c.table, item)
		if err != nil {
			return nil, err
		}
		if values[position] != nil {
			return nil, sqlerr.New(sqlerr.SyntaxError, `multiple assignments to same column "%s"`, item.Name)
		}
		to, part := c.table.Columns[position], item.Val.GetMultiAssignRef()
		if err := checkUpdatable(to, item.Val); err != nil {
			return nil, err
		}
		if part.GetColno() == 1 {
			if fields, err = s.assignedRow(part, applies); err != nil {
				return nil, err
			}
		}
		switch {
		case part == nil:
			values[position], err = s.storedValue(item.Val, to)
		case fields == nil:
			values[position], err = s.storedValue(part.Source.GetRowExpr().Args[part.Colno-1], to)
		default:
			values[position], err = s.assign(term{Expr: fields[part.Colno-1], at: item.Location}, to, "expression")
		}
		if err != nil {
			return nil, err
		}
	}
	for i, id := range c.old {
		if values[i] == nil {
			values[i] = s.columns.Ref(id)
		}
	}
	return values, nil
}

func (b *binder) assignedColumn(table *catalog.Table, item *pg.ResTarget) (int, error) {
	position, err := catalog.FindColumn(table, item.Name)
	if err != nil {
		return 0, b.locate(item.Location, err)
	}
	if len(item.Indirection) > 0 {
		return 0, b.unsupported(item.Location, "assigning to a part of a column")
	}
	return position, nil
}

// assignedRow binds the right side of SET (a, b) = ..., unless it is a list of values.
func (s changeScope) assignedRow(n *pg.MultiAssignRef, applies *plan.Expr) ([]*plan.Expr, error) {
	uneven := func() error {
		return s.errorAt(parse.StartOf(n.Source), sqlerr.SyntaxError,
			"number of columns does not match number of values")
	}
	if list := n.Source.GetRowExpr(); list != nil && !slices.ContainsFunc(list.Args, parse.IsStar) {
		if len(list.Args) != int(n.Ncolumns) {
			return nil, uneven()
		}
		return nil, nil
	}
	fields, err := s.assignedFields(n.Source, applies)
	if err == nil && len(fields) != int(n.Ncolumns) {
		return nil, uneven()
	}
	return fields, err
}

func (s changeScope) assignedFields(source *pg.Node, applies *plan.Expr) ([]*plan.Expr, error) {
	if list := source.GetRowExpr(); list != nil {
		terms, err := s.exprList(list.Args)
		fields := make([]*plan.Expr, len(terms))
		for i, t := range terms {
			fields[i] = t.Expr
		}
		return fields, err
	}
	link := source.GetSubLink()
	if link.GetSubLinkType() != pg.SubLinkType_EXPR_SUBLINK {
		return nil, s.errorAt(parse.StartOf(source), sqlerr.FeatureNotSupported,
			"source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
	}
	// The subquery runs once for all its columns, which travel as a record.
	sub := &plan.Subquery{Kind: plan.ScalarSubquery}
	rel, err := s.subquery(sub, link)
	if err != nil {
		return nil, err
	}
	targets := make([]target, len(rel.ids))
	for i, id := range rel.ids {
		targets[i] = target{term: s.refTerm(id), name: rel.names[i]}
	}
	record, err := s.record(targets)
	if err != nil {
		return nil, err
	}
	packed := s.projectOver(rel.node)
	sub.Column = packed.column("row", record)
	sub.Root = packed.node()
	id := s.columns.Add("row", record.Type)
	s.hoisted[id] = ifElse(applies, subqueryExpr(sub, record.Type), nullOf(record.Type))
	fields := make([]*plan.Expr, len(targets))
	for i, t := range targets {
		fields[i] = fieldOf(s.columns.Ref(id), i, t.Type)
	}
	return fields, nil
}
