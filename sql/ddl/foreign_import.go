package ddl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

// schemaImport is an IMPORT FOREIGN SCHEMA under way.
type schemaImport struct {
	*definer
	*pg.ImportForeignSchemaStmt
	options catalog.Options
}

func (d foreignDefiner) importSchema(n *pg.ImportForeignSchemaStmt) error {
	server, err := d.findServer(n.ServerName, d.needToUse)
	if err != nil {
		return err
	}
	options, err := withOptions(nil, n.Options, remote.ImportRules)
	if err = cmp.Or(err, d.CheckSchema(n.LocalSchema)); err != nil {
		return err
	}
	if _, err := d.NewName(&pg.RangeVar{Schemaname: n.LocalSchema, Location: parse.NoLocation}); err != nil {
		return err
	}
	tables, err := d.host.ListRemote(server.ID, n.RemoteSchema)
	if err != nil {
		return err
	}
	im := schemaImport{d.definer, n, options}
	for _, table := range tables {
		if !im.wants(table) {
			continue
		}
		if err := im.create(table); err != nil {
			return sqlerr.From(parse.Unplaced(err)).Within(`importing foreign table "%s"`, table.Name)
		}
	}
	return nil
}

// wants takes a partition only by its name, since its parent gives its rows.
func (im schemaImport) wants(table remote.Listed) bool {
	named := slices.ContainsFunc(im.TableList, func(n *pg.Node) bool { return n.GetRangeVar().Relname == table.Name })
	if im.ListType == pg.ImportForeignSchemaType_FDW_IMPORT_SCHEMA_LIMIT_TO {
		return named
	}
	return !named && !table.IsPartition
}

// create writes the table's definition out and binds that, as its expressions are SQL.
func (im schemaImport) create(table remote.Listed) error {
	columns := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		columns[i] = im.column(table, c)
	}
	s, err := parse.One(fmt.Sprintf("CREATE FOREIGN TABLE %s.%s (%s) SERVER %s OPTIONS (schema_name %s, table_name %s)",
		quote(im.LocalSchema), quote(table.Name), strings.Join(columns, ", "), quote(im.ServerName),
		quoteLiteral(im.RemoteSchema), quoteLiteral(table.Name)))
	if err != nil {
		return err
	}
	d := newDefiner(im.waits, &bind.Definition{Context: im.ctx, Source: s}, im.txn, im.host)
	return d.foreign().createForeignTable(s.Tree.GetCreateForeignTableStmt())
}

func (im schemaImport) column(table remote.Listed, c remote.ListedColumn) string {
	typeName, known := im.localType(c)
	if !known {
		im.host.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `column "%s" of foreign table "%s" is imported as text`,
			c.Name, table.Name).
			WithDetail(`There is no type "%s" here.`, c.Type.Name))
	}
	sql := quote(c.Name) + " " + typeName + " OPTIONS (column_name " + quoteLiteral(c.Name) + ")"
	add := func(present bool, option string, unset bool, clause string) {
		if present && remote.Flag(option, unset, im.options) {
			sql += " " + clause
		}
	}
	add(c.Collation != "" && known, "import_collate", true, "COLLATE "+quote(c.Collation))
	add(c.Default != "", "import_default", false, "DEFAULT "+c.Default)
	add(c.Generated != "", "import_generated", true, "GENERATED ALWAYS AS ("+c.Generated+") STORED")
	add(c.NotNull, "import_not_null", true, "NOT NULL")
	return sql
}

// localType spells a remote column's type, or else text, by way of which any value can travel.
func (im schemaImport) localType(c remote.ListedColumn) (name string, known bool) {
	if t, builtin := column.TypeOf(c.OID); builtin && remote.HasSameForms(t) {
		return remote.TypeName(t.WithModifier(c.Modifier)), true
	}
	if _, isEnum := im.ctx.Enum(c.Type); !isEnum {
		return "text", false
	}
	if c.Array {
		return fullName(c.Type) + "[]", true
	}
	return fullName(c.Type), true
}

func quote(name string) string { return format.Quoted(name, '"') }

func quoteLiteral(text string) string { return format.Quoted(text, '\'') }

func fullName(name catalog.Name) string { return quote(name.Schema) + "." + quote(name.Name) }
