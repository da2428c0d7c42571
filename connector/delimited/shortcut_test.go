package delimited

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/column"
)

func TestShortcutsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scale := rapid.Int16Range(0, 9).Draw(t, "scale")
		types := []column.Type{
			column.Int8.Type(), {Kind: column.Numeric, Length: 18, Scale: scale}, column.Date.Type(),
			column.Text.Type(),
		}
		rows := column.NewBatch(types)
		rows.Rows = 40
		for _, v := range rows.Columns {
			v.Reset(v.Type, rows.Rows)
			for i := range v.Words {
				if v.Spans {
					v.SetText(i, rapid.StringMatching(`[a-z]{0,70}[,"\n]?[a-z]{0,3}`).Draw(t, "text"))
				} else {
					v.Words[i] = rapid.Int64Range(-100, 2*digitsBelow).Draw(t, "word")
				}
			}
		}
		f := CSVFormat()
		f.Delimiter, f.Null = rapid.SampledFrom([]byte(",-.")).Draw(t, "delimiter"),
			rapid.SampledFrom([]string{"", "0"}).Draw(t, "null")
		e := NewEncoder(f, nil, types)
		got := e.appendBatch(nil, rows)
		for i := range e.columns {
			e.columns[i].shortcut = noShortcut
		}
		var want []byte
		for row := range rows.Rows {
			want = e.AppendRow(want, row)
		}
		require.Equal(t, string(want), string(got))
	})
}
