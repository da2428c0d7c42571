package format

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

var money = column.Type{Kind: column.Numeric, Length: 15, Scale: 2}

// fields lays texts out as a column of a delimited file is, with other bytes between them.
func fields(gap string, texts ...string) *column.Vector {
	v := new(column.Vector)
	v.Reset(column.Text.Type(), len(texts))
	for i, text := range texts {
		v.SetText(i, text)
		v.Data = append(v.Data, gap...)
	}
	return v
}

func TestBinaryForms(t *testing.T) {
	for _, c := range []struct {
		typ          column.Type
		text, binary string
	}{
		{column.Bool.Type(), `t`, "01"},
		{column.Int2.Type(), `-2`, "fffe"},
		{column.Int4.Type(), `70000`, "00011170"},
		{column.Int8.Type(), `-1`, "ffffffffffffffff"},
		{column.Float4.Type(), `0.1`, "3dcccccd"},
		{column.Float8.Type(), `-1e+100`, "d4b249ad2594c37d"},
		{column.Numeric.Type(), `-12345.670`, "0003000140000003000109291a2c"},
		{money, `0.05`, "0001ffff0000000201f4"},
		{column.Text.Type(), `é`, "c3a9"},
		{column.Date.Type(), `1999-12-31`, "ffffffff"},
		{column.Timestamp.Type(), `2001-02-03 04:05:06.7`, "00001f5def450ee0"},
		{column.Interval.Type(), `1 mon -2 days +00:00:03`, "00000000002dc6c0fffffffe00000001"},
		{
			column.ArrayOf(column.Int4.Type()), `{1,NULL}`,
			"00000001000000010000001700000002000000010000000400000001ffffffff",
		},
		{column.ArrayOf(column.Text.Type()), `{}`, "000000000000000000000019"},
		{column.ArrayOf(column.Text.Type()), `{"",a}`, "0000000100000000000000190000000200000001000000000000000161"},
	} {
		value, err := ParseValue(c.typ, c.text)
		require.NoError(t, err)
		binary := string(Binary(c.typ)(nil, column.VectorOf(c.typ, value), 0))
		assert.Equal(t, c.binary, hex.EncodeToString([]byte(binary)), c.text)

		var out column.Vector
		_, err = ParseBinary(c.typ, fields("", binary), &out)
		require.NoError(t, err)
		assert.Equal(t, c.text, ValueText(c.typ, out.Value(0)))

		_, err = ParseBinary(c.typ, fields("", binary+"\x00"), &out)
		assert.Error(t, err, "%s with a byte too many", c.text)
		for cut := 1; cut < len(binary); cut++ {
			_, err = ParseBinary(c.typ, fields("", binary[:cut]), &out)
			assert.Error(t, err, "%s cut to %d bytes", c.text, cut)
		}
	}
}

// Space around a number keeps it off every fast path.
func TestFastPathsAgreeWithGeneralOnes(t *testing.T) {
	const alphabet = "000112345678999..-+/:e\xb5"
	random := rand.New(rand.NewPCG(1, 2))
	types := []column.Type{
		column.Int2.Type(), column.Int4.Type(), column.Int8.Type(), column.Numeric.Type(), money,
		{Kind: column.Numeric, Length: 4}, {Kind: column.Numeric, Length: 18, Scale: 14},
		{Kind: column.Numeric, Length: 19, Scale: 3},
	}
	parse := func(typ column.Type, text string) string {
		var out column.Vector
		if _, err := ParseText(typ, nil, fields("12345678", text), &out); err != nil {
			return string(sqlerr.From(err).Code)
		}
		return ValueText(typ, out.Value(0))
	}
	for range 5000 {
		text := make([]byte, random.IntN(11))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		for _, typ := range types {
			require.Equal(t, parse(typ, " "+string(text)+" "), parse(typ, string(text)), "%q as %s", text, typ)
		}
	}
}

func TestNullsAreSkippedAndKept(t *testing.T) {
	for _, kind := range column.Kinds() {
		for _, typ := range []column.Type{kind.Type(), column.ArrayOf(kind.Type())} {
			in, out := fields(",", "\xff nonsense"), new(column.Vector)
			in.EnsureNulls()[0] = true
			_, err := ParseText(typ, nil, in, out)
			require.NoError(t, err, typ)
			assert.True(t, out.IsNull(0), typ)
		}
	}
}

