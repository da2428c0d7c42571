package mysql

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// tableBuilder translates the parts of CREATE TABLE, and those that ALTER TABLE adds.
type tableBuilder struct {
	*translation
	relation  relation
	collation string
	// parts go between the brackets, and afterwards has statements for once they are there.
	parts      []string
	afterwards strings.Builder
	// uniqueKeys and foreignKeys may have to wait for the end of a dump.
	uniqueKeys  []uniqueKey
	foreignKeys []foreignKey
}

func (t *translation) createTable(n *sqlparser.CreateTable) (tag string) {
	refuseIf(n.OptLike != nil, "CREATE TABLE ... LIKE")
	name := t.newName(n.Table)
	if n.Temp {
		name.Schema = "pg_temp"
	}
	if _, err := t.find(name); err == nil && n.IfNotExists {
		return "CREATE TABLE"
	}
	if n.Select != nil {
		refuseIf(n.TableSpec != nil && len(n.TableSpec.Columns)+len(n.TableSpec.Indexes)+
			len(n.TableSpec.Constraints) > 0, "CREATE TABLE with both definitions and a query")
		s := t.rootScope()
		s.storing = true
		return t.storeQuery("CREATE TABLE", name, s.query(n.Select))
	}
	refuseIf(n.TableSpec == nil, "a table without columns")
	// Engines, row formats and partitioning say how MySQL stores the rows, and not what they are.
	options := tableOptions(n.TableSpec.Options)
	b := &tableBuilder{translation: t, relation: relation{name: name}}
	b.collation = collationFor(options["charset"], options["collate"], t.databaseCollation(name.Schema))
	b.addColumns(n.TableSpec.Columns)
	for _, index := range n.TableSpec.Indexes {
		b.addIndex(index)
	}
	for _, constraint := range n.TableSpec.Constraints {
		b.addConstraint(constraint)
	}
	b.finish("CREATE TABLE " + quoteRelation(name) + " (" + strings.Join(b.parts, ", ") + ")")
	t.applyOptions(name, options)
	return "CREATE TABLE"
}

func tableOptions(list sqlparser.TableOptions) map[string]string {
	options := map[string]string{}
	for _, option := range list {
		options[strings.ToLower(option.Name)] = option.String
		if option.Value != nil {
			options[strings.ToLower(option.Name)] = option.Value.Val
		}
	}
	return options
}

func (t *translation) applyOptions(name catalog.Name, options map[string]string) {
	if comment, ok := options["comment"]; ok {
		t.exec("COMMENT ON TABLE " + quoteRelation(name) + " IS " + quote(comment))
	}
	if written, ok := options["auto_increment"]; ok {
		next, err := strconv.ParseInt(written, 10, 64)
		refuseIf(err != nil, "an AUTO_INCREMENT beyond 2^63")
		t.advanceCounterPast(must(t.find(name)), strconv.FormatInt(next-1, 10))
	}
}

// finish runs the statement that has the parts, and what must follow it.
func (b *tableBuilder) finish(statement string) {
	b.exec(statement + ";" + b.afterwards.String())
	for _, key := range b.uniqueKeys {
		if b.uniqueChecks || b.lasting {
			b.addUniqueKey(key)
		} else {
			b.postponed.uniqueKeys = append(b.postponed.uniqueKeys, key)
		}
	}
	for _, key := range b.foreignKeys {
		if b.foreignKeyChecks {
			b.exec(b.foreignKeySQL(key))
		} else {
			b.postponed.foreignKeys = append(b.postponed.foreignKeys, key)
		}
	}
}

// addColumns types all the columns first, since an expression may read any of them.
func (b *tableBuilder) addColumns(list []*sqlparser.ColumnDefinition) {
	first := len(b.relation.columns)
	types := each(list, func(n *sqlparser.ColumnDefinition) columnType {
		n.Type.Options = cmp.Or(n.Type.Options, &sqlparser.ColumnTypeOptions{})
		if slices.ContainsFunc(b.relation.columns, func(c storedColumn) bool {
			return strings.EqualFold(c.Name, n.Name.String())
		}) {
			failWith(sqlerr.DuplicateColumn, "column %q specified more than once", n.Name.String())
		}
		t := translateType(n.Type, b.collation)
		t.AutoIncrement, t.OnUpdate = n.Type.Options.Autoincrement, n.Type.Options.OnUpdate != nil
		if len(b.relation.columns) == 0 {
			t.TableCollation = b.collation
		}
		b.relation.columns = append(b.relation.columns,
			b.describe(catalog.Column{
				Name: n.Name.String(), Type: t.Type, MySQL: string(must(json.Marshal(t.traits))),
			}))
		return t
	})
	for i, n := range list {
		within(func() {
			b.addColumn(&b.relation.columns[first+i], types[i], n.Type.Options)
		}, "column %q of table %q", n.Name.String(), b.relation.name.Name)
		key := []*sqlparser.IndexColumn{{Column: n.Name}}
		switch n.Type.Options.KeyOpt {
		case sqlparser.ColKeyPrimary, sqlparser.ColKey:
			b.addIndex(&sqlparser.IndexDefinition{
				Info: &sqlparser.IndexInfo{Type: sqlparser.IndexTypePrimary}, Columns: key,
			})
		case sqlparser.ColKeyUnique, sqlparser.ColKeyUniqueKey:
			b.addIndex(&sqlparser.IndexDefinition{
				Info: &sqlparser.IndexInfo{Type: sqlparser.IndexTypeUnique}, Columns: key,
			})
		}
	}
}

