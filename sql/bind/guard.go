package bind

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// computeGenerated gives a change's new row the values of its generated columns.
func (b *binder) computeGenerated(c *rowChange) error {
	for i, column := range c.table.Columns {
		if column.Generated == "" {
			continue
		}
		e, err := b.storedRowExpr(column.Generated, c.table, c.new, column)
		if err != nil {
			return err
		}
		c.new[i] = b.define(c, column.Name, e)
	}
	return nil
}

// errNotAssignable returns nil if a statement may give a column a value other than DEFAULT.
func errNotAssignable(c catalog.Column, message string) *sqlerr.Error {
	switch {
	case c.Generated != "":
		return sqlerr.New(sqlerr.GeneratedAlways, message, c.Name).WithDetail(`Column "%s" is a generated column.`, c.Name)
	case c.Identity == catalog.Always:
		return sqlerr.New(sqlerr.GeneratedAlways, message, c.Name).WithDetail(`Column "%s" is an identity column defined as GENERATED ALWAYS.`, c.Name)
	}
	return nil
}

// checkUpdatable checks an item of SET.
func checkUpdatable(c catalog.Column, value *pg.Node) error {
	if part := value.GetMultiAssignRef(); part != nil && len(part.Source.GetRowExpr().GetArgs()) >= int(part.Colno) {
		value = part.Source.GetRowExpr().Args[part.Colno-1]
	}
	if err := errNotAssignable(c, `column "%s" can only be updated to DEFAULT`); err != nil && value.GetSetToDefault() == nil {
		return err
	}
	return nil
}

// ignored stands for the column of a value that INSERT is to leave out.
const ignored = -1

// override applies OVERRIDING to the first width columns of an INSERT, and returns
// their positions. Rows are those of its VALUES, if it has any.
func (in *insertion) override(kind pg.OverridingKind, width int, rows ...[]*pg.Node) ([]int, error) {
	given := slices.Clone(in.positions[:width])
	for i, position := range given {
		c := in.table.Columns[position]
		refusal := errNotAssignable(c, `cannot insert a non-DEFAULT value into column "%s"`)
		hasValue := func(row []*pg.Node) bool { return i >= len(row) || row[i].GetSetToDefault() == nil }
		switch {
		case c.Identity != 0 && kind == pg.OverridingKind_OVERRIDING_USER_VALUE:
			given[i] = ignored
		case refusal == nil, c.Identity != 0 && kind == pg.OverridingKind_OVERRIDING_SYSTEM_VALUE:
		case len(rows) > 0 && !slices.ContainsFunc(rows, hasValue):
		case c.Identity != 0:
			return nil, refusal.WithHint("Use OVERRIDING SYSTEM VALUE to override.")
		default:
			return nil, refusal
		}
	}
	return given, nil
}

func valueLists(n *pg.SelectStmt) (rows [][]*pg.Node) {
	for _, list := range n.GetValuesLists() {
		rows = append(rows, list.GetList().GetItems())
	}
	return rows
}

// withoutGenerated returns the columns that COPY takes when it lists none, and checks those that it lists.
func withoutGenerated(table *catalog.Table, copied []int, listed bool) ([]int, error) {
	isGenerated := func(position int) bool { return table.Columns[position].Generated != "" }
	if i := slices.IndexFunc(copied, isGenerated); i >= 0 && listed {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, `column "%s" is a generated column`, table.Columns[copied[i]].Name).
			WithDetail("Generated columns cannot be used in COPY.")
	}
	return slices.DeleteFunc(copied, isGenerated), nil
}

// inItsOrder sorts the rows before defaults are drawn from a sequence for them.
func inItsOrder(table *catalog.Table, rel relation, given []int) plan.Node {
	for i, c := range table.Columns {
		if len(rel.order) > 0 && len(c.Reads) > 0 && !slices.Contains(given, i) {
			return &plan.Limit{Input: rel.node, Order: slices.Clone(rel.order), Count: plan.NoLimit}
		}
	}
	return rel.node
}

// applyChecks makes a change fail at the first new row that breaks a CHECK constraint.
func (b *binder) applyChecks(c *rowChange) error {
	if c.table.Materialized != nil {
		return sqlerr.New(sqlerr.WrongObjectType, `cannot change materialized view "%s"`, c.table.Name.Name)
	}
	if c.new == nil || len(c.table.Checks) == 0 {
		return nil
	}
	cases := &plan.Expr{Op: plan.Case, Type: boolType}
	if c.adds != 0 {
		cases.Args = append(cases.Args, not(b.columns.Ref(c.adds)), plan.Boolean(true))
	}
	for _, check := range checksByName(c.table) {
		holds, err := b.storedRowExpr(check.Expression, c.table, c.new, catalog.Column{Type: boolType})
		if err != nil {
			return err
		}
		cases.Args = append(cases.Args, not(holds), b.rejection(c, check.Name))
	}
	cases.Args = append(cases.Args, plan.Boolean(true))
	c.node = b.filter(c.node, []*plan.Expr{cases})
	return nil
}

func checksByName(table *catalog.Table) []catalog.Check {
	return slices.SortedFunc(slices.Values(table.Checks), func(x, y catalog.Check) int { return strings.Compare(x.Name, y.Name) })
}

func checkViolation(table *catalog.Table, constraint string) *sqlerr.Error {
	return sqlerr.New(sqlerr.CheckViolation, `new row for relation "%s" violates check constraint "%s"`, table.Name.Name, constraint)
}

