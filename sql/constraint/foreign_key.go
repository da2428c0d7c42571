package constraint

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Parents fails if a row lacks its parent. If added is not nil, it has the keys that are new.
//
//	SELECT key FROM child WHERE key IS NOT NULL AND NOT EXISTS (SELECT FROM parent WHERE parent.key = child.key)
func (c Checker) Parents(child *catalog.Table, k *catalog.ForeignKey, added *catalog.Table) error {
	parent, names := c.Runner.TableByID(k.Parent), catalog.NamesAt(child, k.Columns)
	find := func(n nulls, broken func(s *search, key []*plan.Expr) []*plan.Expr) ([]string, error) {
		attempt := func(stillStored bool) ([]string, error) {
			s := c.newSearch()
			rows := s.scan(cmp.Or(added, child))
			key := s.named(rows, names)
			conditions := broken(s, key)
			if stillStored {
				conditions = append(conditions, s.has(child, k.Columns, key, n))
			}
			return s.firstRow(filter(rows.node, conditions...), key)
		}
		row, err := attempt(false)
		if row == nil || added == nil {
			return row, err
		}
		return attempt(true) // the row may have been changed or deleted since it was added
	}
	failure := sqlerr.New(sqlerr.ForeignKeyViolation,
		`insert or update on table "%s" violates foreign key constraint "%s"`, child.Name.Name, k.Name)
	if k.MatchFull && len(names) > 1 {
		row, err := find(nullsMatch, func(_ *search, key []*plan.Expr) []*plan.Expr {
			return []*plan.Expr{plan.OrOf(each(key, isNull)...), plan.OrOf(each(key, isSet)...)}
		})
		if err != nil {
			return err
		}
		if row != nil {
			const detail = "MATCH FULL does not allow mixing of null and nonnull key values."
			return violation(child, k.Name, failure.WithDetail(detail))
		}
	}
	row, err := find(nullsDiffer, func(s *search, key []*plan.Expr) []*plan.Expr {
		return append(each(key, isSet), not(s.has(parent, parent.Positions(k.ParentColumns), key, nullsDiffer)))
	})
	if row == nil {
		return err
	}
	return violation(child, k.Name,
		failure.WithDetail(`%s is not present in table "%s".`, keyText(names, row), parent.Name.Name))
}

// event says that some parents of a foreign key have been deleted, or that some have had their keys updated.
type event struct {
	key                    *catalog.ForeignKey
	child, parent, removed catalog.ID
	deleted                bool
	action                 catalog.Action
}

// eventsOf lists what a change did to parents, oldest foreign key first.
func eventsOf(runner Runner, o *plan.Obligations) (events []event) {
	removed := written(runner, o.Removed)
	if removed == nil || removed.Contents.Rows == 0 {
		return nil
	}
	deleted := removed.Contents.Stats[0] // the range of this column shows which of the two happened
	for _, child := range runner.Children(o.Table) {
		for _, k := range child.ForeignKeys {
			if !slices.Contains(o.Referrers, k.ID) {
				continue
			}
			if deleted.Max == 1 {
				events = append(events, event{&k, child.ID, o.Table, removed.ID, true, k.OnDelete})
			}
			if deleted.Min == 0 {
				events = append(events, event{&k, child.ID, o.Table, removed.ID, false, k.OnUpdate})
			}
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.key.ID, b.key.ID) })
	return events
}

// gone returns the parents that an event befell, with their keys before and after.
func (s *search) gone(e event) (node plan.Node, before, after []*plan.Expr) {
	rows := s.scan(s.runner.TableByID(e.removed))
	for _, position := range s.runner.TableByID(e.key.Parent).Positions(e.key.ParentColumns) {
		oldName, newName := bind.KeyColumns(position)
		pair := s.named(rows, []string{oldName, newName})
		before, after = append(before, pair[0]), append(after, pair[1])
	}
	deleted := s.ref(rows.ids[0])
	if e.deleted {
		return filter(rows.node, deleted), before, after
	}
	return filter(rows.node, not(deleted), not(plan.AndOf(s.equal(before, after, nullsMatch)...))), before, after
}

// action plans CASCADE, SET NULL or SET DEFAULT as one of these:
//
//	DELETE FROM child WHERE key IN (SELECT before FROM gone)
//	UPDATE child SET key = NULL | DEFAULT WHERE key IN (SELECT before FROM gone)
//	UPDATE child SET key = after FROM gone WHERE key = before
func (c Checker) action(e event) (*plan.Query, error) {
	s, child := c.newSearch(), c.Runner.TableByID(e.child)
	target := s.Target(child)
	gone, before, after := s.gone(e)
	refers := s.equal(s.refs(xslices.Pick(target.Row, e.key.Columns)), before, nullsDiffer)
	if s.err != nil {
		return nil, s.err
	}
	if e.action == catalog.Cascade && !e.deleted {
		pairs := filter(&plan.Join{Left: target.Rows, Right: gone}, refers...)
		target.Rows = &plan.Limit{Input: pairs, Per: []plan.ColumnID{target.ID}, Count: 1}
		return s.Update(target, e.key.Columns, after)
	}
	target.Rows = filter(target.Rows, exists(filter(gone, refers...)))
	if e.action == catalog.Cascade {
		return s.Delete(target)
	}
	cleared := e.key.Columns
	if e.deleted && e.key.ClearedColumns != nil {
		cleared = e.key.ClearedColumns
	}
	return s.Update(target, cleared, each(cleared, func(position int) *plan.Expr {
		if e.action == catalog.SetDefault {
			return nil
		}
		return plan.Constant(child.Columns[position].Type, column.Null)
	}))
}

// noChildren fails if a row still refers to a key that an event took away. Except under RESTRICT,
// it is enough that another parent has the key by now.
//
//	SELECT before FROM gone WHERE before IN (SELECT key FROM child) AND before NOT IN (SELECT key FROM parent)
func (c Checker) noChildren(e event) error {
	return c.patiently(c.Runner.TableByID(e.child), func(child *catalog.Table) error {
		s, parent := c.newSearch(), child
		if e.parent != e.child {
			parent = c.Runner.TableByID(e.parent)
		}
		gone, key, _ := s.gone(e)
		conditions := []*plan.Expr{s.has(child, e.key.Columns, key, nullsDiffer)}
		code, broken, state := sqlerr.RestrictViolation, "RESTRICT setting of foreign key constraint", "referenced"
		if e.action != catalog.Restrict {
			conditions = append(conditions, not(s.has(parent, parent.Positions(e.key.ParentColumns), key, nullsDiffer)))
			code, broken, state = sqlerr.ForeignKeyViolation, "foreign key constraint", "still referenced"
		}
		row, err := s.firstRow(filter(gone, conditions...), key)
		if row == nil {
			return err
		}
		failure := sqlerr.New(code, `update or delete on table "%s" violates %s "%s" on table "%s"`,
			parent.Name.Name, broken, e.key.Name, child.Name.Name)
		shown := keyText(catalog.NamesAt(parent, parent.Positions(e.key.ParentColumns)), row)
		return violation(child, e.key.Name,
			failure.WithDetail(`%s is %s from table "%s".`, shown, state, child.Name.Name))
	})
}
