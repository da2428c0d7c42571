package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func (b *binder) drop(n *pg.DropStmt) (Statement, error) {
	kind, ok := relationKinds[n.RemoveType]
	if !ok {
		return nil, sqlerr.Unsupported("%s", b.statementName(b.source.Tree))
	}
	drop := &Drop{Kind: kind, Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, node := range n.Objects {
		object, err := b.findObject(kind, node)
		if err == nil {
			if !slices.Contains(drop.Objects, object) {
				drop.Objects = append(drop.Objects, object)
			}
			continue
		}
		if code := sqlerr.From(err).Code; !n.MissingOk || code != sqlerr.UndefinedTable && code != sqlerr.UndefinedObject && code != sqlerr.InvalidSchemaName {
			return nil, err
		}
		drop.Notices = append(drop.Notices, fmt.Sprintf("%v, skipping", err))
	}
	return drop, nil
}

func (b *binder) findObject(kind catalog.Kind, node *pg.Node) (Object, error) {
	if kind == catalog.SchemaKind {
		schema := node.GetString_().GetSval()
		if schema == systemSchema {
			return Object{}, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop schema %s because it is required by the database system", schema)
		}
		return Object{Name: catalog.Name{Schema: schema}}, b.checkSchema(schema)
	}
	v, err := rangeVarOf(identifiers(node.GetList().GetItems()))
	if err != nil {
		return Object{}, err
	}
	if err := cmp.Or(b.checkDatabase(v), b.checkSchema(v.Schemaname), b.needUsage(v.Schemaname)); err != nil {
		return Object{}, err
	}
	found, name, ok := b.search(v)
	switch o := found.object(); {
	case !ok && kind == catalog.IndexKind:
		return Object{}, sqlerr.New(sqlerr.UndefinedObject, `index "%s" does not exist`, v.Relname)
	case !ok:
		return Object{}, sqlerr.New(sqlerr.UndefinedTable, `%s "%s" does not exist`, kind, v.Relname)
	case o.ID < catalog.FirstID:
		return Object{}, denied(`permission denied: "%s" is a system catalog`, v.Relname)
	case o.Kind != kind:
		return Object{}, errWrongKind(v.Relname, kind).WithHint("Use DROP %s to remove %s.", strings.ToUpper(string(o.Kind)), withArticle(o.Kind))
	default:
		return Object{o.ID, name}, b.checkSeparable(found)
	}
}

// checkSeparable refuses to drop the index of a constraint, or the sequence of an identity column.
func (b *binder) checkSeparable(r Relation) error {
	var object, whole string
	if r.Index != nil && r.Index.Constraint != nil {
		object, whole = "index "+r.Index.Name, "constraint "+r.Index.Name+" on table "+r.Indexed.Name.Name
	} else if q := r.Sequence; q != nil && q.Table != 0 {
		if table := b.ctx.Sequences.TableByID(q.Table); table.Columns[q.Column].Identity != 0 {
			object, whole = "sequence "+q.Name.Name, "column "+table.Columns[q.Column].Name+" of table "+table.Name.Name
		}
	}
	if object == "" {
		return nil
	}
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", object, whole).WithHint("You can drop %s instead.", whole)
}
