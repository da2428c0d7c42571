package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
)

func (d foreignDefiner) createForeignTable(n *pg.CreateForeignTableStmt) error {
	base := n.BaseStmt
	if err := cmp.Or(sqlerr.UnsupportedIf(base.Partbound != nil, "PARTITION OF"),
		sqlerr.UnsupportedIf(len(base.InhRelations) > 0, "INHERITS")); err != nil {
		return err
	}
	table, err := d.creation().newTable(base.Relation, base.Oncommit, "", "")
	if err != nil {
		return err
	}
	server, err := d.findServer(n.Servername, d.needToUse)
	if err != nil {
		return err
	}
	table.Foreign = &catalog.Foreign{Server: server.ID}
	if table.Foreign.Options, err = withOptions(nil, n.Options, remote.TableRules); err != nil {
		return err
	}
	t := d.newTableBuilder(&table)
	if err := t.addElements(base.TableElts); err != nil {
		return err
	}
	_, err = d.creation().storeTable(table, t.sequences, base.IfNotExists)
	return err
}

// keyConstraints are those that only a table's own server could keep.
var keyConstraints = map[pg.ConstrType]string{
	pg.ConstrType_CONSTR_PRIMARY: "primary key", pg.ConstrType_CONSTR_UNIQUE: "unique",
	pg.ConstrType_CONSTR_FOREIGN: "foreign key",
}

func (d foreignDefiner) alterForeignTable(table *catalog.Table, step *pg.AlterTableCmd) (err error) {
	clause := step.Def.GetList().GetItems()
	switch step.Subtype {
	case pg.AlterTableType_AT_GenericOptions:
		table.Foreign = new(*table.Foreign)
		table.Foreign.Options, err = withOptions(table.Foreign.Options, clause, remote.TableRules)
	case pg.AlterTableType_AT_AlterColumnGenericOptions:
		var position int
		if position, err = catalog.FindColumn(table, step.Name); err == nil {
			c := &table.Columns[position]
			c.Options, err = withOptions(c.Options, clause, remote.ColumnRules)
		}
	default:
		return d.tables().alterTable(d.newTableBuilder(table), step)
	}
	if err != nil {
		return err
	}
	return d.txn.Catalog.Redefine(*table)
}
