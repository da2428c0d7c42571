package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/lock"
)

func (d *definer) truncate(n *pg.TruncateStmt) error {
	var named []*catalog.Table
	for _, node := range n.Relations {
		found, err := d.CommandTarget(node.GetRangeVar())
		if err != nil {
			return err
		}
		if found.Table == nil || found.Table.Materialized != nil {
			return catalog.ErrWrongKind(node.GetRangeVar().Relname, catalog.TableKind)
		}
		if err := cmp.Or(d.CheckAllows(found.Table, "truncatable", "TRUNCATE"),
			d.needToTruncate(found.Table, n)); err != nil {
			return err
		}
		named = append(named, found.Table)
	}
	for _, table := range named {
		if err := d.txn.Locks.LockDefinition(d.waits, table.ID, lock.AccessExclusive); err != nil {
			return err
		}
	}
	tables, err := d.withChildren(named, n)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := d.txn.Catalog.Truncate(table.ID); err != nil {
			return err
		}
		if n.RestartSeqs {
			if err := d.restartSequences(table.ID); err != nil {
				return err
			}
		}
	}
	return d.host.TruncateRemote(named, n.RestartSeqs, n.Behavior == pg.DropBehavior_DROP_CASCADE)
}

func (d *definer) needToTruncate(table *catalog.Table, n *pg.TruncateStmt) error {
	err := d.Need(catalog.Truncate, table.Object())
	for _, q := range d.txn.Catalog.SequencesOf(table.ID) {
		if n.RestartSeqs {
			err = cmp.Or(err, d.NeedToOwn(q.Object()))
		}
	}
	return err
}

// withChildren adds, to the tables that TRUNCATE names, those that refer to them.
func (d *definer) withChildren(named []*catalog.Table, n *pg.TruncateStmt) ([]*catalog.Table, error) {
	tables := slices.Clone(named)
	for i := 0; i < len(tables); i++ {
		for _, child := range d.txn.Catalog.Children(tables[i].ID) {
			if slices.ContainsFunc(tables, func(t *catalog.Table) bool { return t.ID == child.ID }) {
				continue
			}
			if n.Behavior != pg.DropBehavior_DROP_CASCADE {
				return nil, sqlerr.New(sqlerr.FeatureNotSupported,
					"cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, child.Name.Name, tables[i].Name.Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, child.Name.Name)
			}
			if err := d.needToTruncate(child, n); err != nil {
				return nil, err
			}
			d.inform(`truncate cascades to table "%s"`, child.Name.Name)
			if err := d.lock(child.ID); err != nil {
				return nil, err
			}
			tables = append(tables, child)
		}
	}
	return tables, nil
}

// restartSequences restarts those that a table owns.
func (d *definer) restartSequences(table catalog.ID) error {
	for _, q := range d.txn.Catalog.SequencesOf(table) {
		restarted := *q
		restarted.Counter, restarted.Initial = 0, catalog.Position{Last: q.Start}
		if err := d.txn.Catalog.PutSequence(restarted); err != nil {
			return err
		}
	}
	return nil
}
