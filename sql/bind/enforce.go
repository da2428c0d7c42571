package bind

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Actions returns the steps that carry a change on to the rows that referred to what it took away,
// in the order in which their foreign keys were made. Each reads what those before it did, so it
// is bound when it is called. It returns a statement to run, or none if it only checks RESTRICT.
func Actions(ctx *Context, runner Runner, o *plan.Obligations) (actions []func() (*Change, error)) {
	v := verifier{ctx, runner}
	for _, r := range referrersOf(runner, o) {
		for _, e := range r.events() {
			if e.action == catalog.Restrict {
				actions = append(actions, func() (*Change, error) { return nil, v.noChildren(r, e) })
			} else if text := r.action(e); text != "" {
				actions = append(actions, func() (*Change, error) { return v.reading(r.removed).change(text) })
			}
		}
	}
	return actions
}

func (v verifier) change(text string) (*Change, error) {
	s, err := parse.One(text)
	if err != nil {
		return nil, err
	}
	change, err := newBinder(v.ctx.asSystem(), s).changeStatement(s.Tree)
	return change, parse.Unplaced(err)
}

// Verify fails if a change, whose actions have been taken, has left a constraint broken.
// It checks the foreign keys that are due, and reports whether it left out any.
func Verify(ctx *Context, runner Runner, o *plan.Obligations, due func(*catalog.ForeignKey) bool) (postponed bool, err error) {
	v, table, added := verifier{ctx, runner}, runner.TableByID(o.Table), runner.TableByID(o.Added)
	if table == nil {
		return false, nil
	}
	someAdded := added == nil || added.Contents.Rows > 0
	for _, x := range table.Indexes {
		if someAdded && slices.Contains(o.Indexes, x.ID) {
			if err := v.patiently(table, func(v verifier) error { return v.Unique(table, &x, added) }); err != nil {
				return false, err
			}
		}
	}
	for _, r := range referrersOf(runner, o) {
		for _, e := range r.events() {
			switch {
			case e.action == catalog.NoAction && !due(r.key):
				postponed = true
			case e.action == catalog.NoAction, e.action == catalog.SetDefault:
				if err := v.noChildren(r, e); err != nil {
					return false, err
				}
			}
		}
	}
	for _, k := range table.ForeignKeys {
		if !someAdded || !slices.Contains(o.ForeignKeys, k.ID) {
			continue
		}
		if !due(&k) {
			postponed = true
		} else if err := v.Parents(table, &k, added); err != nil {
			return false, err
		}
	}
	return postponed, nil
}

// referrer is a foreign key some of whose parents have gone or changed.
type referrer struct {
	key                    *catalog.ForeignKey
	child, parent, removed *catalog.Table
}

func referrersOf(runner Runner, o *plan.Obligations) (found []referrer) {
	removed := runner.TableByID(o.Removed)
	if removed == nil || removed.Contents.Rows == 0 {
		return nil
	}
	for _, child := range runner.Children(o.Table) {
		for i, k := range child.ForeignKeys {
			if slices.Contains(o.Referrers, k.ID) {
				found = append(found, referrer{&child.ForeignKeys[i], child, runner.TableByID(o.Table), removed})
			}
		}
	}
	slices.SortFunc(found, func(a, b referrer) int { return cmp.Compare(a.key.ID, b.key.ID) })
	return found
}

// event is one of the two things that can befall a parent.
type event struct {
	deleted bool
	action  catalog.Action
	// condition picks its rows from the removed ones.
	condition string
}

// events returns those that happened, as the range of the removed rows' first column shows.
func (r referrer) events() (events []event) {
	deleted := r.removed.Contents.Stats[0]
	if deleted.Max == 1 {
		events = append(events, event{true, r.key.OnDelete, "gone." + deletedColumn})
	}
	if deleted.Min == 0 {
		same := r.keys(oldKeyColumn).each("IS NOT DISTINCT FROM", r.keys(newKeyColumn))
		events = append(events, event{false, r.key.OnUpdate, fmt.Sprintf("NOT gone.%s AND NOT (%s)", deletedColumn, same)})
	}
	return events
}

// keys lists the old or the new keys of the removed rows.
func (r referrer) keys(pattern string) (list columnList) {
	for _, position := range r.key.ParentColumns {
		list = append(list, "gone."+fmt.Sprintf(pattern, position))
	}
	return list
}

// action returns the statement that an event calls for, if any.
func (r referrer) action(e event) string {
	names := catalog.NamesAt(r.child, r.key.Columns)
	child := FullName(r.child.Name) + " child"
	where := e.condition + " AND " + listOf("child", names).each("=", r.keys(oldKeyColumn))
	among := fmt.Sprintf("WHERE EXISTS (SELECT FROM %s gone WHERE %s)", changedRows, where)
	set := func(value func(int) string) string {
		return "UPDATE " + child + " SET " + format.Join(xslices.Positions(len(names)), ", ", func(i int) string { return Quote(names[i]) + " = " + value(i) })
	}
	if e.deleted && r.key.ClearedColumns != nil {
		names = catalog.NamesAt(r.child, r.key.ClearedColumns)
	}
	switch {
	case e.action == catalog.SetNull:
		return set(func(int) string { return "NULL" }) + " " + among
	case e.action == catalog.SetDefault:
		return set(func(int) string { return "DEFAULT" }) + " " + among
	case e.action != catalog.Cascade:
		return ""
	case e.deleted:
		return "DELETE FROM " + child + " " + among
	}
	return fmt.Sprintf("%s FROM %s gone WHERE %s", set(func(i int) string { return r.keys(newKeyColumn)[i] }), changedRows, where)
}

// noChildren fails if a row still refers to a key that an event took away.
func (v verifier) noChildren(r referrer, e event) error {
	return v.patiently(r.child, func(v verifier) error { return v.children(r, e) })
}

func (v verifier) children(r referrer, e event) error {
	key := r.keys(oldKeyColumn)
	condition := e.condition + " AND " + has(r.child, r.key.Columns, "=", key)
	code, broken, state := sqlerr.RestrictViolation, "RESTRICT setting of foreign key constraint", "referenced"
	if e.action != catalog.Restrict {
		condition += " AND NOT " + has(r.parent, r.key.ParentColumns, "=", key)
		code, broken, state = sqlerr.ForeignKeyViolation, "foreign key constraint", "still referenced"
	}
	row, err := v.reading(r.removed).FirstRow("SELECT %s FROM %s gone WHERE %s", key, changedRows, condition)
	if row == nil {
		return err
	}
	return violation(r.child, r.key.Name,
		sqlerr.New(code, `update or delete on table "%s" violates %s "%s" on table "%s"`, r.parent.Name.Name, broken, r.key.Name, r.child.Name.Name).
			WithDetail(`%s is %s from table "%s".`, keyText(catalog.NamesAt(r.parent, r.key.ParentColumns), row), state, r.child.Name.Name))
}
