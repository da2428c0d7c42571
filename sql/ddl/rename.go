package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

// renamer runs RENAME and SET SCHEMA. Definitions name each other by ID, so only the object itself changes.
type renamer struct{ *definer }

func (d *definer) renames() renamer { return renamer{d} }

// renamedType returns the type of object that the statement names after ALTER.
func renamedType(n *pg.RenameStmt) pg.ObjectType {
	switch n.RenameType {
	case pg.ObjectType_OBJECT_COLUMN:
		return n.RelationType
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		return pg.ObjectType_OBJECT_TABLE
	}
	return n.RenameType
}

func (d renamer) rename(n *pg.RenameStmt) error {
	if n.RenameType == pg.ObjectType_OBJECT_SCHEMA {
		return d.renameSchema(n.Subname, n.Newname)
	}
	found, err := d.findAltered(n.Relation, renamedType(n), n.MissingOk)
	switch {
	case found == nil || err != nil:
		return err
	case n.RenameType == pg.ObjectType_OBJECT_COLUMN:
		return d.renameColumn(found, n.Subname, n.Newname)
	case n.RenameType == pg.ObjectType_OBJECT_TABCONSTRAINT:
		if found.Table == nil {
			return catalog.ErrWrongKind(found.name.Name, catalog.TableKind)
		}
		return d.edit(found.id, func(t *catalog.Table) error { return renameConstraint(t, n.Subname, n.Newname) })
	}
	if _, taken := d.ctx.Relation(found.name.Schema, n.Newname); taken {
		return errRelationExists(n.Newname)
	}
	if found.Index != nil {
		return d.edit(found.Indexed.ID, func(t *catalog.Table) error {
			return renameIndex(t, t.Index(found.id), n.Newname)
		})
	}
	return d.move(found.name, catalog.Name{Schema: found.name.Schema, Name: n.Newname})
}

func renameConstraint(table *catalog.Table, from, to string) error {
	constraint := catalog.ConstraintNamed(table, from)
	if constraint == nil {
		return catalog.ErrNoConstraint(table, from)
	}
	if i := slices.IndexFunc(table.Indexes, func(x catalog.Index) bool { return x.Constraint == constraint }); i >= 0 {
		return renameIndex(table, &table.Indexes[i], to)
	}
	if catalog.ConstraintNamed(table, to) != nil {
		return errConstraintExists(table, to)
	}
	constraint.Name = to
	return nil
}

func renameIndex(table *catalog.Table, index *catalog.Index, to string) error {
	index.Name = to
	if index.Constraint == nil {
		return nil
	}
	if catalog.ConstraintNamed(table, to) != nil {
		return errConstraintExists(table, to)
	}
	index.Constraint.Name = to
	if index.Primary {
		table.KeyName = to
	}
	return nil
}

func (d renamer) renameColumn(r *definedRelation, from, to string) error {
	before, after := bind.ColumnsOf(r.Relation), bind.ColumnsOf(r.Relation)
	position := catalog.ColumnPosition(before, from)
	switch {
	case position < 0:
		return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, from)
	case catalog.ColumnPosition(before, to) >= 0:
		return errColumnExists(r.name.Name, to)
	}
	after[position].Name = to
	if r.View != nil {
		view := *r.View
		view.Columns = after
		return d.txn.Catalog.Put(&view)
	}
	return d.edit(r.id, func(t *catalog.Table) error {
		t.Columns = after
		return nil
	})
}

// move gives a table, view or sequence another full name.
func (d renamer) move(from, to catalog.Name) (err error) {
	found, _ := d.ctx.Relation(from.Schema, from.Name)
	id := found.Object().ID
	switch {
	case found.View != nil:
		view := *found.View
		view.Name = to
		err = d.txn.Catalog.Put(&view)
	case found.Sequence != nil:
		q := *found.Sequence
		q.Name = to
		err = d.sequenceDDL().storeSequence(q)
	default:
		err = d.edit(id, func(t *catalog.Table) error {
			t.Name = to
			return nil
		})
	}
	for _, q := range d.sequenceDDL().sequencesOf(id) {
		if err == nil && q.Schema != to.Schema {
			err = d.move(q.Name, catalog.Name{Schema: to.Schema, Name: q.Name.Name})
		}
	}
	return err
}

func (d renamer) setSchema(n *pg.AlterObjectSchemaStmt) error {
	found, err := d.findAltered(n.Relation, n.ObjectType, n.MissingOk)
	if found == nil || err != nil {
		return err
	}
	to, err := d.NewName(&pg.RangeVar{Schemaname: n.Newschema, Relname: found.name.Name, Location: parse.NoLocation})
	_, taken := d.ctx.Relation(to.Schema, to.Name)
	switch {
	case err != nil || to == found.name:
		return err
	case to.IsTemporary() || found.name.IsTemporary():
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
	case found.Index != nil:
		return sqlerr.New(sqlerr.WrongObjectType, `cannot change schema of index "%s"`, to.Name).
			WithHint("Change the schema of the table instead.")
	case found.Sequence != nil && found.Sequence.Table != 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move an owned sequence into another schema")
	case taken:
		return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists in schema "%s"`, to.Name, to.Schema)
	}
	return d.move(found.name, to)
}
