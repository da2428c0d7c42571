package document

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func TestFaultsAreNamed(t *testing.T) {
	for text, detail := range map[string]string{
		``:         `The input string ended unexpectedly.`,
		`[1,]`:     `Expected JSON value, but found "]".`,
		`{"a" 1}`:  `Expected ":", but found "1".`,
		`{"a":1,}`: `Expected string, but found "}".`,
		`[01]`:     `Token "01" is invalid.`,
		`nul`:      `Token "nul" is invalid.`,
		`"a`:       `Token ""a" is invalid.`,
		`"\x"`:     `Escape sequence "\x" is invalid.`,
		`1 2`:      `Expected end of input, but found "2".`,
	} {
		err := new(Parser).Check(text)
		require.Error(t, err, text)
		assert.Equal(t, detail, sqlerr.From(err).Detail, text)
	}
}

func TestDepthIsBounded(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	require.NoError(t, new(Parser).Check(nested(MaxDepth)))
	assert.Equal(t, errDepth, new(Parser).Check(nested(MaxDepth+1)))
}

func TestKeysOrderValuesAsPostgreSQLDoes(t *testing.T) {
	var previous []byte
	for i, value := range []string{
		`[]`, `null`, `"a"`, `"ab"`, `-1`, `9.5`, `10`, `false`, `true`, `[null]`, `[1]`, `[[]]`, `[0, 0]`,
		`{}`, `{"aa": 1}`, `{"b": 1}`,
	} {
		key := AppendKey(nil, value)
		assert.True(t, i == 0 || bytes.Compare(previous, key) < 0, value)
		previous = key
	}
	assert.Equal(t, AppendKey(nil, `[1.0]`), AppendKey(nil, `[1]`))
}

func TestExtractionDoesNotAllocate(t *testing.T) {
	var found string
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		found = Element(Field(`{"x\"": {"k": "]}"}, "\u006b": [1, [2]]}`, "k", true), -1)
	}))
	assert.Equal(t, "[2]", found)
}

// agreesWithStandardLibrary checks validity, and that the canonical form means the same and is stable.
func agreesWithStandardLibrary(t require.TestingT, text string) {
	var p Parser
	require.Equal(t, json.Valid([]byte(text)), p.Check(text) == nil, text)
	canonical, err := p.AppendCanonical(nil, text)
	var before, after any
	if err != nil || json.Unmarshal([]byte(text), &before) != nil {
		return
	}
	require.NoError(t, json.Unmarshal(canonical, &after))
	require.Equal(t, before, after)
	again, err := p.AppendCanonical(nil, string(canonical))
	require.NoError(t, err)
	require.Equal(t, string(canonical), string(again))
	require.True(t, Contains(View(canonical), View(again)))
}

func TestRandomTokens(t *testing.T) {
	tokens := strings.Fields(
		`{ } [ ] , : "a": "b\n": "é": "\u00e9" "]" 1 -0.50 2e2 null true {"z":1,"a":[],"z":2} [1,{}]`)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(tokens), 1, 4).Draw(t, "tokens"), " ")
		for _, frame := range []string{"%", "[%]", "{%}", `{"k":%,"a":0}`} {
			agreesWithStandardLibrary(t, strings.Replace(frame, "%", text, 1))
		}
	})
}

func FuzzParser(f *testing.F) {
	f.Add(`{"b": [1.5e1, "\ud83d\ude00"], "a": {"": null}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) && len(text) < MaxDepth {
			agreesWithStandardLibrary(t, text)
		}
	})
}
