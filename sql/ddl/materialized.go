package ddl

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
)

func (d tableCreator) createMaterialized(n *pg.CreateTableAsStmt) error {
	query, err := d.ResolveQuery(n.Query)
	if err != nil {
		return err
	}
	if query.Temporary {
		return sqlerr.New(sqlerr.FeatureNotSupported, "materialized views must not use temporary tables or views")
	}
	definition, err := d.tableFor(query.Plan, n.Into)
	if err != nil {
		return err
	}
	definition.Materialized = &catalog.Materialized{Query: query.Expr}
	table, err := d.storeTable(definition, nil, n.IfNotExists)
	if table == nil || n.Into.SkipData {
		return err
	}
	rows, err := d.populate(table.Clone(), true)
	d.tag = fmt.Sprint("SELECT ", rows)
	return err
}

// refresh takes CONCURRENTLY as given: readers never wait.
func (d tableCreator) refresh(n *pg.RefreshMatViewStmt) error {
	found, err := d.find(n.Relation, "", false)
	switch {
	case err != nil:
		return err
	case found.kind != catalog.MaterializedKind:
		return sqlerr.New(sqlerr.FeatureNotSupported, `"%s" is not a materialized view`, found.name.Name)
	case n.Concurrent && n.SkipData:
		return sqlerr.New(sqlerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	}
	_, err = d.populate(found.Table.Clone(), !n.SkipData)
	return err
}

// populate replaces a materialized view's rows by those of its query, or by none.
func (d tableCreator) populate(table *catalog.Table, withData bool) (int64, error) {
	table.Materialized.Populated = withData
	if _, err := d.txn.Catalog.Rebuild(*table); err != nil || !withData {
		return 0, err
	}
	query, err := bind.StoredQuery(d.ctx, table.Materialized.Query, table.Owner)
	if err != nil {
		return 0, err
	}
	var rows int64
	err = d.host.Restricted(func() (err error) {
		if rows, err = d.host.Fill(table.ID, query); err != nil {
			return err
		}
		return d.tables().validate(table.ID, func(catalog.ID, []int) bool { return true })
	})
	return rows, err
}
