package mysql

import (
	"cmp"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/catalog"
)

// view is a CREATE VIEW, with what its meaning depends on in the session.
type view struct {
	name catalog.Name
	*sqlparser.CreateView
	tree                tree
	database, collation string
}

// createView passes over the definer: the view reads with the rights of the role that creates it.
func (t *translation) createView(n *sqlparser.CreateView) {
	v := view{t.newName(n.ViewName), n, t.tree, t.currentDatabase(), t.collation}
	if t.foreignKeyChecks {
		t.storeView(v)
		return
	}
	t.postponed.forget(func(name catalog.Name) bool { return name == v.name })
	t.postponed.views = append(t.postponed.views, v)
}

func (t *translation) storeView(v view) {
	refuseIf(strings.EqualFold(v.Security, "invoker"), "a view with SQL SECURITY INVOKER")
	session := *t.Session
	session.collation, session.variables = v.collation, nil
	own := session.begin(t.host)
	own.tree, own.database = v.tree, v.database
	q := own.rootScope().query(v.Select).asTable(v.Columns)
	if old, err := t.find(v.name); err == nil && v.IsReplace {
		t.suspendReaders([]relation{old})
		t.exec("DROP VIEW " + quoteRelation(v.name)) // the new one may have other columns
	}
	own.storeQuery("CREATE VIEW", v.name, q)
}

// reads lists the names that may be those of relations which the view reads.
func (v view) reads() (names []catalog.Name) {
	_ = sqlparser.Walk(func(n sqlparser.SQLNode) (bool, error) { // the visitor never fails
		if table, ok := n.(*sqlparser.AliasedTableExpr); ok {
			if name, ok := table.Expr.(sqlparser.TableName); ok {
				names = append(names, catalog.Name{
					Schema: cmp.Or(name.Qualifier.String(), v.database), Name: name.Name.String(),
				})
			}
		}
		return true, nil
	}, v.Select)
	return names
}
