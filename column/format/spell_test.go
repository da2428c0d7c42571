package format

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestQuoting(t *testing.T) {
	assert.Equal(t, `'it''s'`, Literal("it's"))
	assert.Equal(t, `E'a\\b'`, Literal(`a\b`))
	assert.Equal(t, "`a``\\'b`", Quoted("a`\\'b", '`'))
}

func TestTextIsCutBetweenCharacters(t *testing.T) {
	for bytes, want := range []string{"...", "a...", "a...", "aé...", "aéb", "aéb"} {
		assert.Equal(t, want, Excerpt("aéb", bytes))
	}
}
