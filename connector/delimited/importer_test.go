package delimited

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

var pair = []catalog.Column{{Name: "a", Type: column.Int4.Type(), NotNull: true}, {Name: "b", Type: column.Text.Type()}}

func with(f Format, change func(*Format)) Format {
	change(&f)
	return f
}

var (
	csv, text   = CSVFormat(), TextFormat()
	headed      = with(csv, func(f *Format) { f.Header = WithHeader })
	matched     = with(csv, func(f *Format) { f.Header = MatchHeader })
	backslashed = with(csv, func(f *Format) { f.Escape = '\\' })
)

func importer(input string, f Format, columns []catalog.Column, blockSize int) *Importer {
	im := NewImporter(strings.NewReader(input), f, "t", columns)
	im.input.blockBytes = blockSize
	return im
}

func discard(*column.Batch) error { return nil }

// readAll returns all values, row after row.
func readAll(im *Importer, batchRows int) (values []column.Value, err error) {
	for r := im.NewReader(); err == nil; {
		if _, ok, err := r.Claim(); !ok {
			return values, err
		}
		err = r.Read(batchRows, func(b *column.Batch) error {
			for i := range b.Rows {
				for _, v := range b.Columns {
					values = append(values, v.Value(i))
				}
			}
			return nil
		})
	}
	return nil, err
}

// everyCut calls check with the outcome for each size of block, which must not matter.
func everyCut(input string, f Format, check func(values []column.Value, err error)) {
	for size := 1; size <= len(input)+1; size++ {
		check(readAll(importer(input, f, pair, size), 1+size%3))
	}
}

