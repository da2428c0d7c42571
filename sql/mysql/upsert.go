package mysql

import (
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/resolved"
)

func (in *insertion) onConflict(n *sqlparser.Insert) string {
	replaces := n.Action == sqlparser.ReplaceAct
	if !replaces && len(n.OnDup) == 0 {
		if n.Ignore {
			return " ON CONFLICT DO NOTHING"
		}
		return ""
	}
	keys := in.conflictKeys()
	if len(keys) == 0 {
		return ""
	}
	refuseIf(len(keys) > 1, "REPLACE or ON DUPLICATE KEY UPDATE where a row can repeat more than one unique key")
	key := rowOf(keys[0])
	if replaces {
		in.checkActions(in.relation, nil)
		return " ON CONFLICT " + key + " DO UPDATE SET " +
			commaList(in.relation.writable(), func(c storedColumn) string {
				return expand("$1 = excluded.$1", quoteName(c.Name))
			})
	}
	name := in.relation.name.Name
	s := in.rowScope(in.relation, name, quoteName(name)+".")
	s.storing, s.inserted = in.storing, in.relation.fields("excluded.")
	if n.RowAlias != nil {
		refuseIf(len(n.RowAlias.Columns) > 0, "a row alias with column names")
		s.sources = append(s.sources, source{name: n.RowAlias.TableName.String(), fields: s.inserted})
	}
	return " ON CONFLICT " + key + " DO UPDATE SET " + s.assignments(in.relation, sqlparser.UpdateExprs(n.OnDup))
}

// replaceReferenced is REPLACE for a table that foreign keys refer to. Their actions must see
// the old rows deleted, so the new ones wait in a temporary table until they are.
func (in *insertion) replaceReferenced(rows string, source sqlparser.InsertRows) (tag string) {
	const staged = "pg_temp.mysql_replacement"
	r, table := in.relation, quoteRelation(in.relation.name)
	if values, ok := source.(sqlparser.Values); !ok || len(values) > 1 {
		refuseIf(slices.ContainsFunc(r.table.ForeignKeys, func(key catalog.ForeignKey) bool {
			return key.Parent == r.table.ID
		}),
			"REPLACE of several rows in a table that refers to itself")
	}
	in.checkActions(r, nil)
	in.exec("CREATE TABLE " + staged + " (LIKE " + table + " INCLUDING DEFAULTS INCLUDING GENERATED)")
	in.exec("INSERT INTO " + staged + in.columnList() + " " + rows)
	for _, key := range in.conflictKeys() {
		in.exec("DELETE FROM " + table + " WHERE " + rowOf(key) + " IN (SELECT " + strings.Join(key, ", ") + " FROM " +
			staged + ")")
	}
	columns := commaList(r.writable(), func(c storedColumn) string { return quoteName(c.Name) })
	tag = in.exec("INSERT INTO " + table + " (" + columns + ") SELECT " + columns + " FROM " + staged)
	in.exec("DROP TABLE " + staged)
	return tag
}

// writable returns the columns that are not generated.
func (r relation) writable() []storedColumn {
	return slices.DeleteFunc(slices.Clone(r.columns), func(c storedColumn) bool { return c.Generated != nil })
}

// conflictKeys returns the unique keys that a new row can repeat.
func (in *insertion) conflictKeys() (keys [][]string) {
	for _, index := range in.relation.table.Indexes {
		key, fresh := make([]string, len(index.Keys)), false
		for i, part := range index.Keys {
			if part.Expression != nil {
				key[i] = "(" + in.host.Deparser().IndexKey(part, in.relation.table) + ")"
			} else {
				c := in.relation.columns[part.Column]
				key[i], fresh = quoteName(c.Name), fresh || c.AutoIncrement && !in.given
			}
		}
		if index.Unique && !fresh && !in.hasCollatedTwin(index.Columns()) {
			refuseIf(index.Where != nil, "REPLACE or ON DUPLICATE KEY UPDATE with a partial index")
			keys = append(keys, key)
		}
	}
	return keys
}

// hasCollatedTwin reports whether a key on columns is implied by the one that compares them in their collations.
func (in *insertion) hasCollatedTwin(positions []int) bool {
	columns := each(positions, func(position int) storedColumn { return in.relation.columns[position] })
	return slices.ContainsFunc(columns, storedColumn.hasCollatedKey) &&
		slices.ContainsFunc(in.relation.table.Indexes, func(twin catalog.Index) bool {
			return twin.Unique && slices.EqualFunc(twin.Keys, columns,
				func(part catalog.IndexKey, c storedColumn) bool {
					if part.Expression == nil {
						return !c.hasCollatedKey() && in.relation.columns[part.Column].Name == c.Name
					}
					read := resolved.ColumnsRead(in.relation.table, part.Expression)
					return mentions(part.Expression, "mysql_key") && len(read) == 1 &&
						in.relation.columns[read[0]].Name == c.Name
				})
		})
}

// insertedValue is VALUES(column).
func (s *scope) insertedValue(n *sqlparser.ColName) value {
	f, ok := findField(s.inserted, n.Name.String())
	if !ok {
		failWith(sqlerr.UndefinedColumn, "VALUES(%s) names no column of an INSERT with ON DUPLICATE KEY UPDATE",
			n.Name.String())
	}
	return f.value
}
