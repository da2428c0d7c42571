package session

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
)

// vacuum compacts the tables that are named, or else all.
func (c *command) vacuum(ctx context.Context, st *bind.Analyze) error {
	if err := c.outsideBlock("VACUUM"); err != nil {
		return err
	}
	tables := st.Tables
	if len(tables) == 0 {
		tables = c.txn.Catalog.Tables()
	}
	for _, table := range c.maintained(tables) {
		if err := c.txn.Vacuum(ctx, table.ID, len(c.engine.working)); err != nil {
			return err
		}
	}
	return nil
}

// maintained returns the tables of a VACUUM that the role may maintain, and warns of the others.
func (c *command) maintained(tables []*catalog.Table) []*catalog.Table {
	rights := c.rights()
	return slices.DeleteFunc(slices.Clone(tables), func(t *catalog.Table) bool {
		if rights.Has(catalog.DatabaseOwner) || rights.May(catalog.Maintain, catalog.TableKind, t.About) {
			return false
		}
		c.notify(Warning, sqlerr.New(sqlerr.Warning, `permission denied to vacuum "%s", skipping it`, t.Name.Name))
		return true
	})
}
