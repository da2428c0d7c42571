package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/foreign"
)

// foreign reaches a table through the mapping of the role whose privileges count, which in a view is its owner.
func (b *binder) foreign(table *catalog.Table) foreign.Source {
	return foreign.Source{Table: table, Role: cmp.Or(b.actor.reader, b.ctx.Rights).Role}
}

// CheckAllows refuses what an option of a foreign table, or else of its server, forbids.
func (rs *Resolver) CheckAllows(table *catalog.Table, option, command string) error {
	if f := table.Foreign; f == nil || remote.Flag(option, true, f.Options, rs.ctx.Server(f.Server).Options) {
		return nil
	}
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `foreign table "%s" does not allow %ss`, table.Name.Name,
		strings.ToLower(command))
}

// changeForeignRows is changeRows for a foreign table, whose constraints are for its server to keep.
func (b *writer) changeForeignRows(c *rowChange) error {
	if c.command == mergeCommand {
		return sqlerr.Unsupported("MERGE into a foreign table")
	}
	if c.returning != nil {
		return sqlerr.Unsupported("RETURNING from a foreign table")
	}
	delegated := cmp.Or(c.foreign, &plan.DelegatedChange{})
	delegated.Target = b.foreign(c.table)
	b.changes = append(b.changes, plan.Change{
		Input: c.node, Table: c.table, New: c.new, Order: c.order, Command: c.command, Counted: c.counted,
		Delegated: delegated,
	}.Clone())
	return b.CheckAllows(c.table, "updatable", c.command)
}

// isForeign reports whether a statement's target is a foreign table.
func (b *binder) isForeign(v *pg.RangeVar) bool {
	found, _, _ := b.Search(v)
	return found.Table != nil && found.Table.Foreign != nil
}

// shippedChange binds an UPDATE or DELETE that is to be sent whole to a foreign table's server.
func (s changeScope) shippedChange(
	command string, v *pg.RangeVar, set, from, returning []*pg.Node, where *pg.Node,
) (*rowChange, error) {
	table, err := s.changedTable(command, v)
	if err = cmp.Or(err, cmp.Or(
		sqlerr.UnsupportedIf(len(from) > 0, command+" of a foreign table with other tables"),
		sqlerr.UnsupportedIf(len(returning) > 0, "RETURNING from a foreign table"),
	)); err != nil {
		return nil, err
	}
	c := &rowChange{
		command: command, table: table, node: oneRow(),
		foreign: &plan.DelegatedChange{Stored: s.newColumns(table.Columns).ids},
	}
	own, err := s.tableRange(table, v, c.foreign.Stored)
	if err != nil {
		return nil, err
	}
	return c, s.seeing([]*rangeVar{own}).changing().shippedClauses(c, set, where)
}

// foreignConflict binds ON CONFLICT. Only the table's server knows which keys there are.
func (s changeScope) foreignConflict(c *rowChange, n *pg.OnConflictClause, own *rangeVar) error {
	f := &plan.DelegatedChange{
		OnConflict: true, Stored: s.newColumns(c.table.Columns).ids, Proposed: s.newColumns(c.table.Columns).ids,
	}
	c.foreign = f
	for i, id := range f.Stored {
		own.fields[i].id = id
	}
	if infer := n.Infer; infer != nil {
		keys, conditions, err := s.seeing([]*rangeVar{own}).changing().conflictTarget(infer)
		if err != nil {
			return err
		}
		for _, e := range keys {
			f.Key = append(f.Key, slices.Index(f.Stored, e.Column))
		}
		if infer.Conname != "" || conditions != nil || slices.Contains(f.Key, -1) {
			return s.unsupported(infer.Location,
				"ON CONFLICT on a foreign table with a target other than a list of columns")
		}
	}
	if n.Action == pg.OnConflictAction_ONCONFLICT_NOTHING {
		if len(f.Key) > 0 { // the first row of each key must stay the first
			s.writer.numberRows(c)
			c.order = c.arrival
		}
		return nil
	}
	excluded := rowRange("excluded", c.table, f.Proposed)
	s.block.everyRange = append(s.block.everyRange, excluded)
	return s.seeing([]*rangeVar{own, excluded}).changing().shippedClauses(c, n.TargetList, n.WhereClause)
}

// shippedClauses binds SET and WHERE. What they say of neither row is computed here, once.
func (s changeScope) shippedClauses(c *rowChange, set []*pg.Node, where *pg.Node) (err error) {
	f := c.foreign
	if len(set) > 0 {
		f.Set, err = s.assignments(c, set, plan.Boolean(true))
	}
	if where != nil && err == nil {
		s.block.clause = inWhere
		f.Where, err = s.conditions(where, "WHERE")
	}
	for _, exprs := range [][]*plan.Expr{f.Set, f.Where} {
		for i, e := range exprs {
			if e != nil && err == nil && !s.ctx.Describe {
				exprs[i], err = s.foldParts(e)
			}
		}
	}
	return err
}

// foldParts replaces the largest constant parts of an expression by their values.
func (b *binder) foldParts(e *plan.Expr) (_ *plan.Expr, err error) {
	if isConstant(e) {
		return b.fold(e)
	}
	folded := *e
	folded.Args = slices.Clone(e.Args)
	for i := 0; i < len(e.Args) && err == nil; i++ {
		folded.Args[i], err = b.foldParts(e.Args[i])
	}
	return &folded, err
}
