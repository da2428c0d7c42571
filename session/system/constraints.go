package system

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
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
			all = append(all, constraint{
				Constraint: *x.Constraint, kind: kind, table: t, columns: x.Columns(), index: x,
			})
		}
	}
	for i := range t.Checks {
		c := &t.Checks[i]
		all = append(all, constraint{
			Constraint: c.Constraint, kind: checkConstraint, table: t, columns: c.Columns, check: c,
		})
	}
	for i := range t.ForeignKeys {
		k := &t.ForeignKeys[i]
		all = append(all, constraint{
			Constraint: k.Constraint, kind: foreignConstraint, table: t, columns: k.Columns, key: k,
		})
	}
	taken := func(name string) bool {
		return slices.ContainsFunc(all[first:], func(c constraint) bool { return c.Name == name })
	}
	for position, c := range t.Columns {
		if c.NotNull {
			named := catalog.Constraint{ID: ids.next(t.ID, c.Name), Name: c.NotNullName}
			if named.Name == "" {
				named.Name = catalog.PartName(t.Name.Name, c.Name, "not_null", taken)
			}
			all = append(all, constraint{
				Constraint: named, kind: notNullConstraint, table: t, columns: []int{position},
			})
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
		"conkey":       func(c *constraint) column.Value { return attributeNumbers(c.table.ColumnIDs(c.columns)) },
		"conbin": func(c *constraint) column.Value {
			if c.check == nil {
				return column.Null
			}
			return nodeTree(column.Bool.Type(), c.check.Expression)
		},
		"condeferrable": ofKey(no, func(k *catalog.ForeignKey) column.Value { return boolean(k.Deferrable) }),
		"condeferred":   ofKey(no, func(k *catalog.ForeignKey) column.Value { return boolean(k.Deferred) }),
		"confrelid":     ofKey(oid(0), func(k *catalog.ForeignKey) column.Value { return oid(k.Parent) }),
		"confupdtype":   ofKey(space, func(k *catalog.ForeignKey) column.Value { return letter(byte(k.OnUpdate)) }),
		"confdeltype":   ofKey(space, func(k *catalog.ForeignKey) column.Value { return letter(byte(k.OnDelete)) }),
		"confmatchtype": ofKey(space, func(k *catalog.ForeignKey) column.Value {
			return letter(either[byte](k.MatchFull, 'f', 's'))
		}),
		"confkey": ofKey(column.Null, func(k *catalog.ForeignKey) column.Value {
			return attributeNumbers(k.ParentColumns)
		}),
		"confdelsetcols": func(c *constraint) column.Value {
			if c.key == nil {
				return column.Null
			}
			return attributeNumbers(c.table.ColumnIDs(c.key.ClearedColumns))
		},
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
