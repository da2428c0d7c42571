package function

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func repeatedText(s string, rows int) *column.Vector {
	v := new(column.Vector)
	v.Fill(tText, column.TextValue(s), rows)
	return v
}

// A constant pattern searches the whole buffer, where it must not match across rows or in gaps.
func TestLikeAgreesWithRegexp(t *testing.T) {
	const rows = 40
	random := rand.New(rand.NewPCG(1, 2))
	word := func(alphabet string, limit int) string {
		choices, letters := []rune(alphabet), make([]rune, random.IntN(limit))
		for i := range letters {
			letters[i] = choices[random.IntN(len(choices))]
		}
		return string(letters)
	}
	like, folded := newLike(), newFoldedLike()
	for range 1000 {
		pattern := word("%", 3) + word("aabé_%", 6) + word("%", 3)
		oracle := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
		var subjects, out column.Vector
		subjects.Reset(tText, rows)
		for i := range rows {
			subjects.SetText(i, word("aabé", 7))
			subjects.Data = append(subjects.Data, word("ab", 3)...)
		}
		if random.IntN(4) == 0 {
			subjects.Words[3] = subjects.Words[rows-1]
		}
		want := make([]int64, rows)
		for i := range want {
			want[i] = simd.Bit(oracle.MatchString(subjects.Text(i)))
		}
		out.Reset(tBool, rows)
		require.NoError(t, like([]*column.Vector{&subjects, repeatedText(pattern, rows)}, &out))
		require.Equal(t, want, out.Words, pattern)
		require.NoError(t, folded([]*column.Vector{&subjects, repeatedText(strings.ToUpper(pattern), rows)}, &out))
		require.Equal(t, want, out.Words, "ILIKE %s", pattern)
	}
}

func TestOnlyAnOpenEscapeMakesLikeUnsafe(t *testing.T) {
	like, err := ResolveScalar("~~", takes(tText, tText))
	require.NoError(t, err)
	assert.True(t, like.SafeWith.Accepts(column.TextValue(`%a\%`)))
	assert.False(t, like.SafeWith.Accepts(column.TextValue(`%a\`)))
}

func TestLikeDoesNotBacktrack(t *testing.T) {
	assert.False(t, compileLike(strings.Repeat("%a_", 100)+"%b%").match(strings.Repeat("a", 5000)))
}

func TestHugeStringsAreRefusedBeforeAllocating(t *testing.T) {
	for rows, length := range map[int]int64{1: column.MaxValueBytes + 1, 2048: 1 << 20} {
		for _, kernel := range []Kernel{repeatText, padText(true)} {
			var lengths, out column.Vector
			lengths.Fill(tInt4, column.WordValue(length), rows)
			out.Reset(tText, rows)
			err := kernel([]*column.Vector{repeatedText("x", rows), &lengths}, &out)
			require.Error(t, err)
			assert.Equal(t, sqlerr.ProgramLimitExceeded, sqlerr.From(err).Code)
			assert.Zero(t, cap(out.Data))
		}
	}
}
