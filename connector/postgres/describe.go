package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
)

// attributes has a row for each column of each relation, and one for a relation that has none.
const attributes = `
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_collation l ON l.oid = a.attcollation
CROSS JOIN LATERAL (
  SELECT coalesce(nullif(t.typbasetype, 0), t.oid) AS type,
    CASE t.typbasetype WHEN 0 THEN a.atttypmod ELSE t.typtypmod END AS modifier
) base`

// Before version 14, a range of pages could be found only by reading them all. A role with
// privileges on some columns alone may not read ctid.
const describeQuery = `
SELECT c.reltuples, a.attname, base.*, NOT l.collisdeterministic AS loose, s.n_distinct, s.avg_width,
  c.relkind IN ('r', 'p') AND NOT c.relhasrules AND NOT c.relrowsecurity AND a.attidentity <> 'a' AS takes_copy,
  CASE WHEN c.relkind IN ('r', 'm') AND c.relam = 2 AND NOT c.relhassubclass
    AND current_setting('server_version_num')::int >= 140000
    AND has_table_privilege(c.oid, 'SELECT')
    THEN pg_relation_size(c.oid) / current_setting('block_size')::int END AS pages` + attributes + `
LEFT JOIN pg_stats s ON s.schemaname = $1 AND s.tablename = $2 AND s.attname = a.attname
  AND s.inherited = c.relhassubclass
WHERE n.nspname = $1 AND c.relname = $2`

// Describe finds out what a foreign table stands for.
func (l *Link) Describe(ctx context.Context, table *catalog.Table, login remote.Login) (*remote.Table, error) {
	options := table.Foreign.Options
	schema, name := cmp.Or(options.Get("schema_name"), table.Schema), cmp.Or(options.Get("table_name"), table.Name.Name)
	rows, err := l.conn.ask(ctx, describeQuery, schema, name)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, sqlerr.New(sqlerr.UndefinedTable, `relation "%s.%s" does not exist`, schema, name).
			Within(`foreign table "%s" on server "%s"`, table.Name.Name, l.address.server)
	}
	t := &remote.Table{
		Relation: remote.Relation{
			Login: login, ServerName: l.address.server, Local: table.Name.Name,
			Quoted: format.Identifier(schema) + "." + format.Identifier(name),
		},
		UTF8: l.conn.inUTF8(), TakesCopy: !slices.ContainsFunc(rows, func(r row) bool { return !r.flag("takes_copy") }),
	}
	if !l.written() {
		t.Pages = int64(rows[0].number("pages"))
	}
	named := make(map[string]row, len(rows))
	for _, r := range rows {
		named[r["attname"]] = r
	}
	for _, c := range table.Columns {
		name := cmp.Or(c.Options.Get("column_name"), c.Name)
		t.Columns = append(t.Columns, describeColumn(c, name, named[name]))
	}
	return t, nil
}

func (c *conn) inUTF8() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ParameterStatus("server_encoding") == "UTF8"
}

// describeColumn takes no row for a column that is missing, which fails only a query that reads it.
func describeColumn(c catalog.Column, name string, r row) remote.Column {
	distinct := r.number("n_distinct")
	if distinct < 0 { // a share of the rows
		distinct *= -max(r.number("reltuples"), 0)
	}
	theirs, known := column.TypeOf(uint32(r.number("type")))
	return remote.Column{
		Name: c.Name, Quoted: format.Identifier(name), Type: c.Type,
		Same:  known && holds(c.Type, theirs, int32(r.number("modifier"))),
		Loose: r.flag("loose"), Distinct: distinct, Width: r.number("avg_width"),
	}
}

// holds reports whether every value of a remote type is, in the same binary form, one of a local type.
func holds(ours, theirs column.Type, modifier int32) bool {
	isText := func(t column.Type) bool { return t.Kind == column.Text || t.Kind == column.Varchar }
	return (ours.Bare() == theirs || isText(ours) && isText(theirs)) && remote.HasSameForms(ours) &&
		(ours.Modifier() < 0 || ours.Modifier() == modifier)
}

// Estimate asks the server's planner about a query.
func (l *Link) Estimate(ctx context.Context, q *remote.Query) (estimate remote.Estimate, err error) {
	result, err := l.conn.exec(ctx, "EXPLAIN (FORMAT JSON) "+q.SQL())
	if err != nil {
		return estimate, err
	}
	var plans []struct {
		Plan struct {
			Rows float64 `json:"Plan Rows"`
			Cost float64 `json:"Total Cost"`
		}
	}
	if len(result.Rows) != 1 || len(result.Rows[0]) != 1 || json.Unmarshal(result.Rows[0][0], &plans) != nil ||
		len(plans) == 0 {
		return estimate, sqlerr.New(sqlerr.ProtocolViolation, `could not interpret EXPLAIN output of server "%s"`,
			l.address.server)
	}
	readsAll := strings.Contains(string(result.Rows[0][0]), `"Node Type": "Seq Scan"`)
	return remote.Estimate{Rows: plans[0].Plan.Rows, Cost: plans[0].Plan.Cost, ReadsAll: readsAll}, nil
}