// rejection returns a call that fails, showing the new row. It is volatile so that it
// stays where it is, and sees no row that is not written.
func (b *binder) rejection(c *rowChange, constraint string) *plan.Expr {
	const shownBytes = 64
	table := c.table
	f := &function.Scalar{Name: "reject", Args: b.columns.Types(c.new), Result: boolType, SeesNulls: true, Volatile: true}
	f.Kernel = func(args []*column.Vector, _ *column.Vector) error {
		row := joinEach(positions(len(args)), ", ", func(i int) string {
			text := valueText(table.Columns[i].Type, args[i].Value(0))
			if len(text) > shownBytes {
				return strings.ToValidUTF8(text[:shownBytes], "") + "..."
			}
			return text
		})
		return violation(table, constraint, checkViolation(table, constraint).WithDetail("Failing row contains (%s).", row))
	}
	var args []*plan.Expr
	for _, id := range c.new {
		args = append(args, b.columns.Ref(id))
	}
	return plan.Apply(f, args...)
}

// sets reports whether a change may give a row new values in any of the columns.
func (c *rowChange) sets(columns []int) bool {
	return c.new != nil && (c.command != updateCommand || slices.ContainsFunc(columns, func(i int) bool { return c.new[i] != c.old[i] }))
}

// obligations returns what a change leaves to be checked after it, and the outputs that
// it needs for that: changes to transient tables, which have no Input yet. It returns nil
// if there is nothing.
func (b *binder) obligations(c *rowChange) (o *plan.Obligations, witnesses []plan.Change) {
	if b.ctx.Describe || b.ctx.Changes == nil {
		return nil, nil
	}
	o = &plan.Obligations{Table: c.table.ID}
	var newKeys, oldKeys []int
	for _, x := range c.table.Indexes {
		if !needsJob(c.table, &x) {
			continue
		}
		if reads := indexReads(c.table, &x); c.sets(reads) {
			o.Indexes, newKeys = append(o.Indexes, x.ID), append(newKeys, reads...)
		}
	}
	for _, k := range c.table.ForeignKeys {
		if c.sets(k.Columns) {
			o.ForeignKeys, newKeys = append(o.ForeignKeys, k.ID), append(newKeys, k.Columns...)
		}
	}
	if len(newKeys) > 0 && c.table.Contents.Rows > 0 {
		w := b.addedKeys(c, sortedSet(newKeys))
		o.Added, witnesses = w.Table.ID, append(witnesses, w)
	}
	for _, k := range b.referrers(c) {
		o.Referrers, oldKeys = append(o.Referrers, k.ID), append(oldKeys, k.ParentColumns...)
	}
	if len(oldKeys) > 0 {
		w := b.removedKeys(c, sortedSet(oldKeys))
		o.Removed, witnesses = w.Table.ID, append(witnesses, w)
	}
	if len(o.Indexes)+len(o.ForeignKeys)+len(o.Referrers) == 0 {
		return nil, nil
	}
	return o, witnesses
}

func sortedSet(items []int) []int { return slices.Compact(slices.Sorted(slices.Values(items))) }

// referrers returns the foreign keys whose parents a change may take away.
func (b *binder) referrers(c *rowChange) (keys []catalog.ForeignKey) {
	if c.id == 0 {
		return nil
	}
	for _, child := range b.ctx.Changes.Children(c.table.ID) {
		for _, k := range child.ForeignKeys {
			if k.Parent == c.table.ID && (c.new == nil || c.sets(k.ParentColumns)) {
				keys = append(keys, k)
			}
		}
	}
	return keys
}

func (b *binder) addedKeys(c *rowChange, keys []int) plan.Change {
	var columns []catalog.Column
	for _, key := range pick(c.table.Columns, keys) {
		columns = append(columns, catalog.Column{Name: key.Name, Type: key.Type})
	}
	return plan.Change{Table: b.ctx.Changes.NewTransient(c.table.Name.Name+"_new_keys", columns), New: pick(c.new, keys), Adds: c.adds}
}

// The columns of Obligations.Removed: whether the row was deleted, and each key before and after.
const (
	deletedColumn = "deleted"
	oldKeyColumn  = "old%d"
	newKeyColumn  = "new%d"
)

func (b *binder) removedKeys(c *rowChange, keys []int) plan.Change {
	deleted, after := plan.Boolean(c.new == nil), c.new
	if c.new == nil {
		after = c.old
	} else if c.adds != 0 {
		deleted = not(b.columns.Ref(c.adds))
	}
	w := plan.Change{New: []plan.ColumnID{b.define(c, deletedColumn, deleted)}}
	columns, goes := []catalog.Column{{Name: deletedColumn, Type: boolType}}, []*plan.Expr{deleted}
	for _, i := range keys {
		t := c.table.Columns[i].Type
		columns = append(columns, catalog.Column{Name: fmt.Sprintf(oldKeyColumn, i), Type: t}, catalog.Column{Name: fmt.Sprintf(newKeyColumn, i), Type: t})
		w.New = append(w.New, c.old[i], after[i])
		goes = append(goes, not(plan.Predicate(plan.NotDistinct, b.equal(c.old[i], after[i]).Args...)))
	}
	w.Table = b.ctx.Changes.NewTransient(c.table.Name.Name+"_old_keys", columns)
	w.Adds = b.define(c, "key_goes", plan.AndOf(b.isSet(c.id), plan.OrOf(goes...)))
	return w
}