// addColumn passes over REFERENCES, as MySQL does.
func (b *tableBuilder) addColumn(c *storedColumn, t columnType, options *sqlparser.ColumnTypeOptions) {
	refuseIf(options.Invisible != nil && *options.Invisible, "an invisible column")
	table, name, notNull := quoteRelation(b.relation.name), quoteName(c.Name), options.Null != nil && !*options.Null
	part := name + " " + t.String()
	if t.AutoIncrement {
		refuseIf(c.class != integerClass, "AUTO_INCREMENT on other than an integer")
		part = name + " " + cmp.Or(serialTypes[t.Kind], "bigserial")
		if t.Kind == column.Numeric {
			b.afterwards.WriteString("ALTER TABLE " + table + " ALTER " + name + " TYPE " + t.String() + ";")
		}
	}
	switch {
	case options.As != nil:
		part += " GENERATED ALWAYS AS (" + c.stored(b.row().expr(options.As)) + ") STORED"
	case t.Kind == column.TimestampTZ && isCurrentTimestamp(options.Default):
		part += " DEFAULT (" + currentInstant(c.scale) + ")"
	case options.Default != nil:
		part += " DEFAULT (" + c.stored(b.rootScope().expr(options.Default)) + ")"
	case notNull && t.Members != nil && !t.IsSet:
		part += " DEFAULT " + quote(t.Members[0])
	}
	if notNull {
		part += " NOT NULL"
	}
	if t.Members != nil && !t.IsSet {
		part += " CHECK (" + name + " IN (" + commaList(t.Members, quote) + "))"
	} else if t.limit != "" {
		part += " CHECK (" + expand(t.limit, name) + ")"
	}
	b.parts = append(b.parts, part)
	b.afterwards.WriteString(t.label(b.relation.name, c.Name))
	if options.Comment != nil {
		b.afterwards.WriteString("COMMENT ON COLUMN " + table + "." + name + " IS " + quote(options.Comment.Val) + ";")
	}
}

func isCurrentTimestamp(e sqlparser.Expr) bool {
	n, ok := e.(*sqlparser.CurTimeFuncExpr)
	return ok && (n.Name.Lowered() == "now" || synonyms[n.Name.Lowered()] == "now")
}

var serialTypes = map[column.Kind]string{column.Int2: "smallserial", column.Int4: "serial"}

func (b *tableBuilder) row() *scope { return b.rowScope(b.relation, b.relation.name.Name, "") }

// storeQuery makes a table or view of a query, whose columns keep their MySQL types.
func (t *translation) storeQuery(command string, name catalog.Name, q query) (tag string) {
	q.fields = slices.Clone(q.fields)
	var labels strings.Builder
	for i, f := range q.fields {
		v := f.settled()
		if v.class == nullClass {
			v = v.text()
		}
		q.fields[i].value = v.with(v.carried())
		kept := v.traits
		kept.AutoIncrement, kept.OnUpdate, kept.Respelled, kept.Integer, kept.TableCollation = false,
			false, false, v.wide, ""
		if command == "CREATE TABLE" {
			refuseIf(v.Rounded && v.Scale == nil,
				"a new column that is computed from PI() or a DOUBLE(M,D), without a cast,")
			if v.instant != "" {
				q.fields[i].sql = v.with(v.sql).asInstant(true)
			}
			if i == 0 {
				kept.TableCollation = t.databaseCollation(name.Schema)
			}
		}
		if v.scale != anyScale && (v.class == decimalClass || v.class == datetimeClass || v.class == timeClass) {
			kept.Scale = new(v.scale)
		}
		labels.WriteString(kept.label(name, format.Clip(f.name, maxNameBytes)))
	}
	sql := resolveMarks(command + " " + quoteRelation(name) + " AS " + q.named())
	tag = must(t.host.Exec(sql, nil))
	if t.lasting {
		t.journal.note(sql + " WITH NO DATA")
	}
	t.exec(labels.String())
	return tag
}
