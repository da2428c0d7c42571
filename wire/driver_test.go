package wire_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func connect(t *testing.T) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), start(t).URL)
	require.NoError(t, err)
	return conn
}

func TestValuesRoundTrip(t *testing.T) {
	conn := connect(t)
	day := time.Date(1999, 12, 31, 0, 0, 0, 0, time.UTC)
	var price pgtype.Numeric
	require.NoError(t, price.Scan("-1234567890123456789012.50"))
	for _, mode := range []pgx.QueryExecMode{
		pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol,
	} {
		for _, tc := range []struct {
			typ   string
			value any
		}{
			{"boolean", true}, {"smallint", int16(-2)}, {"int", int32(1 << 30)}, {"bigint", int64(-1 << 62)},
			{"real", float32(0.1)}, {"float8", 1e-300}, {"numeric", price}, {"int", nil},
			{"text", ""}, {"varchar", "café"}, {"text", strings.Repeat("long", 100_000)},
			{"date", day}, {"timestamp", day.Add(time.Microsecond)},
			{"interval", pgtype.Interval{Months: 14, Days: 3, Microseconds: 5, Valid: true}},
		} {
			rows, err := conn.Query(t.Context(), "SELECT $1::"+tc.typ, mode, tc.value)
			require.NoError(t, err, tc.typ)
			got, err := pgx.CollectExactlyOneRow(rows, pgx.CollectableRow.Values)
			require.NoError(t, err, tc.typ)
			assert.Equal(t, []any{tc.value}, got, "%s in mode %s", tc.typ, mode)
		}
	}
}

func TestErrorFields(t *testing.T) {
	conn := connect(t)
	_, err := conn.Exec(t.Context(), "SELECT 'é'; SELECT missing")
	assert.EqualValues(t, 20, failure(t, err).Position)

	_, err = conn.Exec(t.Context(), "CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t VALUES (1), (1)")
	e := failure(t, err)
	assert.Equal(t, []string{"23505", "Key (k)=(1) already exists.", "public", "t", "t_pkey"},
		[]string{e.Code, e.Detail, e.SchemaName, e.TableName, e.ConstraintName})
}

func TestLargeCopyRoundTrip(t *testing.T) {
	conn := connect(t).PgConn()
	var in, out bytes.Buffer
	const rows = 100_000
	for i := range rows {
		fmt.Fprintf(&in, "%d,\"row\n%d\"\n", i, i%977)
	}
	require.NoError(t, conn.Exec(t.Context(), "CREATE TABLE t (k int PRIMARY KEY, v text)").Close())

	_, err := conn.CopyFrom(t.Context(), strings.NewReader("bad,row\n"+in.String()), "COPY t FROM STDIN (FORMAT csv)")
	assert.Contains(t, failure(t, err).Where, "COPY t, line 1, column k")

	tag, err := conn.CopyFrom(t.Context(), bytes.NewReader(in.Bytes()), "COPY t FROM STDIN (FORMAT csv)")
	require.NoError(t, err)
	assert.EqualValues(t, rows, tag.RowsAffected())
	_, err = conn.CopyTo(t.Context(), &out, "COPY (SELECT * FROM t ORDER BY k) TO STDOUT (FORMAT csv)")
	require.NoError(t, err)
	assert.True(t, bytes.Equal(in.Bytes(), out.Bytes()))
}