func TestImport(t *testing.T) {
	for _, c := range []struct {
		format      Format
		input, want string
	}{
		{csv, "", ""},
		{csv, "1,\n2,\"\"\n\"3\", x \n4,\\N", `1 NULL 2 <> 3 < x > 4 <\N>`},
		{csv, "1,\"a\"\"b\"\n2,a\"b,c\"d\n3,\"\"\"\"\n", `1 <a"b> 2 <ab,cd> 3 <">`},
		{csv, "1,\"a\r\nb\"\r\n2,\"\n\"\r\n", "1 <a\r\nb> 2 <\n>"},
		{csv, "1,a\r2,b\r", "1 <a> 2 <b>"},
		{csv, "1,a\r\n\\.\n", "1 <a>"},
		{csv, "1,\"\n\\.\n\"\n\\.\r\n", "1 <\n\\.\n>"},
		{headed, "\ufeff\"x\n\",y,z\n1,\ufeff\n", "1 <\ufeff>"},
		{headed, "", ""},
		{matched, "\ufeffa,\"b\"\n1,x\n", "1 <x>"},
		{backslashed, `1,"a\"b\\c\d""e"f\` + "\n2,\"\\\"\n\\\\\"\n", `1 <a"b\c\def\> 2 <"` + "\n\\>"},
		{with(csv, func(f *Format) { f.Null = "none" }), "1,none\n2,\"none\"\n3,\n", "1 NULL 2 <none> 3 <>"},
		{with(csv, func(f *Format) { f.ForceNotNull = []bool{false, true} }), "1,\n", "1 <>"},
		{with(csv, func(f *Format) { f.ForceNull = []bool{false, true} }), "1,\"\"\n2,\n", "1 NULL 2 NULL"},
		{text, "1\t\\N\n2\t\\\\N\n3\t\n4\t\"\n", `1 NULL 2 <\N> 3 <> 4 <">`},
		{text, "1\ta\\\nb\\x41\\101\\xg\\q\\\t\\n\\8\n2\t\\\\\n3\tz\\", "1 <a\nbAAxgq\t\n8> 2 <\\> 3 <z>"},
		{text, "1\t\\\\.\n\\.\nignored\n", `1 <\.>`},
		{text, "\\.\r\n1\tx\r\n", ""},
	} {
		everyCut(c.input, c.format, func(values []column.Value, err error) {
			require.NoError(t, err, "%q", c.input)
			shown := make([]string, len(values))
			for i, v := range values {
				shown[i] = format.ValueText(pair[i%2].Type, v)
				if v.Spans {
					shown[i] = "<" + shown[i] + ">"
				}
			}
			require.Equal(t, c.want, strings.Join(shown, " "), "%q", c.input)
		})
	}
}

func TestImportErrors(t *testing.T) {
	for _, c := range []struct {
		format                Format
		input, message, where string
	}{
		{csv, "1,\"a\nb\"\n2,c\nx,y\n,\n", `22P02 invalid input syntax for type integer: "x"`, `4, column a: "x"`},
		{csv, "1,a\n2\nx,y\n", `22P04 missing data for column "b"`, `2: "2"`},
		{csv, "1,a\nx\n", `22P02 invalid input syntax for type integer: "x"`, `2, column a: "x"`},
		{csv, "x,a,b,c\r\n", "22P04 extra data after last expected column", `1: "x,a,b,c"`},
		{
			csv, "1,a\n,b\nx,c\n", `23502 null value in column "a" of relation "t" violates not-null constraint`,
			"2, column a: null input",
		},
		{csv, "1,\xe9s\nx,b\n", `22021 invalid byte sequence for encoding "UTF8": 0xe9 0x73`, "1, column b"},
		{csv, "1,a\n2,\"b\nc", "22P04 unterminated CSV quoted field", "3: \"2,\"b\nc\""},
		{csv, "1,a\n2,b\r\n", "22P04 unquoted carriage return found in data", `2: "2,b"`},
		{csv, "1,a\r\n2,b\n", "22P04 unquoted newline found in data", `2: "2,b"`},
		{csv, "1,a\n\\.\n2,b\n", `22P02 invalid input syntax for type integer: "\."`, `2, column a: "\."`},
		{
			csv, "1,a,," + strings.Repeat("é", 60), "22P04 extra data after last expected column",
			`1: "1,a,,` + strings.Repeat("é", 47) + `..."`,
		},
		{text, "1\ta\n2\tb\r\n", "22P04 literal carriage return found in data", "2: \"2\tb\""},
		{text, "1\ta\\.\n", "22P04 end-of-copy marker is not alone on its line", "1: \"1\ta\\.\""},
		{text, "1\ta\n\\.\r2\tb\n", "22P04 end-of-copy marker does not match previous newline style", `2: "\."`},
		{text, "1\t\\377\n", `22021 invalid byte sequence for encoding "UTF8": 0xff`, `1, column b: "?"`},
		{matched, "a,c\n", `22P04 column name mismatch in header line field 2: got "c", expected "b"`, `1: "a,c"`},
		{
			matched, "a,\n", `22P04 column name mismatch in header line field 2: got null value (""), expected "b"`,
			`1: "a,"`,
		},
		{matched, "", "22P04 wrong number of fields in header line: got 1, expected 2", `1: ""`},
	} {
		everyCut(c.input, c.format, func(_ []column.Value, err error) {
			require.Error(t, err, "%q", c.input)
			e := sqlerr.From(err)
			require.Equal(t, c.message, string(e.Code)+" "+e.Message, "%q", c.input)
			require.Equal(t, "COPY t, line "+c.where, e.Where, "%q", c.input)
		})
	}
}

func TestHints(t *testing.T) {
	for _, c := range []struct {
		format      Format
		input, want string
	}{
		{csv, "1;x\n", "DELIMITER ';'"},
		{matched, "a\tb\n", `DELIMITER E'\t'`},
		{text, "1,x\n", "FORMAT csv"},
		{csv, "1,x,\n", "ends with a delimiter"},
		{csv, "A,B\n", "HEADER"},
		{csv, "key,value\n1,x\n", "HEADER"},
		{csv, "Sales of 2020\n\n1,x\n", "title"},
		{headed, "Sales\na,b\n1,x\n", "title"},
		{csv, "\ufeff1,x\n", "byte order mark"},
		{csv, "1x,y\n2,y\n", ""},
		{csv, "1,y\nx,y\n", ""},
	} {
		_, err := readAll(importer(c.input, c.format, pair, blockBytes), 8)
		require.Error(t, err)
		hint := sqlerr.From(err).Hint
		require.Contains(t, hint, c.want, "%q", c.input)
		require.Equal(t, c.want == "", hint == "", "%q", c.input)
	}
}

func TestEarliestBadBlockWins(t *testing.T) {
	im := importer("1,a\nx,b\ny,c\n4,d\n", csv, pair, 5)
	readers := []connector.Reader{im.NewReader(), im.NewReader(), im.NewReader()}
	for i, r := range readers {
		piece, ok, err := r.Claim()
		require.NoError(t, err)
		require.True(t, ok && piece == i)
	}
	require.ErrorContains(t, readers[2].Read(8, discard), `"x"`)
	require.ErrorContains(t, readers[1].Read(8, discard), `"x"`)
}

func TestLongRecordIsRefused(t *testing.T) {
	im := importer("1,a\n2,\""+strings.Repeat("b\n", 100), csv, pair, 8)
	im.input.maxRecord = 100
	_, err := readAll(im, 8)
	require.Equal(t, sqlerr.ProgramLimitExceeded, sqlerr.From(err).Code)
	require.Equal(t, "COPY t, line 2", sqlerr.From(err).Where)
}

func TestReadErrorIsPassedOn(t *testing.T) {
	broken := errors.New("broken")
	_, err := readAll(NewImporter(io.MultiReader(strings.NewReader("1,a\n"), iotest.ErrReader(broken)), csv, "t", pair),
		8)
	require.ErrorIs(t, err, broken)
}

func TestArbitraryInputGivesOneOutcome(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	parts := []string{"1", "1,", "1\t", "a", ",", "\"", "\\", "\n", "\n", "\r", "\r\n", `\.`, "b"}
	for range 4000 {
		input := ""
		for range r.IntN(10) {
			input += parts[r.IntN(len(parts))]
		}
		f := []Format{csv, text, headed, matched, backslashed}[r.IntN(5)]
		want, wantErr := readAll(importer(input, f, pair, 100), 8)
		got, err := readAll(importer(input, f, pair, 1+r.IntN(6)), 1)
		require.Equal(t, fmt.Sprint(want, wantErr), fmt.Sprint(got, err), "%q in %+v", input, f)
	}
}

func BenchmarkImport(b *testing.B) {
	money := column.Type{Kind: column.Numeric, Length: 15, Scale: 2}
	columns := []catalog.Column{
		{Type: column.Int8.Type()}, {Type: money}, {Type: column.Date.Type()}, {Type: column.Text.Type()},
	}
	input := strings.Repeat("155190,24386.67,1996-03-13,plain words\n7,0.04,2001-12-31,\"a, b and c\"\n", 200_000)
	b.SetBytes(int64(len(input)))
	for b.Loop() {
		r := importer(input, csv, columns, blockBytes).NewReader()
		for _, ok, _ := r.Claim(); ok; _, ok, _ = r.Claim() {
			require.NoError(b, r.Read(column.BatchRows, discard))
		}
	}
}
