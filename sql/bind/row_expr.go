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
)

// The expressions that read one row of a table, and nothing else.
const (
	InCheck      clause = "check constraints"
	InGenerated  clause = "column generation expressions"
	InIndexWhere clause = "index predicates"
	inTransform  clause = "transform expressions"
)

// rowExpr binds an expression in which the ids are the table's columns.
func (b *binder) rowExpr(node *pg.Node, table *catalog.Table, ids []plan.ColumnID, c clause) (term, error) {
	if links := parse.PartsOf[*pg.SubLink](node); len(links) > 0 {
		return term{}, b.errorAt(links[0].Location, sqlerr.FeatureNotSupported, "cannot use subquery in %s", strings.TrimSuffix(string(c), "s"))
	}
	r := &rangeVar{name: table.Name.Name, relation: table.Name}
	for i, id := range ids {
		r.fields = append(r.fields, field{name: table.Columns[i].Name, id: id, owner: r})
	}
	return b.rootScope(c).seeing([]*rangeVar{r}).expr(node)
}

// storedRowExpr is rowExpr for text in the catalog. It converts the value to a column's type.
func (b *binder) storedRowExpr(text string, table *catalog.Table, ids []plan.ColumnID, to catalog.Column) (e *plan.Expr, err error) {
	err = b.withinExpr(text, func(node *pg.Node) error {
		t, err := b.rowExpr(node, table, ids, InCheck)
		if err == nil {
			e, err = b.assign(t, to, "default expression")
		}
		return err
	})
	return e, err
}

// sessionValues are the functions that have another value in another session, or at another time.
var sessionValues = strings.Fields(`now transaction_timestamp statement_timestamp current_setting current_database current_schema version`)

// isImmutable reports whether an expression has the same value for a row in any session at any time.
func isImmutable(node *pg.Node, e *plan.Expr) bool {
	readsSession := func(call *pg.FuncCall) bool {
		return slices.Contains(sessionValues, parse.LastName(call.Funcname))
	}
	isZoned := func(e *plan.Expr) bool { return e.Type.Element().Kind == column.TimestampTZ }
	readsZone := func(e *plan.Expr) bool {
		return e.Op == plan.Call && e.Func.Style != nil && e.Func.Name != "timezone" && (isZoned(e) || slices.ContainsFunc(e.Args, isZoned))
	}
	return !e.Volatile() && !e.Contains(readsZone) && len(parse.PartsOf[*pg.SQLValueFunction](node)) == 0 &&
		!slices.ContainsFunc(parse.PartsOf[*pg.FuncCall](node), readsSession)
}

// IndexReads returns the columns on which it depends whether rows clash in an index.
func IndexReads(table *catalog.Table, index *catalog.Index) []int {
	reads := ColumnsIn(table, index.Where)
	for _, key := range index.Keys {
		if reads = append(reads, ColumnsIn(table, key.Expression)...); key.Expression == "" {
			reads = append(reads, key.Column)
		}
	}
	return reads
}
