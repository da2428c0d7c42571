package format

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// FuzzInput checks that text is refused with a SQLSTATE or else survives being
// printed and read again, and that no binary input panics.
func FuzzInput(f *testing.F) {
	const firstOID, lastOID = 16, 4096
	for oid := uint32(firstOID); oid < lastOID; oid++ {
		if _, known := column.TypeOf(oid); known {
			for _, text := range []string{
				"1", "-1.5e3", "2020-02-29 12:30:00.5", "1 year -2 days 03:04", `{1,NULL,"t"}`,
			} {
				f.Add(oid, text)
			}
		}
	}
	f.Fuzz(func(t *testing.T, oid uint32, text string) {
		of, known := column.TypeOf(oid)
		if !known {
			return
		}
		if _, err := ParseBinary(of, column.VectorOf(column.Text.Type(), column.TextValue(text)),
			new(column.Vector)); err != nil {
			require.NotEqual(t, sqlerr.InternalError, sqlerr.From(err).Code, err)
		}
		value, err := ParseValue(of, text)
		if err != nil {
			require.NotEqual(t, sqlerr.InternalError, sqlerr.From(err).Code, err)
			return
		}
		printed := ValueText(of, value)
		again, err := ParseValue(of, printed)
		require.NoError(t, err, printed)
		require.Equal(t, printed, ValueText(of, again))
	})
}
