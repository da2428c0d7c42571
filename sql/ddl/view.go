package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func (d *definer) createView(n *pg.ViewStmt) error {
	if err := cmp.Or(
		sqlerr.UnsupportedIf(n.WithCheckOption != pg.ViewCheckOption_NO_CHECK_OPTION, "WITH CHECK OPTION"),
		sqlerr.UnsupportedIf(len(n.Options) > 0, "CREATE VIEW ... WITH"),
	); err != nil {
		return err
	}
	if n.Query.GetSelectStmt().IntoClause != nil {
		return sqlerr.New(sqlerr.FeatureNotSupported, "views must not contain SELECT INTO")
	}
	query, err := d.ResolveQuery(n.Query)
	if err != nil {
		return err
	}
	if len(n.Aliases) > len(query.Plan.Output) {
		return sqlerr.New(sqlerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	name := proto.CloneOf(n.View)
	if query.Temporary && name.Relpersistence != "t" {
		d.inform(`view "%s" will be a temporary view`, name.Relname)
		name.Relpersistence = "t"
	}
	view := catalog.View{Query: query.Expr}
	if view.Name, err = d.NewName(name); err != nil {
		return err
	}
	if view.Columns, err = resultColumns(query.Plan, n.Aliases); err != nil {
		return err
	}
	if old, exists := d.ctx.Relation(view.Schema, view.Name.Name); exists && n.Replace {
		if old.View == nil {
			return catalog.ErrWrongKind(view.Name.Name, catalog.ViewKind)
		}
		if err := cmp.Or(d.NeedToOwn(old.Object()),
			catalog.CheckReplacement(old.View.Columns, view.Columns)); err != nil {
			return err
		}
	}
	if err := d.host.PrepareSchema(view.Name); err != nil {
		return err
	}
	view.Columns = catalog.Numbered(view.Columns)
	if old := d.txn.Catalog.View(view.Name); old != nil && n.Replace {
		view.ID, view.About = old.ID, old.About
	} else {
		view.ID = d.txn.Catalog.NewID()
		d.own(&view.About, catalog.ViewKind, view.Schema)
	}
	if err := d.txn.Catalog.Put(&view); err != nil {
		return err
	}
	return d.txn.Catalog.Definitions().CheckRecursion(&view)
}
