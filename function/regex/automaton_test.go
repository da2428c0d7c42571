package regex

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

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
