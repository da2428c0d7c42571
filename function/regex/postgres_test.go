package regex

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
)

var (
	seed     = flag.Uint64("regex.seed", 1, "seed of the random expressions")
	patterns = flag.Int("regex.patterns", 3000, "how many random expressions to try")
)

// generator makes expressions over a small alphabet, so that most have several ways to match.
type generator struct {
	*rand.Rand
	opened int
	closed []int
}

func (g *generator) pick(choices string) string {
	all := strings.Split(choices, " ")
	return all[g.IntN(len(all))]
}

func (g *generator) some(most int, separator string, one func() string) string {
	all := make([]string, 1+g.IntN(most))
	for i := range all {
		all[i] = one()
	}
	return strings.Join(all, separator)
}

func (g *generator) expression(depth int, inLook bool) string {
	return g.some(1+g.IntN(2), "|", func() string {
		return g.some(2+depth, "", func() string { return g.piece(depth, inLook) })
	})
}

func (g *generator) piece(depth int, inLook bool) string {
	atom := g.pick(`a a a b b é É . . [ab] [^a] \w \W \s [a-é] [[:upper:]] () (?:)`)
	switch kind := g.IntN(20); {
	case kind == 0:
		return g.pick(`^ $ \y \Y \m \M \A \Z`)
	case kind == 1 && depth > 0:
		return g.pick("(?= (?! (?<= (?<!") + g.expression(depth-1, true) + ")"
	case kind < 4 && len(g.closed) > 0 && !inLook:
		atom = fmt.Sprintf(`\%d`, g.closed[g.IntN(len(g.closed))])
	case kind < 6 && depth > 0:
		atom = "(?:" + g.expression(depth-1, inLook) + ")"
	case kind < 12 && depth > 0 && !inLook, atom == "()" && !inLook:
		g.opened++
		number := g.opened
		atom = "()"
		if depth > 0 {
			atom = "(" + g.expression(depth-1, false) + ")"
		}
		g.closed = append(g.closed, number)
	}
	if g.IntN(2) == 0 {
		return atom
	}
	return atom + g.pick("* * + + ? ? *? *? +? ?? {2} {0} {0,2} {1,2}? {2,} {1,1}? {1,1} {2,3}")
}

// scrap is a string of tokens, which mostly is no expression.
func (g *generator) scrap() string {
	return g.some(6, "", func() string {
		return g.pick(`a b A 1 2 , - - ^ $ . * + ? | ( ) [ [ ] ] { } {1 \ \1 \12 \141 \8 \x61 \u00e9 \d \D \y \ca \q ` +
			"[:alpha:] [.a.] [=a=] [^ (?: (?= (?i) (?x) (?#c) ***= # \n \t é")
	})
}

// allMatches asks for every match with its place, and then for its groups.
const allMatches = `SELECT regexp_replace(s, $1, '<\&>',
	$2) || coalesce((SELECT string_agg(array_to_string(m, ',', '-'), ';')
	FROM regexp_matches(s, $1, $2) m), '') || regexp_like(s, $1, rtrim($2, 'g')) FROM string_to_table($3, '/') s`

func describeMatches(t *testing.T, re *Regexp, s string) string {
	var marked string
	var matches []string
	copied := 0
	require.NoError(t, re.Each(s, 0, func(match []int) bool {
		marked, copied = marked+s[copied:match[0]]+"<"+s[match[0]:match[1]]+">", match[1]
		var groups []string
		for i := min(2, len(match)-2); i < len(match); i += 2 {
			if match[i] < 0 {
				groups = append(groups, "-")
			} else {
				groups = append(groups, s[match[i]:match[i+1]])
			}
		}
		matches = append(matches, strings.Join(groups, ","))
		return true
	}))
	found, err := re.Match(s)
	require.NoError(t, err)
	return fmt.Sprint(marked, s[copied:], strings.Join(matches, ";"), found)
}

func TestAgreesWithPostgreSQL(t *testing.T) {
	conn, err := pgconn.ConnectConfig(t.Context(), pgtest.Start(t).Config(t))
	require.NoError(t, err)
	defer func() { assert.NoError(t, conn.Close(t.Context())) }()
	require.NoError(t, conn.Exec(t.Context(), "SET statement_timeout = '1s'").Close())
	_, err = conn.Prepare(t.Context(), "q", allMatches, nil)
	require.NoError(t, err)

	random, compared, differences := rand.New(rand.NewPCG(*seed, 0)), 0, 0
	for i := 0; i < *patterns && differences < 10; i++ {
		g := &generator{Rand: random}
		pattern, flags := g.expression(1+g.IntN(2), false), g.pick("g g g g ig ng pg wg xg")
		if i%4 == 0 {
			pattern = g.scrap()
		}
		subjects := []string{""}
		for range 8 {
			subjects = append(subjects, g.some(9, "", func() string { return g.pick("a a a a b b b é É A - 1 \n") }))
		}
		args := [][]byte{[]byte(pattern), []byte(flags), []byte(strings.Join(subjects, "/"))}
		want := conn.ExecPrepared(t.Context(), "q", args, nil, nil).Read()
		re, err := new(Cache).Compile(pattern, flags)
		if refusal, ok := errors.AsType[*pgconn.PgError](want.Err); ok {
			if refusal.Code == string(sqlerr.QueryCanceled) || strings.HasSuffix(refusal.Message, reasonComplex) {
				continue
			}
			if !assert.Error(t, err, "%q %s: %s", pattern, flags, refusal.Message) {
				differences++
			}
			continue
		}
		require.NoError(t, cmp.Or(want.Err, err), "%q %s", pattern, flags)
		for j, s := range subjects {
			compared++
			if got := describeMatches(t, re, s); got != string(want.Rows[j][0]) {
				t.Errorf("%q with %s on %q: got %q, want %q", pattern, flags, s, got, want.Rows[j][0])
				differences++
				break
			}
		}
	}
	assert.Greater(t, compared, 6**patterns)
}
