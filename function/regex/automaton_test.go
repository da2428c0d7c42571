package regex

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestBacktrackerAgreesWithGo(t *testing.T) {
	atoms := []string{"a", "é", ".*", "(.+)", "([^a]*)", "(?i:A)", "(a|ab)", "(ab)*", "(a*)*", "(a*|b)+", "(a+?)", "(b?)", "^", "$", "(?m:^)", `\b`, "|", "(a|b){2,3}"}
	settledCount := 0
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(atoms), 0, 5).Draw(t, "atoms"), "")
		a, err := newAutomaton(source)
		require.NoError(t, err)
		for _, longest := range []bool{false, true} {
			want := regexp.MustCompile(source)
			if longest {
				want.Longest()
			}
			b := newBacktracker(a.program, 2*(want.NumSubexp()+1), longest)
			for _, s := range rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("aabé \n"))), 20, 20).Draw(t, "subjects") {
				if match, settled := b.find(s, 0); settled {
					settledCount++
					require.Equal(t, want.FindStringSubmatchIndex(s), match, "%q on %q, longest %v", source, s, longest)
				}
			}
		}
	})
	require.Greater(t, settledCount, 1000)
}

func TestAutomatonAgreesWithGo(t *testing.T) {
	atoms := []string{"a", "b", "é", ".", "(?s:.)", "[^a]", "(?i:A)", "(a|bé)", "(ab)*", "a+", "b?", "^", "$", "(?m:^)", "(?m:$)", `\b`, `\B`, "|", "a{2,3}"}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(atoms), 0, 6).Draw(t, "atoms"), "")
		a, err := newAutomaton(source)
		require.NoError(t, err)
		want := regexp.MustCompile(source)
		for _, s := range rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("abé \n"))), 20, 20).Draw(t, "subjects") {
			outcome, earliest := a.run(s, 0)
			match := want.FindStringIndex(s)
			require.Equal(t, match != nil, outcome == matched, "%q on %q", source, s)
			require.True(t, match == nil || earliest <= match[0], "%q on %q", source, s)
		}
	})
}
