package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// expandView binds a view's text in place of its name.
func (b *binder) expandView(view *catalog.View) (relation, error) {
	if slices.Contains(b.openViews, view.ID) {
		return relation{}, sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name.Name)
	}
	if !slices.Contains(b.seenViews, view.ID) {
		b.seenViews = append(b.seenViews, view.ID)
		b.budget += budgetPerByte * len(view.Query)
	}
	b.openViews = append(b.openViews, view.ID)
	defer func() { b.openViews = b.openViews[:len(b.openViews)-1] }()
	owner := b.ctx.CurrentAbout(Relation{View: view}.object()).Owner
	defer b.act(actor{reader: b.ctx.rightsOf(owner), stored: true})()

	var rel relation
	err := b.within(view.Query, func(n *pg.SelectStmt) (err error) {
		rel, err = b.rootScope(inFrom).subselect(n)
		return err
	})
	if err != nil {
		return rel, err
	}
	if len(rel.ids) != len(view.Columns) {
		return rel, sqlerr.New(sqlerr.InvalidObjectDefinition, `view "%s" no longer matches the views that it reads`, view.Name.Name).
			WithHint("Drop the view and create it again.")
	}
	for i, c := range view.Columns {
		rel.names[i] = c.Name
	}
	return rel, nil
}

func (b *binder) createView(n *pg.ViewStmt) (Statement, error) {
	if err := refuse(
		feature{n.WithCheckOption != pg.ViewCheckOption_NO_CHECK_OPTION, "WITH CHECK OPTION"},
		feature{len(n.Options) > 0, "CREATE VIEW ... WITH"},
	); err != nil {
		return nil, err
	}
	if n.Query.GetSelectStmt().IntoClause != nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "views must not contain SELECT INTO")
	}
	b.definition, b.examining = newViewDefinition(), true
	query, err := b.query(n.Query.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	view := catalog.View{}
	view.Query, view.Reads = b.storedForm()
	if len(n.Aliases) > len(query.Output) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	name := proto.Clone(n.View).(*pg.RangeVar)
	if b.definition.temporary {
		name.Relpersistence = "t"
	}
	if view.Name, err = b.newName(name); err != nil {
		return nil, err
	}
	if view.Columns, err = resultColumns(query, n.Aliases); err != nil {
		return nil, err
	}
	if old, ok := b.ctx.Relation(view.Schema, view.Name.Name); ok && n.Replace {
		if old.View == nil {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a view`, view.Name.Name)
		}
		err = catalog.CheckReplacement(old.View.Columns, view.Columns)
	}
	return &CreateView{View: view, Replace: n.Replace}, err
}
