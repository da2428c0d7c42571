package column_test

import (
	"cmp"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
)

func parsed(t *testing.T, typ column.Type, text string) column.Value {
	t.Helper()
	v, err := format.ParseValue(typ, text)
	require.NoError(t, err)
	return v
}

func hashesOf(columns ...*column.Vector) []uint64 {
	hashes := make([]uint64, columns[0].Len())
	new(column.Hasher).Hash(columns, hashes)
	return hashes
}

func TestKeysAndHashes(t *testing.T) {
	// Each type has classes of equal values, in ascending order.
	for typ, classes := range map[column.Type][][]string{
		column.Int8.Type():   {{"-5"}, {"0"}, {"7"}},
		column.Float8.Type(): {{"-inf"}, {"-1"}, {"-0", "0"}, {"5e-324"}, {"inf"}, {"nan", "-nan"}},
		column.Numeric.Type(): {
			{"-inf"}, {"-1e30"}, {"-1.5", "-1.50"}, {"0", "0.00"}, {"0.09"},
			{"10", "10.000000000000000000000"}, {"nan"},
		},
		column.Text.Type(): {{""}, {"a"}, {"a "}},
		column.Char.Type(): {{"", "         "}, {"a", "a ", "a                  "}, {"a b"}},
		column.Interval.Type(): {
			{"-infinity"}, {"-1 day", "-24 hours"}, {"1 day -1 second"}, {"1 mon", "30 days", "720 hours"},
			{"infinity"},
		},

		column.ArrayOf(column.Numeric.Type()): {
			{"{}"}, {"{-1,5}"}, {"{1}", "{1.0}"}, {"{1,0}"}, {"{1,NULL}"}, {"{1.01}"}, {"{NULL}"},
		},
		column.ArrayOf(column.Float8.Type()): {{"{-1}"}, {"{0}", "{-0}"}, {"{0,1}"}},
	} {
		var values []column.Value
		var ranks []int
		for rank, class := range classes {
			for _, text := range class {
				values, ranks = append(values, parsed(t, typ, text)), append(ranks, rank)
			}
		}
		flat := column.VectorOf(typ, values...)
		hashes := hashesOf(flat)
		for _, rows := range []int{len(values) - 1, 3 * len(values)} {
			coded := &column.Vector{Type: typ, Dict: flat}
			for i := range rows {
				coded.Words = append(coded.Words, int64(i%len(values)))
			}
			keys, codedKeys := column.Key(flat, new(column.Vector)), column.Key(coded, new(column.Vector))
			for row, hash := range hashesOf(coded) {
				i := row % len(values)
				for j := range values {
					want := cmp.Compare(ranks[i], ranks[j])
					assert.Equal(t, want, column.CompareKeys(codedKeys, row, keys, j), "%s: %d and %d", typ, i, j)
					assert.Equal(t, want, column.CompareValues(typ, values[i], values[j]), "%s: %d and %d", typ, i, j)
					assert.Equal(t, want == 0, hash == hashes[j], "%s: %d and %d", typ, i, j)
				}
			}
		}
	}
}

func TestNullsHaveKeysAndOneHash(t *testing.T) {
	want := hashesOf(column.VectorOf(column.Bool.Type(), column.Null))
	for _, kind := range column.Kinds() {
		for _, typ := range []column.Type{kind.Type(), column.ArrayOf(kind.Type())} {
			v := column.VectorOf(typ, column.Null)
			assert.True(t, column.Key(v, new(column.Vector)).IsNull(0), typ)
			assert.Equal(t, want, hashesOf(v), typ)
		}
	}
}

func TestStoredHashesNeverChange(t *testing.T) {
	word := column.VectorOf(column.Int4.Type(), column.WordValue(42))
	text := column.VectorOf(column.Text.Type(), column.TextValue("tutti"))
	assert.Equal(t, []uint64{0x47d95004a072b9c3, 0x8d279812eff8a92d, 0x63249cd8a3545ad},
		[]uint64{hashesOf(word)[0], hashesOf(text)[0], hashesOf(word, text)[0]})
}

func TestBucketsAreEvenAndNest(t *testing.T) {
	var counts [16]int
	for i := range int64(16000) {
		hash := column.HashWord(i << 20)
		counts[column.Bucket(hash, 16)]++
		require.Equal(t, column.Bucket(hash, 4), column.Bucket(hash, 16)/4)
	}
	for _, count := range counts {
		assert.InDelta(t, 1000, count, 150)
	}
}

func TestSameKeys(t *testing.T) {
	numeric := func(precision int32, scale int16) column.Type {
		return column.Type{Kind: column.Numeric, Length: precision, Scale: scale}
	}
	assert.True(t, column.SameKeys(column.Int2.Type(), column.Int8.Type()))
	assert.True(t, column.SameKeys(numeric(15, 2), numeric(7, 2)))
	assert.True(t, column.SameKeys(numeric(30, 2), numeric(0, 0)))
	assert.False(t, column.SameKeys(numeric(15, 2), numeric(15, 3)))
	assert.False(t, column.SameKeys(numeric(15, 2), numeric(30, 2)))
	assert.False(t, column.SameKeys(column.Date.Type(), column.Timestamp.Type()))
}

func TestOrdinalBounds(t *testing.T) {
	money, numeric := column.Type{Kind: column.Numeric, Length: 15, Scale: 2}, column.Numeric.Type()
	date, timestamp := column.Date.Type(), column.Timestamp.Type()
	for _, c := range []struct {
		of, constant column.Type
		text         string
		floor        int64
		exact, ok    bool
	}{
		{money, numeric, "1.5", 150, true, true},
		{money, numeric, "-0.001", -1, false, true},
		{money, column.Int4.Type(), "24", 2400, true, true},
		{column.Int4.Type(), numeric, "2.5", 2, false, true},
		{date, timestamp, "1999-12-31 12:00", -1, false, true},
		{date, timestamp, "-infinity", math.MinInt32, true, true},
		{timestamp, date, "2000-01-02", 86400e6, true, true},
		{timestamp, date, "infinity", math.MaxInt64, true, true},
		{of: timestamp, constant: date, text: "5000000-01-01"},
		{of: money, constant: numeric, text: "nan"},
		{of: money, constant: numeric, text: "1e18"},
		{of: money, constant: column.Float8.Type(), text: "1"},
	} {
		floor, exact, ok := column.OrdinalBounds(c.of, c.constant, parsed(t, c.constant, c.text))
		if assert.Equal(t, c.ok, ok, c.text) && ok {
			assert.Equal(t, c.floor, floor, c.text)
			assert.Equal(t, c.exact, exact, c.text)
		}
	}
}
