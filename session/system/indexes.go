package system

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

// accessMethod is a name that CREATE TABLE or CREATE INDEX takes after USING.
type accessMethod struct {
	id   catalog.ID
	name string
}

const heapID = 2

var accessMethods = []accessMethod{
	{heapID, "heap"}, {403, "btree"}, {405, "hash"}, {783, "gist"}, {2742, "gin"}, {3580, "brin"}, {4000, "spgist"},
}

func (r *relation) method() catalog.ID {
	if r.index == nil {
		return either[catalog.ID](r.kind == tableKind || r.kind == materializedKind, heapID, 0)
	}
	return accessMethods[max(slices.IndexFunc(accessMethods, func(m accessMethod) bool {
		return m.name == methodOf(r.index)
	}), 0)].id
}

func methodOf(x *catalog.Index) string { return cmp.Or(x.Method, "btree") }

func methodTable(*snapshot) table {
	return tableOf(accessMethods, fields[accessMethod]{
		"oid":    func(m *accessMethod) column.Value { return oid(m.id) },
		"amname": func(m *accessMethod) column.Value { return text(m.name) },
		"amtype": func(m *accessMethod) column.Value { return letter(either[byte](m.id == heapID, 't', 'i')) },
	})
}

func indexTable(s *snapshot) table {
	keyVector := func(
		kind column.Kind, element func(*relation, catalog.IndexKey) column.Value,
	) func(*relation) column.Value {
		return func(r *relation) column.Value {
			return arrayOf(kind, r.index.Keys, func(key catalog.IndexKey) column.Value { return element(r, key) })
		}
	}
	return tableOf(s.relationsWhere(func(r *relation) bool { return r.index != nil }), fields[relation]{
		"indexrelid":          func(r *relation) column.Value { return oid(r.id) },
		"indrelid":            func(r *relation) column.Value { return oid(r.table.ID) },
		"indnatts":            func(r *relation) column.Value { return number(r.columnCount()) },
		"indnkeyatts":         func(r *relation) column.Value { return number(len(r.index.Keys)) },
		"indisunique":         func(r *relation) column.Value { return boolean(r.index.Unique) },
		"indnullsnotdistinct": func(r *relation) column.Value { return boolean(r.index.NullsNotDistinct) },
		"indisprimary":        func(r *relation) column.Value { return boolean(r.index.Primary) },
		"indkey": func(r *relation) column.Value {
			return attributeNumbers(indexedColumns(r.table, r.index))
		},
		"indcollation": func(r *relation) column.Value {
			return arrayOf(column.OID, r.attributes()[:len(r.index.Keys)], func(c catalog.Column) column.Value {
				return oid(collationID(c.Type))
			})
		},
		"indclass": keyVector(column.OID, func(*relation, catalog.IndexKey) column.Value { return oid(0) }),
		"indoption": keyVector(column.Int2, func(_ *relation, key catalog.IndexKey) column.Value {
			return number(either(key.Descending, 1, 0) | either(key.NullsFirst, 2, 0))
		}),
		"indexprs": func(r *relation) column.Value {
			var expressions []*catalog.Expr
			for _, key := range r.index.Keys {
				if key.Expression != nil {
					expressions = append(expressions, key.Expression)
				}
			}
			return nodeTree(column.Type{}, expressions...)
		},
		"indpred": func(r *relation) column.Value { return nodeTree(column.Bool.Type(), r.index.Where) },
	}).with(map[string]column.Value{"indimmediate": yes, "indisvalid": yes, "indisready": yes, "indislive": yes})
}

// indexedColumns has 0 for an expression.
func indexedColumns(t *catalog.Table, x *catalog.Index) []catalog.ColumnID {
	ids := make([]catalog.ColumnID, len(x.Keys))
	for i, key := range x.Keys {
		if key.Expression == nil {
			ids[i] = t.Columns[key.Column].ID
		}
	}
	return append(ids, t.ColumnIDs(x.Include)...)
}
