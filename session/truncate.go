package session

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
)

func (c *command) truncate(ctx context.Context, st *bind.Truncate) error {
	if err := c.beginWrite("TRUNCATE TABLE"); err != nil {
		return err
	}
	tables, err := c.withChildren(ctx, st)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := c.txn.Truncate(table.ID); err != nil {
			return err
		}
		if st.RestartIdentity {
			if err := c.restartSequences(table.ID); err != nil {
				return err
			}
		}
	}
	return c.truncateForeign(ctx, st)
}

// withChildren adds, to the tables that TRUNCATE names, those that refer to them.
func (c *command) withChildren(ctx context.Context, st *bind.Truncate) ([]*catalog.Table, error) {
	tables := slices.Clone(st.Tables)
	for i := 0; i < len(tables); i++ {
		for _, child := range c.txn.Children(tables[i].ID) {
			if slices.ContainsFunc(tables, func(t *catalog.Table) bool { return t.ID == child.ID }) {
				continue
			}
			if !st.Cascade {
				return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, child.Name.Name, tables[i].Name.Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, child.Name.Name)
			}
			c.inform(`truncate cascades to table "%s"`, child.Name.Name)
			if err := c.editor(ctx).Lock(child.ID); err != nil {
				return nil, err
			}
			tables = append(tables, child)
		}
	}
	return tables, nil
}

// restartSequences restarts those that a table owns.
func (c *command) restartSequences(table catalog.ID) error {
	for _, q := range c.txn.SequencesOf(table) {
		restarted := *q
		restarted.Counter, restarted.Initial = 0, catalog.Position{Last: q.Start}
		if err := c.txn.PutSequence(restarted); err != nil {
			return err
		}
	}
	return nil
}
