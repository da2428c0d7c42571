package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// The expressions that read one row of a table, and nothing else.
const (
	inCheck      clause = "check constraints"
	inGenerated  clause = "column generation expressions"
	inIndexWhere clause = "index predicates"
	inTransform  clause = "transform expressions"
)

// rowExpr binds an expression in which the ids are the table's columns.
func (b *binder) rowExpr(node *pg.Node, table *catalog.Table, ids []plan.ColumnID, c clause) (term, error) {
	var links []*pg.SubLink
	if !b.byID {
		links = parse.PartsOf[*pg.SubLink](node)
	}
	if len(links) > 0 {
		return term{}, b.errorAt(links[0].Location, sqlerr.FeatureNotSupported, "cannot use subquery in %s",
			strings.TrimSuffix(string(c), "s"))
	}
	r := &rangeVar{name: table.Name.Name, relation: table.Name}
	for i, id := range ids {
		r.fields = append(r.fields, field{name: table.Columns[i].Name, id: id, owner: r})
	}
	switch {
	case b.byID:
		all := resolved.Range{Columns: make([]resolved.Column, len(ids))}
		for i, c := range table.Columns {
			all.Columns[i].ID = c.ID
		}
		r.showOnly(all, Relation{Table: table})
	case b.resolution != nil:
		r.use = b.resolution.newRange(resolved.Range{Relation: table.ID}, r, Relation{Table: table})
	}
	return b.rootScope(c).seeing([]*rangeVar{r}).expr(node)
}

// storedRowExpr is rowExpr for a stored expression. It converts the value to a column's type.
func (b *binder) storedRowExpr(
	stored *catalog.Expr, table *catalog.Table, ids []plan.ColumnID, to catalog.Column,
) (e *plan.Expr, err error) {
	err = b.withinExpr(stored, func(node *pg.Node) error {
		t, err := b.rowExpr(node, table, ids, inCheck)
		if err == nil {
			e, err = b.assign(t, to, "default expression")
		}
		return err
	})
	return e, err
}

// sessionValues are the functions that have another value in another session, or at another time.
var sessionValues = strings.Fields(
	`now transaction_timestamp statement_timestamp current_setting current_database current_schema version`)

// isImmutable reports whether an expression has the same value for a row in any session at any time.
func isImmutable(node *pg.Node, e *plan.Expr) bool {
	readsSession := func(call *pg.FuncCall) bool {
		return slices.Contains(sessionValues, parse.LastName(call.Funcname))
	}
	isZoned := func(e *plan.Expr) bool { return e.Type.Element().Kind == column.TimestampTZ }
	readsZone := func(e *plan.Expr) bool {
		return e.Op == plan.Call && e.Func.Style != nil && e.Func.Name != "timezone" &&
			(isZoned(e) || slices.ContainsFunc(e.Args, isZoned))
	}
	return !e.Volatile() && !e.Contains(readsZone) && len(parse.PartsOf[*pg.SQLValueFunction](node)) == 0 &&
		!slices.ContainsFunc(parse.PartsOf[*pg.FuncCall](node), readsSession)
}

// IndexReads returns the columns on which it depends whether rows clash in an index.
func IndexReads(table *catalog.Table, index *catalog.Index) []int {
	reads := resolved.ColumnsRead(table, index.Where)
	for _, key := range index.Keys {
		reads = append(reads, resolved.ColumnsRead(table, key.Expression)...)
		if key.Expression == nil {
			reads = append(reads, key.Column)
		}
	}
	return reads
}
