package postgres

import (
	"context"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
)

const listQuery = `
SELECT c.relname, c.relispartition, a.attname, base.*, e.typname, en.nspname, b.typcategory = 'A' AS is_array,
  a.attnotnull, nullif(l.collname, 'default') AS collation, a.attgenerated <> '' AS generated,
  pg_get_expr(d.adbin, d.adrelid) AS expression` + attributes + `
LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
LEFT JOIN pg_type b ON b.oid = base.type
LEFT JOIN pg_type e ON e.oid = CASE b.typcategory WHEN 'A' THEN b.typelem ELSE b.oid END
LEFT JOIN pg_namespace en ON en.oid = e.typnamespace
WHERE n.nspname = $1 AND c.relkind IN ('r', 'v', 'f', 'm', 'p')
ORDER BY c.relname, a.attnum`

// List returns the tables and views of a schema.
func (l *Link) List(ctx context.Context, schema string) (all []remote.Listed, err error) {
	rows, err := l.conn.ask(ctx, "SELECT true AS present FROM pg_namespace WHERE nspname = $1", schema)
	if err == nil && len(rows) == 0 {
		err = sqlerr.New(sqlerr.RemoteSchemaNotFound, `schema "%s" is not present on foreign server "%s"`,
			schema, l.address.server)
	}
	if err == nil {
		rows, err = l.conn.ask(ctx, listQuery, schema)
	}
	for _, r := range rows {
		if len(all) == 0 || all[len(all)-1].Name != r["relname"] {
			all = append(all, remote.Listed{Name: r["relname"], IsPartition: r.flag("relispartition")})
		}
		if last := &all[len(all)-1]; r["attname"] != "" {
			last.Columns = append(last.Columns, listedColumn(r))
		}
	}
	return all, err
}

func listedColumn(r row) remote.ListedColumn {
	c := remote.ListedColumn{
		Name: r["attname"], OID: uint32(r.number("type")), Modifier: int32(r.number("modifier")),
		Type: catalog.Name{Schema: r["nspname"], Name: r["typname"]}, Array: r.flag("is_array"),
		NotNull: r.flag("attnotnull"), Collation: r["collation"], Default: r["expression"],
	}
	if r.flag("generated") {
		c.Default, c.Generated = "", c.Default
	}
	return c
}
