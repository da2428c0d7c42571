package charset

import (
	"encoding/hex"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/transform"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
)

func TestEveryByteIsReadAsInPostgreSQL(t *testing.T) {
	conn, err := pgconn.ConnectConfig(t.Context(), pgtest.Start(t).Config(t))
	require.NoError(t, err)
	defer func() { assert.NoError(t, conn.Close(t.Context())) }()
	for _, c := range known {
		if c.table == nil {
			continue
		}
		for b := 0x7f; b <= 0xff; b++ {
			data := []byte{'a', byte(b), byte(b), 'z'}
			args := [][]byte{[]byte(`\x` + hex.EncodeToString(data)), []byte(c.Name)}
			want := conn.ExecParams(t.Context(), "SELECT convert_from($1, $2)", args, nil, nil, nil).Read()
			got, err := c.Decode(nil, data)
			if refusal := new(pgconn.PgError); want.Err != nil {
				require.ErrorAs(t, want.Err, &refusal)
				assert.ErrorContains(t, err, refusal.Message)
			} else if assert.Equal(t, string(want.Rows[0][0]), string(got), "%s %x", c.Name, b) {
				back, err := c.Encode(nil, got)
				assert.NoError(t, err)
				assert.Equal(t, data, back)
			}
		}
	}
}

func TestLongerCharacters(t *testing.T) {
	for _, c := range []struct{ name, data, want string }{
		{"shift_jis", "\x93\xfa\x96\x7b", "日本"},
		{"sjis", "a\x93", `22021 invalid byte sequence for encoding "SJIS": 0x93`},
		{
			"sjis", "\x93\xfa\x85\x40",
			`22P05 character with byte sequence 0x85 0x40 in encoding "SJIS" has no equivalent`,
		},
		{"utf-16le", "\xfd\xffa\x00\xfd\xff", "\ufffda\ufffd"},
		{"utf-16le", "\xfd\xff\x00\xd8a\x00", `22021 invalid byte sequence for encoding "UTF-16LE": 0x00 0xd8`},
		{"gb18030", "\x84\x31\xa4\x37", "\ufffd"},
		{"us-ascii", "a\xe9", "0xe9"},
		{"latin2", strings.Repeat("\x80\xe8", 5000), strings.Repeat("\u0080č", 5000)},
	} {
		set, ok := Find(c.name)
		require.True(t, ok, c.name)
		if got, err := set.Decode(nil, []byte(c.data)); err != nil {
			assert.Contains(t, string(sqlerr.From(err).Code)+" "+sqlerr.From(err).Message, c.want)
		} else {
			assert.Equal(t, c.want, string(got))
		}
	}
}

func TestLongerCharactersConvertAsInPostgreSQLOrNotAtAll(t *testing.T) {
	conn, err := pgconn.ConnectConfig(t.Context(), pgtest.Start(t).Config(t))
	require.NoError(t, err)
	defer func() { assert.NoError(t, conn.Close(t.Context())) }()
	const attempt = `CREATE FUNCTION attempt(data bytea, source name, target name) RETURNS bytea LANGUAGE plpgsql AS
		'BEGIN RETURN convert(data, source, target); EXCEPTION WHEN data_exception THEN RETURN NULL; END'`
	require.NoError(t, conn.Exec(t.Context(), attempt).Close())
	compare := func(c *Charset, query string, convert func(dst, text []byte) ([]byte, error)) {
		want := conn.ExecParams(t.Context(), query, [][]byte{[]byte(c.Name)}, nil, nil, []int16{1}).Read()
		require.NoError(t, want.Err)
		var converted, possible float64
		for _, row := range want.Rows {
			if got, err := convert(nil, row[0]); err == nil {
				require.Equal(t, row[1], got, "%s %x", c.Name, row[0])
				converted++
			}
			if row[1] != nil {
				possible++
			}
		}
		assert.Greater(t, converted, 0.9*possible, c.Name)
	}
	for _, name := range []string{"SJIS", "EUC_JP", "GBK", "GB18030", "BIG5", "UHC", "EUC_KR"} {
		c, _ := Find(name)
		compare(c, `SELECT b, attempt(b, $1, 'UTF8') FROM (
			SELECT substr(int4send(n), 3) FROM generate_series(0x8040, 0xffff) n WHERE n % 256 > 0 UNION ALL
			SELECT substr(int4send(n), 2) FROM generate_series(0x8fa1a1, 0x8ffefe) n WHERE n % 256 > 0
				AND $1::name = 'EUC_JP') t (b)`, c.Decode)
		compare(c, `SELECT b, attempt(b, 'UTF8', $1) FROM generate_series(0x80, 0xffff) n, convert_to(chr(n), 'UTF8') b
			WHERE n NOT BETWEEN 0xd800 AND 0xdfff`, c.Encode)
	}
}

func TestCorrectionsApplyAcrossReads(t *testing.T) {
	big5, _ := Find("big5")
	in := iotest.OneByteReader(strings.NewReader(strings.Repeat("a\xa4\xa4\xa1\x45\xa2\x44", 2000)))
	got, err := io.ReadAll(transform.NewReader(in, big5.NewDecoder()))
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("a中•¥", 2000), string(got))
}
