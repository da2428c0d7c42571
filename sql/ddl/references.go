package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

func (t *tableBuilder) addForeignKey(p pendingConstraint) error {
	parent, err := t.parentTable(p.Pktable)
	if err != nil {
		return err
	}
	k := catalog.ForeignKey{
		Parent: parent.ID, OnDelete: catalog.Action(p.FkDelAction[0]), OnUpdate: catalog.Action(p.FkUpdAction[0]),
		MatchFull: p.FkMatchtype == "f", Deferrable: p.deferrable, Deferred: p.deferred,
	}
	if k.Columns, err = referenceColumns(t.table, p.columns(p.FkAttrs)); err != nil {
		return err
	}
	if k.ClearedColumns, err = referenceColumns(t.table, parse.Identifiers(p.FkDelSetCols)); err != nil {
		return err
	}
	if k.ParentColumns, k.ParentIndex, err = referencedKey(parent, parse.Identifiers(p.PkAttrs)); err != nil {
		return err
	}
	k.Constraint = t.newConstraint(p, k.Columns, "fkey")
	t.table.ForeignKeys = append(t.table.ForeignKeys, k)
	return checkForeignKey(t.table, &k, parent)
}

func (t *tableBuilder) parentTable(v *pg.RangeVar) (*catalog.Table, error) {
	_, isStored := t.ctx.Relation(t.table.Schema, t.table.Name.Name)
	schema := t.RealSchema(v.Schemaname)
	if v.Relname == t.table.Name.Name && (schema == t.table.Schema || schema == "" && !isStored) {
		return t.table, nil
	}
	found, err := t.CommandTarget(v)
	switch parent := found.Table; {
	case err != nil:
		return nil, err
	case parent == nil || parent.Kind() != catalog.TableKind:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `referenced relation "%s" is not a table`, v.Relname)
	case parent.IsTemporary() && !t.table.IsTemporary():
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition,
			"constraints on permanent tables may reference only permanent tables")
	case !parent.IsTemporary() && t.table.IsTemporary():
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition,
			"constraints on temporary tables may reference only temporary tables")
	}
	return found.Table, t.Need(catalog.References, found.Object())
}

func referenceColumns(table *catalog.Table, names []string) (columns []int, err error) {
	for _, name := range names {
		position := catalog.ColumnPosition(table.Columns, name)
		if position < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn,
				`column "%s" referenced in foreign key constraint does not exist`, name)
		}
		columns = append(columns, position)
	}
	return columns, nil
}

// referencedKey returns the columns that a foreign key refers to, and their index.
func referencedKey(parent *catalog.Table, names []string) ([]catalog.ColumnID, catalog.ID, error) {
	columns, err := referenceColumns(parent, names)
	if err != nil {
		return nil, 0, err
	}
	for _, index := range parent.Indexes {
		if columns == nil && index.Primary || index.IsKey(columns) {
			if columns == nil {
				columns = parent.PrimaryKey
			}
			return parent.ColumnIDs(columns), index.ID, nil
		}
	}
	if columns == nil {
		return nil, 0, sqlerr.New(sqlerr.UndefinedObject, `there is no primary key for referenced table "%s"`,
			parent.Name.Name)
	}
	return nil, 0, sqlerr.New(sqlerr.InvalidForeignKey,
		`there is no unique constraint matching given keys for referenced table "%s"`, parent.Name.Name)
}

func checkForeignKey(child *catalog.Table, k *catalog.ForeignKey, parent *catalog.Table) error {
	if len(k.Columns) != len(k.ParentColumns) {
		return sqlerr.New(sqlerr.InvalidForeignKey,
			"number of referencing and referenced columns for foreign key disagree")
	}
	for _, position := range k.ClearedColumns {
		if !slices.Contains(k.Columns, position) {
			return sqlerr.New(sqlerr.InvalidColumnReference,
				`column "%s" referenced in ON DELETE SET action must be part of foreign key`,
				child.Columns[position].Name)
		}
	}
	sets := func(a catalog.Action) bool { return a == catalog.SetNull || a == catalog.SetDefault }
	for i, position := range k.Columns {
		from, to := child.Columns[position], parent.Column(k.ParentColumns[i])
		if from.Generated != nil && (sets(k.OnDelete) || sets(k.OnUpdate) || k.OnUpdate == catalog.Cascade) {
			return sqlerr.New(sqlerr.SyntaxError,
				"invalid action for foreign key constraint containing generated column")
		}
		if !canRefer(from.Type, to.Type) {
			return sqlerr.New(sqlerr.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, k.Name).
				WithDetail(
					`Key columns "%s" of the referencing table and "%s" of the referenced table are `+
						`of incompatible types: %s and %s.`,
					from.Name, to.Name, from.Type.Bare(), to.Type.Bare())
		}
	}
	return nil
}

func canRefer(from, to column.Type) bool {
	return from.Element().Kind.IsInteger() && to.Element().Kind.IsInteger() && from.IsArray() == to.IsArray() ||
		bind.CanCoerce(from, to.Bare(), function.Implicit)
}
