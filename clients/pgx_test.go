//go:build clients

package clients

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// usePgx describes what pgx sees: the bytes of every type, the types of parameters, batches and COPY.
func usePgx(t *testing.T, s server) string {
	ctx, out := t.Context(), new(strings.Builder)
	conn, err := pgx.Connect(ctx, s.url())
	require.NoError(t, err)
	defer conn.Close(ctx)

	_, err = conn.Exec(ctx, "CREATE TYPE mood AS ENUM ('sad', 'glad')")
	require.NoError(t, err)
	for _, value := range []string{"'glad'::mood", "ARRAY['glad'::mood]"} {
		sent := conn.PgConn().ExecParams(ctx, "SELECT "+value, nil, nil, nil, []int16{pgx.BinaryFormatCode}).Read()
		require.NoError(t, sent.Err)
		back := conn.PgConn().ExecParams(ctx, "SELECT $1", sent.Rows[0],
			[]uint32{sent.FieldDescriptions[0].DataTypeOID}, []int16{pgx.BinaryFormatCode}, nil).Read()
		fmt.Fprintf(out, "%s %s\n", back.Rows, code(back.Err))
	}
	for _, value := range lines(t, "values.txt") {
		describeBinary(t, out, conn.PgConn(), value)
	}
	_, err = conn.Exec(ctx,
		"CREATE TEMP TABLE p (k int PRIMARY KEY, s varchar(9), n numeric(9,2), at timestamptz, d date, "+
			"j jsonb, a int[])")
	require.NoError(t, err)
	for _, sql := range lines(t, "parameters.txt") {
		if described, err := conn.PgConn().Prepare(ctx, "", sql, nil); err != nil {
			fmt.Fprintln(out, sql, code(err))
		} else {
			fmt.Fprintln(out, sql, described.ParamOIDs)
		}
	}

	at := time.Date(2024, 2, 29, 1, 2, 3, 4000, time.UTC)
	count, err := conn.CopyFrom(ctx, pgx.Identifier{"p"}, []string{"k", "s", "n", "at", "j", "a"},
		pgx.CopyFromSlice(50_000, func(i int) ([]any, error) {
			return []any{
				i, map[bool]any{true: fmt.Sprint("é", i)}[i%3 > 0], float64(i) / 4, at, map[string]int{"i": i},
				[]int{i, 1},
			}, nil
		}))
	fmt.Fprintln(out, count, code(err))

	var batch pgx.Batch
	for _, k := range []int{-1, 0, -2} {
		batch.Queue("INSERT INTO p (k) VALUES ($1)", k)
	}
	fmt.Fprintln(out, code(conn.SendBatch(ctx, &batch).Close()))
	for _, mode := range []pgx.QueryExecMode{
		pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol,
	} {
		var summary string
		err := conn.QueryRow(ctx,
			"SELECT concat_ws(' ', count(*), count(s), max(s), sum(n), max(a), max(j->>'i')) FROM p "+
				"WHERE at = $1 OR k < $2", mode, at, 0).Scan(&summary)
		fmt.Fprintln(out, summary, code(err))
	}
	return out.String()
}

// describeBinary prints a value's binary form, and its text after it has been sent back as a parameter and by COPY.
func describeBinary(t *testing.T, out *strings.Builder, conn *pgconn.PgConn, value string) {
	ctx, binary := t.Context(), []int16{pgx.BinaryFormatCode}
	sent := conn.ExecParams(ctx, "SELECT "+value, nil, nil, nil, binary).Read()
	if sent.Err != nil {
		fmt.Fprintln(out, value, sent.Err)
		return
	}
	oid := sent.FieldDescriptions[0].DataTypeOID
	back := conn.ExecParams(ctx, "SELECT $1", sent.Rows[0], []uint32{oid}, binary, nil).Read()
	fmt.Fprintf(out, "%s %d %x %s %s\n", value, oid, sent.Rows[0][0], back.Rows, code(back.Err))

	var data bytes.Buffer
	_, err := conn.CopyTo(ctx, &data, "CREATE TEMP TABLE v AS SELECT "+value+" AS v; COPY v TO STDOUT (FORMAT binary)")
	fmt.Fprintf(out, "  %x %s", data.Bytes(), code(err))
	_, err = conn.CopyFrom(ctx, &data, "COPY v FROM STDIN BINARY")
	fmt.Fprintf(out, " %s %s\n", conn.ExecParams(ctx, "SELECT v FROM v", nil, nil, nil, nil).Read().Rows, code(err))
	require.NoError(t, conn.Exec(ctx, "DROP TABLE IF EXISTS v").Close())
}

func lines(t *testing.T, name string) []string {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func code(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return fmt.Sprint(err)
}
