package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// returning binds a change's RETURNING, if it has one. The table is among the
// ranges, and from now on stands for the rows as they will be.
func (s changeScope) returning(c *rowChange, list []*pg.Node, table *rangeVar, ranges []*rangeVar) error {
	if len(list) == 0 {
		return nil
	}
	for i, id := range c.new {
		table.fields[i].id = id
	}
	exists := map[string]*plan.Expr{"old": plan.Boolean(false), "new": plan.Boolean(c.new != nil)}
	if c.id != 0 {
		exists["old"] = s.isSet(c.id)
	}
	if c.adds != 0 {
		exists["new"] = s.columns.Ref(c.adds)
	}
	for _, version := range []struct {
		name string
		ids  []plan.ColumnID
	}{{"old", c.old}, {"new", c.new}} {
		if !slices.ContainsFunc(ranges, func(r *rangeVar) bool { return r.name == version.name }) {
			ranges = append(slices.Clip(ranges), s.writer.version(c, version.name, version.ids, exists[version.name]))
		}
	}
	q := &selection{scope: s.seeing(ranges)}
	q.block.clause, q.block.conditional = inReturning, 0
	for _, node := range list {
		targets, err := q.returned(node.GetResTarget())
		if err != nil {
			return err
		}
		c.returning = append(c.returning, targets...)
		if len(c.returning) > maxResultColumns {
			return errTooManyResults
		}
	}
	if len(c.returning) == 0 {
		return s.errorAt(parse.StartOf(list[0].GetResTarget().Val), sqlerr.SyntaxError,
			"RETURNING must have at least one column")
	}
	return nil
}

func (q *selection) returned(item *pg.ResTarget) ([]target, error) {
	if parse.IsStar(item.Val) {
		return q.expand(item.Val)
	}
	t, err := q.target(item.Val, item.Name)
	if err == nil {
		t.term, err = q.resolveUnknown(t.term)
	}
	return []target{t}, err
}

// version returns OLD or NEW: a row that is null wherever it does not exist.
func (b *writer) version(c *rowChange, name string, ids []plan.ColumnID, exists *plan.Expr) *rangeVar {
	p := b.projectOver(c.node)
	values := make([]plan.ColumnID, len(c.table.Columns))
	for i, stored := range c.table.Columns {
		e := nullOf(stored.Type)
		if ids != nil {
			e = ifElse(exists, b.columns.Ref(ids[i]), e)
		}
		values[i] = p.column(stored.Name, e)
	}
	present := p.column(name, exists)
	c.node = p.node()
	r := rowRange(name, c.table, values)
	r.qualifiedOnly, r.present = true, func() plan.ColumnID { return present }
	return r
}

// mergeAction binds merge_action().
func (s *scope) mergeAction(n *pg.MergeSupportFunc) (*plan.Expr, error) {
	for home := s; home != nil; home = home.parent {
		if action := home.block.mergeAction; action != 0 {
			row := &rangeVar{}
			return home.read(row, field{name: "merge_action", id: action, owner: row}, n.Location).Expr, nil
		}
	}
	return nil, s.errorAt(n.Location, sqlerr.SyntaxError,
		"MERGE_ACTION() can only be used in the RETURNING list of a MERGE command")
}
