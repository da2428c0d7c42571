package kernel

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestKeysCompareAsPaddedStringsDo(t *testing.T) {
	text := rapid.StringMatching("[aAä \tb]{0,5}")
	rapid.Check(t, func(t *rapid.T) {
		c, err := FindCollation(rapid.SampledFrom([]string{
			"utf8mb4_general_ci", "utf8mb4_unicode_ci", "utf8mb4_bin", "latin1_swedish_ci",
		}).Draw(t, "collation"))
		if err != nil {
			t.Fatal(err)
		}
		forms := func(s string) (key, padded []byte) {
			key, _ = c.AppendKey(nil, []byte(s))
			padded, _ = c.weigh([]byte(s + strings.Repeat(" ", 6-utf8.RuneCountInString(s))))
			return key, bytes.Clone(padded)
		}
		keyA, paddedA := forms(text.Draw(t, "a"))
		keyB, paddedB := forms(text.Draw(t, "b"))
		if got, want := bytes.Compare(keyA, keyB), bytes.Compare(paddedA, paddedB); got != want {
			t.Fatalf("keys compare as %d, and the strings as %d", got, want)
		}
	})
}
