package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/storage/lock"
)

// drop is DROP of schemas, or of relations of one kind.
func (d *definer) drop(n *pg.DropStmt) error {
	kind, cascade := relationKinds[n.RemoveType], n.Behavior == pg.DropBehavior_DROP_CASCADE
	var ids []catalog.ID
	for _, node := range n.Objects {
		o, err := d.findDropped(kind, node)
		switch {
		case err != nil && n.MissingOk && isMissing(err):
			d.inform("%v, skipping", err)
		case err != nil:
			return err
		case !slices.Contains(ids, o.ID):
			ids = append(ids, o.ID)
		}
	}
	for _, id := range ids {
		if d.txn.Catalog.TableByID(id) == nil {
			continue
		}
		if err := d.txn.Locks.LockDefinition(d.waits, id, lock.AccessExclusive); err != nil {
			return err
		}
	}
	return d.remove(ids, cascade)
}

// isMissing reports whether an error is one that IF EXISTS turns into a notice.
func isMissing(err error) bool {
	code := sqlerr.From(err).Code
	return code == sqlerr.UndefinedTable || code == sqlerr.UndefinedObject || code == sqlerr.UndefinedFunction ||
		code == sqlerr.InvalidSchemaName
}

// remove drops objects or their parts, and tells the client what went with them.
// The catalog's dependency graph decides what that is.
func (d *definer) remove(ids []catalog.ID, cascade bool) error {
	return d.removeRefs(catalog.RefsTo(ids), cascade)
}

// removeRefs is remove for what may be columns too.
func (d *definer) removeRefs(refs []catalog.Ref, cascade bool) error {
	if len(refs) == 0 {
		return nil
	}
	spelling := catalog.Spelling{SearchPath: d.Schemas(), Roles: d.ctx.Access}
	plan, err := d.txn.Catalog.Drop(refs, cascade, spelling)
	if err != nil {
		return err
	}
	d.noticeCascade(plan.Cascaded)
	for _, ref := range plan.Columns {
		if err := d.tables().finishDrop(ref); err != nil {
			return err
		}
	}
	return nil
}

// findDropped finds a schema or a relation that the role may drop.
func (d *definer) findDropped(kind catalog.Kind, node *pg.Node) (catalog.Object, error) {
	if kind == catalog.SchemaKind {
		schema := node.GetString_().GetSval()
		if d.ctx.HasSchema(schema) && d.txn.Catalog.SchemaID(schema) == 0 {
			return catalog.Object{}, sqlerr.New(sqlerr.DependentObjectsStillExist,
				"cannot drop schema %s because it is required by the database system", schema)
		}
		o := d.SchemaObject(schema)
		return o, cmp.Or(d.CheckSchema(schema), d.NeedToOwn(o))
	}
	v, err := parse.RangeVarOf(parse.Identifiers(node.GetList().GetItems()))
	if err != nil {
		return catalog.Object{}, err
	}
	if err := cmp.Or(d.CheckDatabase(v), d.CheckSchema(v.Schemaname), d.NeedUsage(v.Schemaname)); err != nil {
		return catalog.Object{}, err
	}
	found, _, ok := d.Search(v)
	switch o := found.Object(); {
	case !ok && kind == catalog.IndexKind:
		return catalog.Object{}, sqlerr.New(sqlerr.UndefinedObject, `index "%s" does not exist`, v.Relname)
	case !ok:
		return catalog.Object{}, sqlerr.New(sqlerr.UndefinedTable, `%s "%s" does not exist`, kind, v.Relname)
	case o.ID < catalog.FirstID:
		return catalog.Object{}, sqlerr.Denied(`permission denied: "%s" is a system catalog`, v.Relname)
	case o.Kind != kind:
		return catalog.Object{}, catalog.ErrWrongKind(v.Relname, kind).
			WithHint("Use DROP %s to remove %s.", strings.ToUpper(string(o.Kind)), catalog.WithArticle(o.Kind))
	default:
		return o, cmp.Or(d.NeedToDrop(o), d.checkSeparable(found))
	}
}

// checkSeparable refuses to drop the index of a constraint, or the sequence of an identity column.
func (d *definer) checkSeparable(r bind.Relation) error {
	var object, whole string
	if r.Index != nil && r.Index.Constraint != nil {
		object, whole = "index "+r.Index.Name, "constraint "+r.Index.Name+" on table "+r.Indexed.Name.Name
	} else if q := r.Sequence; q != nil && q.Table != 0 {
		if table := d.ctx.Sequences.TableByID(q.Table); table.Column(q.Column).Identity != 0 {
			object, whole = "sequence "+q.Name.Name, "column "+table.Column(q.Column).Name+" of table "+table.Name.Name
		}
	}
	if object == "" {
		return nil
	}
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", object, whole).
		WithHint("You can drop %s instead.", whole)
}

func (d *definer) noticeCascade(objects []string) {
	if len(objects) > 0 {
		d.host.Notice(sqlerr.DropCascades(objects))
	}
}
