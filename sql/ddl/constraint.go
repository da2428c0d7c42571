package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// constraintOrder is the order in which constraints are made, which decides their default names.
var constraintOrder = []pg.ConstrType{
	pg.ConstrType_CONSTR_GENERATED, pg.ConstrType_CONSTR_CHECK, pg.ConstrType_CONSTR_PRIMARY,
	pg.ConstrType_CONSTR_UNIQUE, pg.ConstrType_CONSTR_FOREIGN,
}

// addPending adds the pending constraints, up to those of a type.
func (t *tableBuilder) addPending(last pg.ConstrType) error {
	rank := func(p pendingConstraint) int { return slices.Index(constraintOrder, p.Contype) }
	slices.SortStableFunc(t.pending, func(a, b pendingConstraint) int { return rank(a) - rank(b) })
	for ; len(t.pending) > 0 && rank(t.pending[0]) <= slices.Index(constraintOrder, last); t.pending = t.pending[1:] {
		if err := t.addConstraint(t.pending[0]); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableBuilder) addConstraint(p pendingConstraint) error {
	if p.deferrable && p.Contype != pg.ConstrType_CONSTR_FOREIGN {
		return t.source.Unsupported(p.Location, "DEFERRABLE on a constraint other than a foreign key")
	}
	if kind := keyConstraints[p.Contype]; kind != "" && t.table.Foreign != nil {
		return t.source.ErrorAt(p.Location, sqlerr.FeatureNotSupported,
			"%s constraints are not supported on foreign tables", kind)
	}
	if catalog.ConstraintNamed(t.table, p.Conname) != nil {
		return errConstraintExists(t.table, p.Conname)
	}
	switch p.Contype {
	case pg.ConstrType_CONSTR_GENERATED:
		return t.addGeneration(p)
	case pg.ConstrType_CONSTR_CHECK:
		return t.addCheck(p)
	case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE:
		return t.addKey(p)
	case pg.ConstrType_CONSTR_FOREIGN:
		return t.addForeignKey(p)
	}
	return t.source.Unsupported(p.Location, "an EXCLUDE constraint")
}

func (t *tableBuilder) newConstraint(p pendingConstraint, columns []int, label string) catalog.Constraint {
	return catalog.Constraint{
		ID: t.txn.Catalog.NewID(), Name: cmp.Or(p.Conname, t.chooseName(catalog.NamesAt(t.table, columns), label)),
		NotValid: p.SkipValidation,
	}
}

// columns returns the names that a constraint lists, or else the column that it is written on.
func (p pendingConstraint) columns(listed []*pg.Node) []string {
	if p.column != "" {
		return []string{p.column}
	}
	return parse.Identifiers(listed)
}

func (t *tableBuilder) addCheck(p pendingConstraint) error {
	condition, err := t.ResolveCheck(p.RawExpr, t.table)
	if err != nil {
		return err
	}
	check := catalog.Check{Expression: condition, Columns: resolved.ColumnsRead(t.table, condition)}
	named := check.Columns
	if len(named) > 1 {
		named = nil
	}
	check.Constraint = t.newConstraint(p, named, "check")
	t.table.Checks = append(t.table.Checks, check)
	return nil
}

// addKey adds a PRIMARY KEY or UNIQUE constraint. Storage parameters and tablespaces
// say nothing of an index that is not built.
func (t *tableBuilder) addKey(p pendingConstraint) error {
	index := catalog.Index{
		Name: p.Conname, Method: "btree", Unique: true, NullsNotDistinct: p.NullsNotDistinct,
		Primary: p.Contype == pg.ConstrType_CONSTR_PRIMARY, Constraint: &catalog.Constraint{},
	}
	if p.Indexname != "" {
		return t.adoptIndex(p, index.Primary)
	}
	keys, err := t.keyColumns(p, p.columns(p.Keys))
	if err == nil {
		index.Include, err = t.keyColumns(p, parse.Identifiers(p.Including))
	}
	if err != nil {
		return err
	}
	for _, position := range keys {
		index.Keys = append(index.Keys, catalog.IndexKey{Column: position})
	}
	// One statement makes one index of keys that are the same.
	repeats := func(x catalog.Index) bool {
		_, stored := t.ctx.Relation(t.table.Schema, x.Name)
		return !stored && slices.Equal(x.Keys, index.Keys) && x.NullsNotDistinct == index.NullsNotDistinct
	}
	if p.Conname == "" && !index.Primary && slices.ContainsFunc(t.table.Indexes, repeats) {
		return nil
	}
	return t.addIndex(index, p.Location)
}

func (t *tableBuilder) keyColumns(p pendingConstraint, names []string) (keys []int, err error) {
	kind := "unique"
	if p.Contype == pg.ConstrType_CONSTR_PRIMARY {
		kind = "primary key"
	}
	for _, name := range names {
		position := catalog.ColumnPosition(t.table.Columns, name)
		switch {
		case position < 0:
			return nil, t.source.ErrorAt(p.Location, sqlerr.UndefinedColumn,
				`column "%s" named in key does not exist`, name)
		case slices.Contains(keys, position):
			return nil, t.source.ErrorAt(p.Location, sqlerr.DuplicateColumn,
				`column "%s" appears twice in %s constraint`, name, kind)
		}
		keys = append(keys, position)
	}
	return keys, nil
}

// adoptIndex makes a constraint of a unique index.
func (t *tableBuilder) adoptIndex(p pendingConstraint, primary bool) error {
	i := slices.IndexFunc(t.table.Indexes, func(x catalog.Index) bool { return x.Name == p.Indexname })
	if i < 0 {
		return t.source.ErrorAt(p.Location, sqlerr.UndefinedObject, `index "%s" does not exist`, p.Indexname)
	}
	index := &t.table.Indexes[i]
	switch {
	case index.Constraint != nil:
		return t.source.ErrorAt(p.Location, sqlerr.ObjectNotInPrerequisiteState,
			`index "%s" is already associated with a constraint`, index.Name)
	case !index.Unique || index.Columns() == nil:
		return t.source.ErrorAt(p.Location, sqlerr.WrongObjectType, `"%s" is not a unique index on columns of all rows`,
			index.Name)
	}
	index.Name, index.Primary = cmp.Or(p.Conname, index.Name), primary
	index.Constraint = &catalog.Constraint{ID: t.txn.Catalog.NewID(), Name: index.Name}
	return t.notePrimary(index, p.Location)
}

// notePrimary makes an index the table's primary key, if it says that it is.
func (t *tableBuilder) notePrimary(index *catalog.Index, at int32) error {
	if !index.Primary {
		return nil
	}
	if t.table.PrimaryKey != nil {
		return t.source.ErrorAt(at, sqlerr.InvalidTableDefinition,
			`multiple primary keys for table "%s" are not allowed`, t.table.Name.Name)
	}
	t.table.PrimaryKey, t.table.KeyName = index.Columns(), index.Name
	for _, position := range t.table.PrimaryKey {
		t.table.Columns[position].NotNull = true
	}
	return nil
}
