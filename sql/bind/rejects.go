package bind

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/sql/plan"
)

const rejectTableHint = "A reject table has the columns (file text, line bigint, field text, record text, " +
	"reason text). The last two are required."

// rejectOptions reads ON_ERROR, REJECT_LIMIT and REJECT_TABLE. The last implies ON_ERROR ignore.
func (b *binder) rejectOptions(given map[string]string) (r connector.Rejects, table *catalog.Table, err error) {
	name, keep := given["reject_table"]
	r = connector.Rejects{Continue: keep, Keep: keep}
	switch action, ok := given["on_error"]; {
	case !ok:
	case strings.EqualFold(action, "ignore"):
		r.Continue = true
	case !strings.EqualFold(action, "stop"):
		return r, nil, sqlerr.InvalidValue(`COPY ON_ERROR "%s" not recognized`, action)
	case keep:
		return r, nil, sqlerr.InvalidValue("COPY REJECT_TABLE requires ON_ERROR to be set to IGNORE")
	}
	if limit, ok := given["reject_limit"]; ok {
		r.Limit, err = strconv.ParseInt(limit, 10, 64)
		switch {
		case err != nil:
			return r, nil, sqlerr.New(sqlerr.InvalidTextRepresentation,
				`invalid input syntax for type bigint: "%s"`, limit)
		case r.Limit <= 0:
			return r, nil, sqlerr.InvalidValue("REJECT_LIMIT (%d) must be greater than zero", r.Limit)
		case !r.Continue:
			return r, nil, sqlerr.InvalidValue("COPY REJECT_LIMIT requires ON_ERROR to be set to IGNORE")
		}
	}
	if keep {
		table, err = b.rejectTable(name)
	}
	return r, table, err
}

func (b *binder) rejectTable(name string) (table *catalog.Table, err error) {
	if b.resolution != nil || b.function != nil {
		return nil, sqlerr.Unsupported("a reject table in a view or a function")
	}
	err = b.within("TABLE "+name, func(n *pg.SelectStmt) (err error) {
		if len(n.FromClause) != 1 || sortsOrLimits(n) {
			return sqlerr.New(sqlerr.SyntaxError, "invalid name syntax")
		}
		defer b.act(actor{})() // the name is the client's
		table, err = b.changedTable(insertCommand, n.FromClause[0].GetRangeVar())
		return err
	})
	if err != nil {
		return nil, sqlerr.From(err).WithHint(rejectTableHint)
	}
	for _, required := range []string{"record", "reason"} {
		if _, err := catalog.FindColumn(table, required); err != nil {
			return nil, sqlerr.From(err).WithHint(rejectTableHint)
		}
	}
	return table, b.Need(catalog.Insert, table.Object())
}

// divertRejects is a reject link. It makes the bad records among the rows of an import
// one of the statement's changes, and returns the others. Without a table all are good.
//
// A call may be bound more than once, but its records are rejected once.
func (b *writer) divertRejects(imported relation, table *catalog.Table, call *pg.FuncCall) (relation, error) {
	if table == nil {
		return imported, nil
	}
	shared, own := b.rejecting[call], len(imported.ids)-len(connector.RejectColumns)
	if shared == nil {
		shared = &plan.CTE{Name: "records", Root: imported.node, Columns: imported.ids}
		if b.rejecting == nil {
			b.rejecting = map[*pg.FuncCall]*plan.CTE{}
		}
		b.rejecting[call] = shared
		if err := b.keepRejects(shared, table); err != nil {
			return relation{}, err
		}
	}
	rows, _ := b.readShared(shared)
	good := isNull(b.columns.Ref(rows.Columns[len(rows.Columns)-1]))
	return relation{
		node: b.filter(rows, []*plan.Expr{good}), ids: slices.Clone(rows.Columns[:own]), names: imported.names[:own],
	}, nil
}

func (b *writer) keepRejects(shared *plan.CTE, table *catalog.Table) error {
	rows, _ := b.readShared(shared)
	ids := rows.Columns[len(rows.Columns)-len(connector.RejectColumns):]
	bad := relation{node: b.filter(rows, []*plan.Expr{b.isSet(ids[len(ids)-1])})}
	var targets []int
	for i, c := range connector.RejectColumns {
		if position := catalog.ColumnPosition(table.Columns, c.Name); position >= 0 {
			bad.ids, bad.names, targets = append(bad.ids, ids[i]), append(bad.names, c.Name), append(targets, position)
		}
	}
	c, err := b.insertAssigned(table, bad, targets)
	if err == nil {
		_, err = b.changeRows(c)
	}
	return err
}
