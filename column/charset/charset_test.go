package charset

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		{"sjis", "\x93\xfa\x85\x40", `22P05 character with byte sequence 0x85 0x40 in encoding "SJIS" has no equivalent`},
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
