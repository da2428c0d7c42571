package parquet

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/local"
)

// A file with any one byte changed is read, or is refused with a SQLSTATE of its own.
func TestDamagedFiles(t *testing.T) {
	numbers := column.VectorOf(column.Int4.Type(), column.WordValue(7), column.Null, column.WordValue(9))
	rows := &column.Batch{Rows: 3, Columns: []*column.Vector{
		numbers,
		column.VectorOf(column.Text.Type(), column.TextValue("a"), column.TextValue("a"), column.Null),
		column.VectorOf(column.ArrayOf(numbers.Type), column.ArrayValue(numbers), column.Null,
			column.ArrayValue(numbers)),
	}}
	types := []column.Type{rows.Columns[0].Type, rows.Columns[1].Type, rows.Columns[2].Type}
	var file bytes.Buffer
	w, err := NewWriter(&file, []string{"n", "s", "a"}, types, format.Uncompressed)
	require.NoError(t, err)
	require.NoError(t, connector.Export(t.Context(), w, types, 1, func(push func(*column.Batch) error) error {
		return push(rows)
	}))

	path := filepath.Join(t.TempDir(), "f")
	folder, err := local.Open(filepath.Dir(path))
	require.NoError(t, err)
	defer folder.Close()
	read := func(data []byte) error {
		require.NoError(t, os.WriteFile(path, data, 0o644))
		set, err := Describe(t.Context(), folder, []string{path}, &connector.Request{})
		if err != nil {
			return err
		}
		source, err := Open(t.Context(), folder, set, []int{0, 1, 2}[:min(3, len(set.Fields))])
		if err != nil {
			return err
		}
		defer source.Close()
		r := source.NewReader()
		if _, ok, err := r.Claim(); !ok {
			return err
		}
		return r.Read(2, func(b *column.Batch) error {
			for _, v := range b.Columns {
				column.NewVector(v.Type).Append(v)
			}
			return nil
		})
	}
	require.NoError(t, read(file.Bytes()))
	for at := range file.Len() {
		for _, change := range []byte{1, 0x7e, 0x80} {
			data := bytes.Clone(file.Bytes())
			data[at] ^= change
			if err := read(data); err != nil {
				require.NotEqual(t, sqlerr.InternalError, sqlerr.From(err).Code, "byte %d: %v", at, err)
			}
		}
	}
}
