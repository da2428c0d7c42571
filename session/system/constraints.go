package system

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// The values of contype.
const (
	checkConstraint   = 'c'
	foreignConstraint = 'f'
	notNullConstraint = 'n'
	primaryConstraint = 'p'
	uniqueConstraint  = 'u'
)

// constraint is a row of pg_constraint.
type constraint struct {
	catalog.Constraint
	kind    byte
	table   *catalog.Table
	columns []int
	// One of these is set, unless the constraint is NOT NULL.
	index *catalog.Index
	check *catalog.Check
	key   *catalog.ForeignKey
}

type constraintList struct {
	all  []constraint
	byID func(catalog.ID) *constraint
}

func (s *snapshot) listConstraints() *constraintList {
	all, ids := make([]constraint, 0, 2*len(s.relations().all)), userIDs()
	for _, r := range s.relations().all {
		if r.kind == tableKind && r.table != nil {
			all = appendConstraints(all, r.table, ids)
		}
	}
	return &constraintList{all, indexBy(all, func(c *constraint) catalog.ID { return c.ID })}
}

func appendConstraints(all []constraint, t *catalog.Table, ids idSource) []constraint {
	first := len(all)
	for i := range t.Indexes {
		if x := &t.Indexes[i]; x.Constraint != nil {
			kind := either[byte](x.Primary, primaryConstraint, uniqueConstraint)
			all = append(all, constraint{Constraint: *x.Constraint, kind: kind, table: t, columns: x.Columns(), index: x})
		}
	}
	for i := range t.Checks {
		c := &t.Checks[i]
		all = append(all, constraint{Constraint: c.Constraint, kind: checkConstraint, table: t, columns: c.Columns, check: c})
	}
	for i := range t.ForeignKeys {
		k := &t.ForeignKeys[i]
		all = append(all, constraint{Constraint: k.Constraint, kind: foreignConstraint, table: t, columns: k.Columns, key: k})
	}
	taken := func(name string) bool {
		return slices.ContainsFunc(all[first:], func(c constraint) bool { return c.Name == name })
	}
	for position, c := range t.Columns {
		if c.NotNull {
			named := catalog.Constraint{ID: ids.next(t.ID, c.Name), Name: catalog.PartName(t.Name.Name, c.Name, "not_null", taken)}
			all = append(all, constraint{Constraint: named, kind: notNullConstraint, table: t, columns: []int{position}})
		}
	}
	return all
}

func constraintTable(s *snapshot) table {
	// ofKey computes a column that only foreign keys have.
	ofKey := func(otherwise column.Value, value func(*catalog.ForeignKey) column.Value) func(*constraint) column.Value {
		return func(c *constraint) column.Value {
			if c.key == nil {
				return otherwise
			}
			return value(c.key)
		}
	}
	no, space := boolean(false), letter(' ')
	return tableOf(s.constraints().all, fields[constraint]{
		"oid":          func(c *constraint) column.Value { return oid(c.ID) },
		"conname":      func(c *constraint) column.Value { return text(c.Name) },
		"connamespace": func(c *constraint) column.Value { return oid(s.schemaIDs[c.table.Schema]) },
		"contype":      func(c *constraint) column.Value { return letter(c.kind) },
		"convalidated": func(c *constraint) column.Value { return boolean(!c.NotValid) },
		"conrelid":     func(c *constraint) column.Value { return oid(c.table.ID) },
		"conindid":     func(c *constraint) column.Value { return oid(c.indexID()) },
		"connoinherit": func(c *constraint) column.Value { return boolean(c.index != nil || c.key != nil) },
		"conkey":       func(c *constraint) column.Value { return attributeNumbers(c.columns) },
		"conbin": func(c *constraint) column.Value {
			if c.check == nil {
				return column.Null
			}
			return nodeTree(column.Bool.Type(), c.check.Expression)
		},
		"condeferrable":  ofKey(no, func(k *catalog.ForeignKey) column.Value { return boolean(k.Deferrable) }),
		"condeferred":    ofKey(no, func(k *catalog.ForeignKey) column.Value { return boolean(k.Deferred) }),
		"confrelid":      ofKey(oid(0), func(k *catalog.ForeignKey) column.Value { return oid(k.Parent) }),
		"confupdtype":    ofKey(space, func(k *catalog.ForeignKey) column.Value { return letter(byte(k.OnUpdate)) }),
		"confdeltype":    ofKey(space, func(k *catalog.ForeignKey) column.Value { return letter(byte(k.OnDelete)) }),
		"confmatchtype":  ofKey(space, func(k *catalog.ForeignKey) column.Value { return letter(either[byte](k.MatchFull, 'f', 's')) }),
		"confkey":        ofKey(column.Null, func(k *catalog.ForeignKey) column.Value { return attributeNumbers(k.ParentColumns) }),
		"confdelsetcols": ofKey(column.Null, func(k *catalog.ForeignKey) column.Value { return attributeNumbers(k.ClearedColumns) }),
	}).with(map[string]column.Value{"conenforced": yes, "conislocal": yes})
}

func (c *constraint) indexID() catalog.ID {
	switch {
	case c.index != nil:
		return c.index.ID
	case c.key != nil:
		return c.key.ParentIndex
	}
	return 0
}

func indexTable(s *snapshot) table {
	keyVector := func(kind column.Kind, element func(*relation, catalog.IndexKey) column.Value) func(*relation) column.Value {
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
		"indkey":              func(r *relation) column.Value { return attributeNumbers(indexedColumns(r.index)) },
		"indcollation": func(r *relation) column.Value {
			return arrayOf(column.OID, r.attributes()[:len(r.index.Keys)], func(c catalog.Column) column.Value { return oid(collationID(c.Type)) })
		},
		"indclass": keyVector(column.OID, func(*relation, catalog.IndexKey) column.Value { return oid(0) }),
		"indoption": keyVector(column.Int2, func(_ *relation, key catalog.IndexKey) column.Value {
			return number(either(key.Descending, 1, 0) | either(key.NullsFirst, 2, 0))
		}),
		"indexprs": func(r *relation) column.Value {
			var expressions []string
			for _, key := range r.index.Keys {
				if key.Expression != "" {
					expressions = append(expressions, key.Expression)
				}
			}
			return nodeTree(column.Type{}, strings.Join(expressions, "\n, "))
		},
		"indpred": func(r *relation) column.Value { return nodeTree(column.Bool.Type(), r.index.Where) },
	}).with(map[string]column.Value{"indimmediate": yes, "indisvalid": yes, "indisready": yes, "indislive": yes})
}

// indexedColumns has -1 for an expression.
func indexedColumns(x *catalog.Index) (positions []int) {
	for _, key := range x.Keys {
		positions = append(positions, either(key.Expression == "", key.Column, -1))
	}
	return append(positions, x.Include...)
}
