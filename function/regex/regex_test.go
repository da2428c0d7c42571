package regex

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mustCompile(t testing.TB, pattern string) *Regexp {
	re, err := new(Cache).Compile(pattern, "")
	require.NoError(t, err, pattern)
	return re
}

func TestWorkGrowsWithTheSubject(t *testing.T) {
	s := strings.Repeat("a", 20000) + "c"
	for _, pattern := range []string{
		`(a*)*b`, `(a|aa)+$`, `a*b|c`, `(a*?)(a*)(a?)ac`, `(a|aa|aaa)*c`, `(?=a*b)a|(?<=a*)c`, `a(?!a*b)`,
		`^(.*?)c(.*)$`, `(a{1,3}){0,9}c`,
	} {
		re := mustCompile(t, pattern)
		require.NoError(t, re.Each(s, 0, func([]int) bool { return true }))
		assert.Less(t, re.pool.work, 50*len(s), pattern)
	}
}

func TestRepeatsAreFoundInQuadraticTime(t *testing.T) {
	var s string
	for i := range 300 {
		s += fmt.Sprint(i, ",")
	}
	re := mustCompile(t, `(.{8,})\1`)
	match, err := re.Find(s + "abcdefgh-abcdefgh-")
	require.NoError(t, err)
	assert.Equal(t, []int{len(s), len(s) + 18, len(s), len(s) + 9}, match)
	assert.Less(t, re.pool.work, 20*len(s)*len(s))
}

func TestReferencesGiveUp(t *testing.T) {
	re := mustCompile(t, `^(a*)(a*)(a*)(a*)\1\2\3\4b`)
	re.turnTo(strings.Repeat("a", 301) + "b")
	re.maxWork = 100_000
	_, err := re.find(0)
	assert.Equal(t, errExhausted, err)
	found, err := re.Match("aab")
	require.NoError(t, err)
	assert.True(t, found)
}

func TestStatesAreDroppedWhenThereAreTooMany(t *testing.T) {
	const pattern = `([ab]*)a([abé]{14})(b*)`
	re, oracle := mustCompile(t, pattern), regexp.MustCompilePOSIX(pattern)
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		s := make([]rune, 500)
		for i := range s {
			s[i] = []rune("abababababababababababababababababababababé")[random.IntN(43)]
		}
		match, err := re.Find(string(s))
		require.NoError(t, err)
		require.Equal(t, oracle.FindStringSubmatchIndex(string(s)), match)
		require.Less(t, re.pool.bytes, 2*maxPoolBytes)
	}
}

func TestHugeExpressionsAreRefused(t *testing.T) {
	for _, pattern := range []string{`((a{255}){255}){255}`, `(?=((a{255}){255}){255})`, strings.Repeat("(?=a)", 65)} {
		_, err := new(Cache).Compile(pattern, "")
		assert.ErrorContains(t, err, reasonComplex)
	}
}

func TestCacheIsBounded(t *testing.T) {
	var cache Cache
	for i := range 3 * maxCached {
		pattern := fmt.Sprintf("a{%d}b%d", i%200, i)
		re, err := cache.Compile(pattern, "")
		require.NoError(t, err)
		found, err := re.Match(strings.Repeat("a", 200) + fmt.Sprint("b", i))
		require.NoError(t, err)
		require.True(t, found, pattern)
		require.LessOrEqual(t, len(cache.entries), maxCached+1)
		require.LessOrEqual(t, cache.bytes, maxCachedBytes)
	}
}
