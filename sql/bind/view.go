package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// expandView binds a view's query in place of its name.
func (b *binder) expandView(view *catalog.View) (relation, error) {
	if slices.Contains(b.openViews, view.ID) {
		return relation{}, sqlerr.New(sqlerr.InvalidObjectDefinition,
			`infinite recursion detected in rules for relation "%s"`, view.Name.Name)
	}
	if !slices.Contains(b.seenViews, view.ID) {
		b.seenViews = append(b.seenViews, view.ID)
		b.budget += budgetPerByte * (len(view.Query.Source) + len(view.Query.Tree)/4)
	}
	b.openViews = append(b.openViews, view.ID)
	defer func() { b.openViews = b.openViews[:len(b.openViews)-1] }()
	owner := b.ctx.CurrentAbout(Relation{View: view}.Object()).Owner
	defer b.act(actor{reader: b.ctx.RightsOf(owner), stored: true})()

	var rel relation
	err := b.withinQuery(view.Query, func(n *pg.SelectStmt) (err error) {
		rel, err = b.rootScope(inFrom).subselect(n)
		return err
	})
	if err != nil {
		return rel, err
	}
	if len(rel.ids) != len(view.Columns) {
		return rel, sqlerr.New(sqlerr.InvalidObjectDefinition, `view "%s" no longer matches the views that it reads`,
			view.Name.Name).
			WithHint("Drop the view and create it again.")
	}
	for i, c := range view.Columns {
		rel.names[i] = c.Name
	}
	return rel, nil
}
