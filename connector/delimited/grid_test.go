package delimited

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// drawRecords returns records that are mostly regular, and that cross words and windows.
func drawRecords(t *rapid.T, width int) []byte {
	fields := rapid.SampledFrom([]string{
		"", "", "a", "NA", " ", "abcdefghijklmnopqrstuvwxyz", `""`, `"a"`, `"NA"`, `""""`, "\"a,\n\"\"b\r\n\"",
		`"` + strings.Repeat("x,", 700) + `"`,
	})
	ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
	var text []byte
	for range rapid.IntRange(1, 40).Draw(t, "records") {
		text = append(text, strings.Join(rapid.SliceOfN(fields, width, width).Draw(t, "fields"), ",")+ending...)
	}
	for range rapid.IntRange(0, 2).Draw(t, "faults") {
		text[rapid.IntRange(0, len(text)-1).Draw(t, "at")] = rapid.SampledFrom([]byte("\",\n\r\\ x")).Draw(t, "byte")
	}
	return text
}

// A grid changes nothing. Batches of one record never take it.
func TestGridSplitsAsTheFieldByFieldPathDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 3).Draw(t, "width")
		data, limit := drawRecords(t, width), rapid.IntRange(2, 50).Draw(t, "limit")

		file := &connector.File{
			Delimiter: ',', Quote: rapid.SampledFrom([]byte("\"\"\x00")).Draw(t, "quote"), Break: '\n', Width: width,
		}
		file.Escape, file.Spaced = rapid.SampledFrom([]byte{file.Quote, '\\'}).Draw(t, "escape"),
			rapid.Bool().Draw(t, "spaced")
		loose := NewLenient(file, rapid.Bool().Draw(t, "keep"))
		require.Equal(t, splitLoosely(loose, data, 1), splitLoosely(loose, data, limit))
		guess := loose.GuessWhole(data)
		splitLoosely(loose, data[:guess], limit)
		require.Equal(t, loose.EndedInQuotes(), loose.Whole(data[:guess]) != guess)

		f := rapid.SampledFrom([]Format{CSVFormat(), CSVFormat(), {Delimiter: ',', Null: `\N`}}).Draw(t, "format")
		f.Null = rapid.SampledFrom([]string{"", "NA"}).Draw(t, "null")
		f.ForceNull, f.ForceNotNull = []bool{rapid.Bool().Draw(t, "force")}, []bool{rapid.Bool().Draw(t, "force not")}
		require.Equal(t, splitStrictly(f, width, data, 1), splitStrictly(f, width, data, limit))
	})
}

func splitLoosely(l *Lenient, data []byte, limit int) (records []string) {
	for l.Reset(data); ; {
		faults := map[int]string{}
		rows := l.Split(limit, func(row int, err *sqlerr.Error) { faults[row] = err.Message })
		if rows == 0 {
			return records
		}
		for row := range rows {
			start, end := l.Record(row)
			record := fmt.Sprint(start, end, faults[row])
			for c := range l.width {
				record += fmt.Sprint(l.Text(c).Value(row))
			}
			records = append(records, record)
		}
	}
}

func splitStrictly(f Format, width int, data []byte, limit int) (records []string) {
	columns := make([]catalog.Column, width)
	for i := range columns {
		columns[i].Type = column.Text.Type()
	}
	im := NewImporter(strings.NewReader(string(data)), f, "t", columns)
	im.From("f", &connector.RejectCounter{Rejects: connector.Rejects{Continue: true, Keep: true}})
	r := im.NewReader()
	_, _, err := r.Claim()
	if err == nil {
		err = r.Read(limit, func(b *column.Batch) error {
			for row := range b.Rows {
				var record string
				for _, v := range b.Columns {
					record += fmt.Sprint(v.Value(row))
				}
				records = append(records, record)
			}
			return nil
		})
	}
	if err != nil {
		return []string{err.Error(), sqlerr.From(err).Where}
	}
	return records
}
