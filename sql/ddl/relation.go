package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
)

var relationKinds = map[pg.ObjectType]catalog.Kind{
	pg.ObjectType_OBJECT_SCHEMA:        catalog.SchemaKind,
	pg.ObjectType_OBJECT_TABLE:         catalog.TableKind,
	pg.ObjectType_OBJECT_VIEW:          catalog.ViewKind,
	pg.ObjectType_OBJECT_MATVIEW:       catalog.MaterializedKind,
	pg.ObjectType_OBJECT_SEQUENCE:      catalog.SequenceKind,
	pg.ObjectType_OBJECT_INDEX:         catalog.IndexKind,
	pg.ObjectType_OBJECT_FOREIGN_TABLE: catalog.ForeignKind,
}

// definedRelation is a relation that a Define changes.
type definedRelation struct {
	bind.Relation
	name catalog.Name
	kind catalog.Kind
	id   catalog.ID
}

// find is findUnlocked that locks a table, or an index's, against all writers.
func (d *definer) find(v *pg.RangeVar, kind catalog.Kind, mayBeMissing bool) (*definedRelation, error) {
	r, err := d.findUnlocked(v, kind, mayBeMissing)
	if r == nil {
		return nil, err
	}
	if table := cmp.Or(r.Table, r.Indexed); table != nil {
		return r, d.lock(table.ID)
	}
	return r, nil
}

// findUnlocked finds a relation that the role owns. It must be of the kind, unless that is empty.
// If it is missing and may be, the result is nil.
func (d *definer) findUnlocked(v *pg.RangeVar, kind catalog.Kind, mayBeMissing bool) (*definedRelation, error) {
	found, name, ok := d.Search(v)
	if !ok && mayBeMissing {
		d.skip(sqlerr.New(sqlerr.SuccessfulCompletion, `relation "%s" does not exist`, v.Relname))
		return nil, nil
	}
	if _, err := d.CommandTarget(v); err != nil {
		return nil, err
	}
	o := found.Object()
	r := &definedRelation{Relation: found, name: name, kind: o.Kind, id: o.ID}
	switch {
	case r.id < catalog.FirstID:
		return nil, sqlerr.Denied(`permission denied: "%s" is a system catalog`, v.Relname)
	case kind != "" && kind != r.kind:
		return nil, catalog.ErrWrongKind(v.Relname, kind)
	}
	if err := d.NeedToOwn(o); err != nil && !d.maintains(found) {
		return nil, err
	}
	return r, nil
}

// findAltered is find for ALTER, in which TABLE stands for any kind.
func (d *definer) findAltered(v *pg.RangeVar, t pg.ObjectType, mayBeMissing bool) (*definedRelation, error) {
	if t == pg.ObjectType_OBJECT_TABLE {
		return d.find(v, "", mayBeMissing)
	}
	return d.find(v, relationKinds[t], mayBeMissing)
}

// edit changes a table's definition in a way that leaves its rows as they are.
func (d *definer) edit(id catalog.ID, change func(*catalog.Table) error) error {
	if err := d.lock(id); err != nil {
		return err
	}
	return d.annotate(id, change)
}

// annotate is edit for a change that does not concern the table's writers, and so does not wait for them.
func (d *definer) annotate(id catalog.ID, change func(*catalog.Table) error) error {
	table := d.txn.Catalog.TableByID(id).Clone()
	if err := change(table); err != nil {
		return err
	}
	return d.txn.Catalog.Redefine(*table)
}

// maintains reports whether the statement is one that MAINTAIN allows in place of ownership.
func (d *definer) maintains(r bind.Relation) bool {
	return d.source.Tree.GetRefreshMatViewStmt() != nil && d.Need(catalog.Maintain, r.Object()) == nil
}
