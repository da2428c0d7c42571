package differential

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tutti-sql/tutti/sqllogictest/differential/randomsql"
)

// patience is how long a statement may take before it counts as a deadlock.
const patience = time.Minute

// client is a connection to one of the two servers.
type client struct{ conn *pgconn.PgConn }

// ask runs a query. An error means that the server hangs or is gone.
func (c client) ask(ctx context.Context, sql string) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var a answer
	results := c.conn.Exec(ctx, sql)
	for results.NextResult() {
		a = readResult(results.ResultReader())
	}
	if err := results.Close(); err != nil && !errors.As(err, &a.failure) {
		return a, fmt.Errorf("no answer: %w", err)
	}
	return a, nil
}

// answer is ask for a random query. It also notes how many values that takes from the counter.
func (c client) answer(ctx context.Context, q randomsql.Query) (answer, error) {
	if !q.Counted {
		return c.ask(ctx, q.SQL)
	}
	if err := c.execute(ctx, "SELECT setval('"+randomsql.Counter+"', 1, false)"); err != nil {
		return answer{}, err
	}
	a, err := c.ask(ctx, q.SQL)
	if err != nil {
		return a, err
	}
	calls, err := c.ask(ctx, "SELECT nextval('"+randomsql.Counter+"') - 1")
	a.calls = strings.Join(calls.lines(-1), "")
	return a, err
}

func readResult(result *pgconn.ResultReader) answer {
	a := answer{heading: heading(result.FieldDescriptions())}
	for result.NextRow() {
		row := make([]string, len(result.Values()))
		for i, value := range result.Values() {
			row[i] = "NULL"
			if value != nil {
				row[i] = "'" + strings.ReplaceAll(string(value), "'", "''") + "'"
			}
		}
		a.rows = append(a.rows, row)
	}
	_, _ = result.Close() // the reader of all results keeps the error
	return a
}

// describe returns the heading that a query has before it is planned.
func (c client) describe(ctx context.Context, sql string) (string, error) {
	statement, err := c.conn.Prepare(ctx, "", sql, nil)
	if err != nil {
		return "", err
	}
	return heading(statement.Fields), nil
}

func heading(fields []pgconn.FieldDescription) string {
	var text strings.Builder
	for _, f := range fields {
		fmt.Fprintf(&text, "(%s type %d modifier %d)", f.Name, f.DataTypeOID, f.TypeModifier)
	}
	return text.String()
}

// execute runs statements that must succeed, each in a transaction of its own.
func (c client) execute(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		a, err := c.ask(ctx, statement)
		if err == nil && a.failure != nil {
			err = a.failure
		}
		if err != nil {
			return fmt.Errorf("%w\n%s", err, statement)
		}
	}
	return nil
}