func TestFirstBadRow(t *testing.T) {
	const encoding = `invalid byte sequence for encoding "UTF8": `
	short := column.Type{Kind: column.Varchar, Length: 2}
	for _, c := range []struct {
		typ          column.Type
		second, want string
	}{
		{short, "abc", "value too long for type character varying(2)"},
		{short, "a\x00", encoding + "0x00"},
		{column.Text.Type(), strings.Repeat("a", 40) + "\xe2\x28\xa1b", encoding + "0xe2 0x28 0xa1"},
		{column.Int4.Type(), "1\xc3", encoding + "0xc3"},
		{column.Int2.Type(), "32768", `value "32768" is out of range for type smallint`},
	} {
		for _, gap := range []string{"", strings.Repeat(",", 100)} {
			for _, third := range []string{"1", "\xff"} {
				row, err := ParseText(c.typ, nil, fields(gap, "1", c.second, third), new(column.Vector))
				assert.EqualError(t, err, c.want)
				assert.Equal(t, 1, row, c.want)
			}
		}
	}
}

func TestUndeclaredNumericsUseWordsAtOneScale(t *testing.T) {
	var out column.Vector
	_, err := ParseText(column.Numeric.Type(), nil, fields(",", "1.50", "-2.25"), &out)
	require.NoError(t, err)
	assert.Equal(t, column.Value{Word: -225, Scale: 2}, out.Value(1))

	_, err = ParseText(column.Numeric.Type(), nil, fields(",", "1.50", "2.5"), &out)
	require.NoError(t, err)
	assert.Equal(t, "1.50 2.5", ValueText(out.Type, out.Value(0))+" "+ValueText(out.Type, out.Value(1)))
}

func TestCharIsPaddedInCharacters(t *testing.T) {
	for _, length := range []int{3, 32, 100} {
		for _, texts := range [][]string{{"a", "", "abc", "ab"}, {"é", "", "ééé"}} {
			var out column.Vector
			_, err := ParseText(column.Type{Kind: column.Char, Length: int32(length)}, nil,
				fields("0123456789abcdef", texts...), &out)
			require.NoError(t, err)
			for i, text := range texts {
				assert.Equal(t, fmt.Sprintf("%-*s", length, text), out.Text(i))
			}
		}
	}
}

func TestKeywordsAreSorted(t *testing.T) { assert.True(t, slices.IsSorted(keywords)) }

var loadColumns = []struct {
	typ  column.Type
	text func(n int) string
}{
	{column.Int4.Type(), func(n int) string { return fmt.Sprint(n % 200000) }},
	{money, func(n int) string { return fmt.Sprintf("%d.%02d", n%90000, n%97) }},
	{column.Date.Type(), func(n int) string { return fmt.Sprintf("%d-%02d-%02d", 1992+n%7, 1+n%12, 1+n%28) }},
	{column.Type{Kind: column.Char, Length: 10}, func(n int) string { return "abcdefg"[n%5:] }},
	{column.Type{Kind: column.Varchar, Length: 44}, func(n int) string { return strings.Repeat("x", 10+n%33) }},
}

func randomFields(text func(n int) string) *column.Vector {
	random, texts := rand.New(rand.NewPCG(5, 6)), make([]string, column.BatchRows)
	for i := range texts {
		texts[i] = text(random.IntN(1 << 30))
	}
	return fields(strings.Repeat(",", 100), texts...)
}

func TestLoadingAllocatesNothing(t *testing.T) {
	for _, c := range loadColumns {
		in, out := randomFields(c.text), new(column.Vector)
		var err error
		assert.Zero(t, testing.AllocsPerRun(3, func() { _, err = ParseText(c.typ, nil, in, out) }), c.typ)
		assert.NoError(t, err)
	}
}

func BenchmarkParseText(b *testing.B) {
	for _, c := range loadColumns {
		b.Run(c.typ.String(), func(b *testing.B) {
			in, out := randomFields(c.text), new(column.Vector)
			for b.Loop() {
				_, err := ParseText(c.typ, nil, in, out)
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*in.Len()), "ns/row")
		})
	}
}
