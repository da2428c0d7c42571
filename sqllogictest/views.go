package sqllogictest

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

var (
	plainQuery = regexp.MustCompile(`(?i)^\(*(select|with|values|table)\b`)
	// seesView matches a query whose answer the view itself could change, or that a view would read at another time.
	seesView = regexp.MustCompile(`(?i)pg_|information_schema|apt\.|current_schemas|'now'|'today'`)
)

// askThroughView stores a query as a view, replaces that by the SQL that the server prints for it,
// and reads the result. A query that no view can hold is asked as it is.
func (f *fileRun) askThroughView(ctx context.Context, r *record) (answer, error) {
	if r.kind != queryRecord || r.fails || !plainQuery.MatchString(r.sql) || seesView.MatchString(r.sql) ||
		strings.Contains(r.sql, ";") || f.conn.TxStatus() != 'I' {
		return ask(ctx, f.conn, r.sql, r.tail)
	}
	described, err := f.conn.Prepare(ctx, "", r.sql, nil)
	if err != nil {
		return ask(ctx, f.conn, r.sql, r.tail)
	}
	names := make([]string, len(described.Fields))
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	if f.conn.Exec(ctx, "CREATE VIEW slt_view ("+strings.Join(names, ", ")+") AS "+r.sql).Close() != nil {
		return ask(ctx, f.conn, r.sql, r.tail)
	}
	defer func() { _ = f.conn.Exec(ctx, "DROP VIEW slt_view").Close() }() // if this fails, so does the next CREATE
	for _, pretty := range []string{"false", "true"} {
		printed := f.conn.ExecParams(ctx, "SELECT pg_get_viewdef('slt_view', "+pretty+")", nil, nil, nil, nil).Read()
		if printed.Err != nil {
			return ask(ctx, f.conn, "SELECT pg_get_viewdef('slt_view', "+pretty+")", nil)
		}
		definition := string(printed.Rows[0][0])
		if a, err := ask(ctx, f.conn, "CREATE OR REPLACE VIEW slt_view AS "+definition, nil); err != nil ||
			a.failure != nil {
			if a.failure != nil {
				a.failure.Message += ", in " + definition
			}
			return a, err
		}
	}
	return ask(ctx, f.conn, "TABLE slt_view", r.tail)
}
