package mysql

import (
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

func (in *insertion) onConflict(n *sqlparser.Insert) string {
	replaces := n.Action == sqlparser.ReplaceAct
	if !replaces && len(n.OnDup) == 0 {
		if n.Ignore {
			return " ON CONFLICT DO NOTHING"
		}
		return ""
	}
	key := in.conflictKey()
	if key == "" {
		return ""
	}
	if replaces {
		stored := slices.DeleteFunc(slices.Clone(in.relation.columns), func(c storedColumn) bool { return c.Generated != "" })
		return " ON CONFLICT " + key + " DO UPDATE SET " + commaList(stored, func(c storedColumn) string { return expand("$1 = excluded.$1", quoteName(c.Name)) })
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

// conflictKey returns the one unique key that a new row can repeat, if there is any.
func (in *insertion) conflictKey() string {
	var keys [][]string
	for _, index := range in.relation.table.Indexes {
		key, fresh := make([]string, len(index.Keys)), false
		for i, part := range index.Keys {
			if key[i] = "(" + part.Expression + ")"; part.Expression == "" {
				c := in.relation.columns[part.Column]
				key[i], fresh = quoteName(c.Name), fresh || c.AutoIncrement && !in.given
			}
		}
		if index.Unique && !fresh && !in.hasCollatedTwin(index.Columns()) {
			keys = append(keys, key)
		}
	}
	refuseIf(len(keys) > 1, "REPLACE or ON DUPLICATE KEY UPDATE where a row can repeat more than one unique key")
	if len(keys) == 0 {
		return ""
	}
	return rowOf(keys[0])
}

// hasCollatedTwin reports whether a key on columns is implied by the one that compares them in their collations.
func (in *insertion) hasCollatedTwin(positions []int) bool {
	columns := each(positions, func(position int) storedColumn { return in.relation.columns[position] })
	return slices.ContainsFunc(columns, storedColumn.hasCollatedKey) && slices.ContainsFunc(in.relation.table.Indexes, func(twin catalog.Index) bool {
		return twin.Unique && slices.EqualFunc(twin.Keys, columns, func(part catalog.IndexKey, c storedColumn) bool {
			if part.Expression == "" {
				return !c.hasCollatedKey() && in.relation.columns[part.Column].Name == c.Name
			}
			return strings.HasPrefix(strings.ReplaceAll(part.Expression, `"`, ""), "mysql_key("+strings.ReplaceAll(c.Name, `"`, "")+",")
		})
	})
}

// insertedValue is VALUES(column).
func (s *scope) insertedValue(n *sqlparser.ColName) value {
	f, ok := findField(s.inserted, n.Name.String())
	if !ok {
		failWith(sqlerr.UndefinedColumn, "VALUES(%s) names no column of an INSERT with ON DUPLICATE KEY UPDATE", n.Name.String())
	}
	return f.value
}
