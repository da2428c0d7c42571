package decimal

import (
	"bytes"
	"encoding/hex"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func parse(t require.TestingT, text string) Decimal {
	d, err := Parse(text)
	require.NoError(t, err)
	return d
}

func show(d Decimal, err error) string {
	if err != nil {
		return err.Error()
	}
	return d.String()
}

// draw returns values on both sides of 64 and 128 bits.
func draw(t *rapid.T, label string) Decimal {
	return parse(t,
		rapid.StringMatching(`-?[0-9]{1,3}([0-9]{15,22}){0,2}\.([0-9]{0,4}|0{0,20}[0-9]{0,22})`).Draw(t, label))
}

func rational(d Decimal) *big.Rat {
	r, _ := new(big.Rat).SetString(d.String())
	return r
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		" +1.50 ": "1.50", "-0.00": "0.00", ".5": "0.5", "5.": "5", "1.50e1": "15.0", "1E+3": "1000", "12e-4": "0.0012",
		"1_000.0_1": "1000.01", "0x_1F": "31", "-0o17": "-15", "0b101": "5", "0e200000": "0", "nan": "NaN",
		"-Inf":     "-Infinity",
		"1e131072": ErrOverflow.Message, "1e-16384": ErrOverflow.Message, "1e99999999999": ErrOverflow.Message,
	} {
		assert.Equal(t, want, show(Parse(text)), text)
	}
	for _, text := range []string{
		"", ".", "-", "1e", "e5", "1__0", "_1", "1_", "1._1", "0x", "+nan", "1 1", "--1", "1.2.3",
	} {
		assert.Contains(t, show(Parse(text)), "invalid input syntax for type numeric", text)
	}
}

func TestParseScaled(t *testing.T) {
	word, ok := ParseScaled("-12.5", 2)
	assert.True(t, ok)
	assert.EqualValues(t, -1250, word)
	for _, text := range []string{"1.234", "10000000000000000", "1e2", "", "-."} {
		_, ok := ParseScaled(text, 2)
		assert.False(t, ok, text)
	}
}

func TestFit(t *testing.T) {
	assert.Equal(t, "-10.00", show(parse(t, "-9.995").Fit(4, 2)))
	assert.Equal(t, "1300", show(parse(t, "1250").Fit(2, -2)))
	assert.Equal(t, "0.00123", show(parse(t, "0.001234").Fit(3, 5)))
	assert.Equal(t, "numeric field overflow", show(parse(t, "9.995").Fit(3, 2)))
	assert.Equal(t, "numeric field overflow", show(Infinity(false).Fit(3, 2)))
}

func TestCheckFindsOverflow(t *testing.T) {
	largest := parse(t, strings.Repeat("9", MaxIntegerDigits))
	require.NoError(t, largest.Check())
	require.ErrorIs(t, largest.Add(one).Check(), ErrOverflow)
}

func TestArithmeticIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := draw(t, "a"), draw(t, "b")
		x, y, scale := rational(a), rational(b), max(a.Scale(), b.Scale())
		same := func(want *big.Rat, scale int, got Decimal) {
			require.Equal(t, parse(t, want.FloatString(scale)).String(), got.String())
		}
		same(new(big.Rat).Add(x, y), scale, a.Add(b))
		same(new(big.Rat).Sub(x, y), scale, a.Sub(b))
		same(new(big.Rat).Mul(x, y), a.Scale()+b.Scale(), a.Mul(b))
		same(x, 3, a.Round(3, HalfAway))
		require.Equal(t, x.Cmp(y), a.Cmp(b))
		if q, err := a.Div(b); b.Sign() != 0 {
			require.NoError(t, err)
			same(new(big.Rat).Quo(x, y), q.Scale(), q)
		}
	})
}

func TestWideDivision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.Uint64()
		a, b := uint128{word.Draw(t, "a1"), word.Draw(t, "a0")}, uint128{word.Draw(t, "b1"), word.Draw(t, "b0") | 1}
		q, r := a.div(b)
		product, fits := q.mul(b)
		require.True(t, fits)
		require.Equal(t, a.sub(r), product)
		require.Negative(t, r.cmp(b))
	})
}

func TestFormsRoundTrip(t *testing.T) {
	check := func(t require.TestingT, d Decimal) {
		require.Equal(t, d.String(), Decode(d.Append(nil)).String())
		require.Equal(t, d.String(), show(ParseBinary(d.AppendBinary(nil))))
		if word, ok := d.Scaled(); ok {
			require.Equal(t, d.Append(nil), AppendScaled(nil, word, int16(d.Scale())))
			require.Equal(t, d.String(), string(AppendScaledText(nil, word, int16(d.Scale()))))
		}
	}
	for _, text := range []string{"NaN", "inf", "-inf", "0.000", "-9223372036854775808", "1e400"} {
		check(t, parse(t, text))
	}
	rapid.Check(t, func(t *rapid.T) { check(t, draw(t, "d")) })
	assert.Equal(t, "0", Decode(nil).String())
	assert.Equal(t, "0003000140000003000109291a7c", hex.EncodeToString(parse(t, "-12345.678").AppendBinary(nil)))
}

func TestParseBinaryRefusesBadFields(t *testing.T) {
	for _, form := range []string{
		"00", "0001000000000000", "00010000000000002710", "0000000012340000", "0000000000004000",
	} {
		data, err := hex.DecodeString(form)
		require.NoError(t, err)
		_, err = ParseBinary(data)
		assert.Error(t, err, form)
	}
}

func TestKeysOrderAsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := draw(t, "a")
		for _, b := range []Decimal{
			draw(t, "b"), a.Round(60, HalfAway), a.Add(FromScaled(1, 70)), a.Neg(), nan, Infinity(true),
			Infinity(false),
		} {
			require.Equal(t, a.Cmp(b), bytes.Compare(a.AppendKey(nil), b.AppendKey(nil)), "%s and %s", a, b)
		}
	})
}

func TestSmallValuesDoNotAllocate(t *testing.T) {
	a, b, buffer := parse(t, "123456789012345678901.25"), parse(t, "-7.125"), make([]byte, 0, 256)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		q, _ := a.Mul(b).Add(a).Div(b)
		q.Round(2, HalfAway).AppendKey(q.AppendText(q.Append(buffer)))
	}))
}
