package constraint

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Actions returns the steps that carry a change on to the rows that referred to what it took away,
// in the order in which their foreign keys were made. Each reads what those before it did, so it
// is planned when it is called. It returns a query to run, or nil if it only checks RESTRICT.
func (c Checker) Actions(o *plan.Obligations) (actions []func() (*plan.Query, error)) {
	for _, e := range eventsOf(c.Runner, o) {
		switch e.action {
		case catalog.Restrict:
			actions = append(actions, func() (*plan.Query, error) { return nil, c.noChildren(e) })
		case catalog.Cascade, catalog.SetNull, catalog.SetDefault:
			actions = append(actions, func() (*plan.Query, error) { return c.action(e) })
		}
	}
	return actions
}

// Verify fails if a change, whose actions have been taken, has left a constraint broken.
// It checks the foreign keys that are due, and reports whether it left out any.
func (c Checker) Verify(o *plan.Obligations, due func(*catalog.ForeignKey) bool) (postponed bool, err error) {
	table, added := c.Runner.TableByID(o.Table), written(c.Runner, o.Added)
	if table == nil {
		return false, nil
	}
	someAdded := added == nil || added.Contents.Rows > 0
	for _, x := range table.Indexes {
		if !someAdded || !slices.Contains(o.Indexes, x.ID) {
			continue
		}
		if err := c.patiently(table, func(rows *catalog.Table) error { return c.Unique(rows, &x, added) }); err != nil {
			return false, err
		}
	}
	for _, e := range eventsOf(c.Runner, o) {
		switch {
		case e.action == catalog.NoAction && !due(e.key):
			postponed = true
		case e.action == catalog.NoAction, e.action == catalog.SetDefault:
			if err := c.noChildren(e); err != nil {
				return false, err
			}
		}
	}
	for _, k := range table.ForeignKeys {
		if !someAdded || !slices.Contains(o.ForeignKeys, k.ID) {
			continue
		}
		if !due(&k) {
			postponed = true
		} else if err := c.Parents(table, &k, added); err != nil {
			return false, err
		}
	}
	return postponed, nil
}

// written returns a transient table, if there is one, with the rows that it has now.
func written(runner Runner, table *catalog.Table) *catalog.Table {
	if table == nil {
		return nil
	}
	return runner.TableByID(table.ID)
}
