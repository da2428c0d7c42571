package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

// commenter runs COMMENT and SECURITY LABEL.
type commenter struct{ *definer }

func (d *definer) comments() commenter { return commenter{d} }

func (d commenter) comment(n *pg.CommentStmt) error {
	setComment := func(about *catalog.About) { about.Comment = n.Comment }
	parts, part := parse.Identifiers(n.Object.GetList().GetItems()), ""
	switch n.Objtype {
	case pg.ObjectType_OBJECT_SCHEMA:
		return d.describeSchema(n.Object.GetString_().GetSval(), setComment)
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_TABCONSTRAINT:
		if len(parts) < 2 {
			return sqlerr.New(sqlerr.SyntaxError, "column name must be qualified")
		}
		parts, part = parts[:len(parts)-1], parts[len(parts)-1]
	default:
		if relationKinds[n.Objtype] == "" {
			return sqlerr.Unsupported("COMMENT ON %s", parse.SQLWords(n.Objtype.String(), "OBJECT_"))
		}
	}
	v, err := parse.RangeVarOf(parts)
	if err != nil {
		return err
	}
	found, err := d.findUnlocked(v, relationKinds[n.Objtype], false)
	switch {
	case err != nil:
		return err
	case n.Objtype == pg.ObjectType_OBJECT_COLUMN:
		return d.describeColumn(found, part, func(c *catalog.Column) { c.Comment = n.Comment })
	case n.Objtype != pg.ObjectType_OBJECT_TABCONSTRAINT:
		return d.describe(found, setComment)
	case found.Table == nil:
		return catalog.ErrWrongKind(v.Relname, catalog.TableKind)
	}
	return d.annotate(found.id, func(t *catalog.Table) error {
		constraint := catalog.ConstraintNamed(t, part)
		if constraint == nil {
			return catalog.ErrNoConstraint(t, part)
		}
		constraint.Comment = n.Comment
		return nil
	})
}

// label sets a column's MySQL definition. No other provider of labels exists.
func (d commenter) label(n *pg.SecLabelStmt) error {
	parts := parse.Identifiers(n.Object.GetList().GetItems())
	if n.Provider != "mysql" || n.Objtype != pg.ObjectType_OBJECT_COLUMN || len(parts) < 2 {
		return sqlerr.Unsupported("SECURITY LABEL")
	}
	v, err := parse.RangeVarOf(parts[:len(parts)-1])
	if err != nil {
		return err
	}
	found, err := d.find(v, "", false)
	if err != nil {
		return err
	}
	return d.describeColumn(found, parts[len(parts)-1], func(c *catalog.Column) { c.MySQL = n.Label })
}

func (d commenter) describeColumn(r *definedRelation, name string, change func(*catalog.Column)) error {
	columns := bind.ColumnsOf(r.Relation)
	position := catalog.ColumnPosition(columns, name)
	if position < 0 {
		return catalog.ErrNoColumn(r.name.Name, name)
	}
	change(&columns[position])
	if r.View != nil {
		view := *r.View
		view.Columns = columns
		return d.txn.Catalog.Put(&view)
	}
	return d.annotate(r.id, func(t *catalog.Table) error {
		t.Columns = columns
		return nil
	})
}

// describe changes a relation's owner or comment. An index has its table's owner.
func (d commenter) describe(r *definedRelation, change func(*catalog.About)) error {
	switch {
	case r.View != nil:
		view := *r.View
		change(&view.About)
		return d.txn.Catalog.Put(&view)
	case r.Sequence != nil:
		q := *r.Sequence
		change(&q.About)
		return d.sequenceDDL().storeSequence(q)
	}
	return d.annotate(cmp.Or(r.Table, r.Indexed).ID, func(t *catalog.Table) error {
		if index := t.Index(r.id); index != nil {
			about := catalog.About{Comment: index.Comment}
			change(&about)
			index.Comment = about.Comment
		} else {
			change(&t.About)
		}
		return nil
	})
}

func (d commenter) describeSchema(name string, change func(*catalog.About)) error {
	schema, err := d.findSchema(name)
	if err != nil {
		return err
	}
	change(&schema.About)
	return d.txn.Catalog.Put(&schema)
}
