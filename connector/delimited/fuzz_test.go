package delimited

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// FuzzImport checks that a file is refused with a SQLSTATE, or else gives rows that
// survive being written and read again.
func FuzzImport(f *testing.F) {
	f.Add(true, "a,\"b\"\"\n c\"\r\n,\"\"\r\n\\.\r\n")
	f.Add(false, "a\\tb\t\\N\n\\x41\t\\101\\\n\n\\.\n")
	types := []column.Type{column.Text.Type(), column.Text.Type()}
	columns := []catalog.Column{{Name: "a", Type: types[0]}, {Name: "b", Type: types[1]}}
	rewrite := func(format Format, file string) (string, error) {
		var out []byte
		encoder := NewEncoder(format, []string{"a", "b"}, types)
		reader := NewImporter(strings.NewReader(file), format, "t", columns).NewReader()
		for {
			_, ok, err := reader.Claim()
			if ok && err == nil {
				err = reader.Read(3, func(b *column.Batch) error {
					out = encoder.appendBatch(out, b)
					return nil
				})
			}
			if !ok || err != nil {
				return string(out), err
			}
		}
	}
	f.Fuzz(func(t *testing.T, csv bool, file string) {
		format := TextFormat()
		if csv {
			format = CSVFormat()
		}
		clean, err := rewrite(format, file)
		if err != nil {
			require.NotEqual(t, sqlerr.InternalError, sqlerr.From(err).Code, err)
			return
		}
		again, err := rewrite(format, clean)
		require.NoError(t, err)
		require.Equal(t, clean, again)
	})
}
