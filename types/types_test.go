package types

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
)

func TestRegisterRefusesAFamilyThatLacksBehaviour(t *testing.T) {
	whole := *column.UUID.Family()
	whole.Name, whole.OID, whole.ArrayOID = "partial", 9998, 9999
	for _, field := range []string{
		"SQLName", "Class", "Codec", "JSON", "Keys", "Category", "Size", "Align", "Storage", "IOPrefix",
	} {
		partial := whole
		reflect.ValueOf(&partial).Elem().FieldByName(field).SetZero()
		assert.PanicsWithError(t, `type family "partial" lacks `+field, func() { column.Register(partial) })
	}
}

func TestEveryFamilyHasAllItsParts(t *testing.T) {
	for _, kind := range column.Kinds() {
		family := kind.Family()
		parts := []any{kind.Type().Codec(nil)}
		if family.Modifiers != nil {
			parts = append(parts, *family.Modifiers)
		}
		for _, part := range parts {
			for field, value := range reflect.ValueOf(part).Fields() {
				assert.False(t, value.IsZero(), "%s lacks %s", kind, field.Name)
			}
		}
		assert.True(t, family.Keys.Write != nil || column.IsOwnKey(kind.Type()), "%s lacks Keys.Write", kind)
	}
}

func connect(t *testing.T) *pgconn.PgConn {
	conn, err := pgconn.ConnectConfig(t.Context(), pgtest.Start(t).Config(t))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Conn().Close() })
	return conn
}

func TestEveryFamilyIsDescribedAsInPostgreSQL(t *testing.T) {
	conn := connect(t)
	const query = `SELECT concat_ws(' ', typname, format_type(oid, NULL), typarray, typcategory, typispreferred::text,
		typlen, typalign, typstorage, typinput, (typmodin <> 0)::text) FROM pg_type WHERE oid = $1`
	for _, kind := range column.Kinds() {
		f := kind.Family()
		want := conn.ExecParams(t.Context(), query, [][]byte{fmt.Append(nil, f.OID)}, nil, nil, nil).Read()
		require.NoError(t, want.Err)
		require.Len(t, want.Rows, 1, f.Name)
		assert.Equal(t, string(want.Rows[0][0]), fmt.Sprintf("%s %s %d %c %t %d %c %c %sin %t",
			f.Name, f.SQLName, f.ArrayOID, f.Category, f.Preferred, f.Size, f.Align, f.Storage, f.IOPrefix,
			f.Modifiers != nil))
	}
}

// samples are offered to every family. Each family must be able to read one.
var samples = []string{
	"1", "-1.50", "a b", "2020-02-29 12:30:00.5+02", "1 year -2 days 03:04", `{"a": [1, null]}`,
	"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "08:00:2b:01:02:03",
}

func TestEveryFamilyHasTheFormsOfPostgreSQL(t *testing.T) {
	conn := connect(t)
	require.NoError(t, conn.Exec(t.Context(), "SET TimeZone = UTC").Close())
	for _, kind := range column.Kinds() {
		// whose input needs a catalog, or is refused
		if kind.IsReference() || kind == column.ACLItem || kind == column.NodeTree {
			continue
		}
		read := 0
		for _, sample := range samples {
			value, err := format.ParseValue(kind.Type(), sample)
			if err != nil {
				continue
			}
			read++
			compareForms(t, conn, kind.Type(), value, sample)
			quoted := string(column.AppendArrayElement(nil, []byte(sample)))
			array, text := column.ArrayOf(kind.Type()), "[0:0][1:2]={{"+quoted+",NULL}}"
			value, err = format.ParseValue(array, text)
			require.NoError(t, err)
			compareForms(t, conn, array, value, text)
		}
		assert.NotZero(t, read, "no sample is a value of type %s", kind)
	}
}

func compareForms(t *testing.T, conn *pgconn.PgConn, typ column.Type, value column.Value, text string) {
	t.Helper()
	want := conn.ExecParams(t.Context(), "SELECT $1, $1, to_json($1)", [][]byte{[]byte(text)}, []uint32{typ.OID()},
		nil, []int16{0, 1, 0}).Read()
	if !assert.NoError(t, want.Err, "%s %s", typ, text) {
		return
	}
	one := column.VectorOf(typ, value)
	for i, form := range []column.Appender{format.Text(typ, nil), format.Binary(typ), typ.JSONAppender(nil)} {
		assert.Equal(t, string(want.Rows[0][i]), string(form(nil, one, 0)), "%s %s", typ, text)
	}
	var received column.Vector
	_, err := format.ParseBinary(typ,
		column.VectorOf(column.Bytea.Type(), column.TextValue(string(want.Rows[0][1]))), &received)
	require.NoError(t, err)
	assert.Zero(t, column.CompareValues(typ, value, received.Value(0)), "%s %s", typ, text)
}
