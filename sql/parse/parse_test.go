package parse

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func TestScriptSplitsStatements(t *testing.T) {
	statements, err := Script(" select 'é;' ;; \n commit ")
	require.NoError(t, err)
	require.Len(t, statements, 2)
	assert.Equal(t, "select 'é;'", statements[0].Text)
	assert.Equal(t, "commit", statements[1].Text)
	assert.Equal(t, 19, statements[1].Offset)
	assert.Equal(t, 19, statements[1].Position(19))
	assert.False(t, statements[0].EndsTransaction())
	assert.True(t, statements[1].EndsTransaction())
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text     string
		code     sqlerr.Code
		position int
	}{
		{"select 'ééé' frum from from", sqlerr.SyntaxError, 24},
		{"select 'open", sqlerr.SyntaxError, 8},
		{"select 1\x00; drop table t", sqlerr.CharacterNotInRepertoire, 0},
		{"select '\xff'", sqlerr.CharacterNotInRepertoire, 0},
		{`select e'\xff'`, sqlerr.CharacterNotInRepertoire, 0},
		{strings.Repeat(" ", MaxBytes+1), sqlerr.ProgramLimitExceeded, 0},
		{"select 1" + strings.Repeat(",1", maxTokens/2), sqlerr.ProgramLimitExceeded, 0},
	} {
		_, err := Script(c.text)
		require.Error(t, err)
		assert.Equal(t, c.code, sqlerr.From(err).Code, err)
		assert.Equal(t, c.position, sqlerr.From(err).Position, err)
	}
}

func TestNesting(t *testing.T) {
	for _, c := range []struct{ start, open, middle, close string }{
		{"select ", "", "1", "+1"},
		{"select ", "", "1", "::int"},
		{"select ", "", "1", " is null"},
		{"select ", "+-", "a", ""},
		{"select ", "not ", "a", ""},
		{"select ", "(", "1", ")"},
		{"select ", "f(1,", "1", ")"},
		{"select ", "(select ", "1", ")"},
		{"select ", "case when a and b then ", "1", " end"},
		{"select ", "", "a", " between 1 and 2 is true"},
		{"select ", "", "1", "+case when t.end or b then 1 end"},
		{"select ", "", "1", "+t.or"},
		{"select ", "", "1", "+e'a'\n'\\',' /*/*,*/,*/ +$a$,$$,$a$ --,\n"},
		{"", "", "select 1,2", " union select 1,2"},
		{"", "", "select 1 case", " union select 1 end, 1 case"},
		{"select 1 from ", "", "t", " join t on a and b"},
		{"", "with a as (", "select 1", ") select 1"},
		{"select ", "(select order by a or b and ", "1", ")"},
		{"select ", "(select a or b and ", "1", ")"},
	} {
		nest := func(n int) error {
			_, err := Script(c.start + strings.Repeat(c.open, n) + c.middle + strings.Repeat(c.close, n))
			return err
		}
		require.NoError(t, nest(depthLimit/2-5), c)
		// Near the limit the text either parses or is refused: it does not overflow the C stack.
		if err := nest(depthLimit - 5); err != nil {
			assert.Equal(t, sqlerr.StatementTooComplex, sqlerr.From(err).Code, c)
		}
		assert.Equal(t, errTooDeep, nest(100_000), c)
	}
}

func TestLongFlatTextParses(t *testing.T) {
	for _, text := range []string{
		"values (1,-2)" + strings.Repeat(",(1,-2)", 3*MaxDepth),
		"select a" + strings.Repeat(" and not a or b between 1 and 2", 3*MaxDepth),
		"select case" + strings.Repeat(" when a = 1 then -b", 3*MaxDepth) + " end",
		"select '" + strings.Repeat("(+", 3*MaxDepth) + "'",
		strings.Repeat("select 1 union select 2;", 3*MaxDepth),
	} {
		_, err := Script(text)
		assert.NoError(t, err, text[:30])
	}
}

func TestCacheKeepsWhatIsUsed(t *testing.T) {
	var c cache
	c.put("used", nil)
	c.put("unused", nil)
	for i := range 1000 {
		c.put(fmt.Sprintf("%1000d", i), nil)
		_, ok := c.get("used")
		require.True(t, ok)
	}
	_, ok := c.get("unused")
	assert.False(t, ok)
}

func BenchmarkParse(b *testing.B) {
	const text = `select a, sum(b * (1 - c)) as total from t join u using (k)
		where d >= date '2020-01-01' and e in (select e from v where f like 'x%')
			group by a order by total desc limit 10`
	for name, parse := range map[string]func(string) ([]Statement, error){"fresh": parseScript, "cached": Script} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := parse(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
