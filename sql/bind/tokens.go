package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/sql/parse"
)

// tokens is a run of a statement's tokens.
type tokens []parse.Token

// from returns the tokens from a location on.
func (t tokens) from(at int32) tokens {
	i, _ := slices.BinarySearchFunc(t, at, func(token parse.Token, at int32) int { return cmp.Compare(token.From, at) })
	return t[i:]
}

// after returns the tokens that follow the keyword that introduces an expression.
func (t tokens) after(keyword string, expr *pg.Node) tokens {
	i := len(t) - len(t.from(startOf(expr))) - 1
	for !t[i].Is(keyword) {
		i--
	}
	return t[i+1:]
}

// item returns the tokens up to the comma or bracket that ends an item of a list.
func (t tokens) item() tokens {
	depth := 0
	for i, token := range t {
		switch token.Text {
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		}
		if depth < 0 || depth == 0 && token.Is(",") {
			return t[:i]
		}
	}
	return t
}

// throughBracket returns the tokens up to the one that closes the first bracket.
func (t tokens) throughBracket() tokens {
	end := slices.IndexFunc(t, func(token parse.Token) bool { return token.Is("(") })
	for !t[end].Is(")") {
		end += 1 + len(t[end+1:].item())
	}
	return t[:end+1]
}

// dottedName returns the tokens of the name that t starts with.
func (t tokens) dottedName() tokens {
	n := 1
	for n+1 < len(t) && t[n].Is(".") {
		n += 2
	}
	return t[:n]
}

func (t tokens) text(source parse.Statement) string { return source.Slice(t[0].From, t[len(t)-1].To) }

// replacement is new text for some tokens.
type replacement struct {
	old  tokens
	text string
}

func replaceIn(text string, edits []replacement) string {
	slices.SortFunc(edits, func(a, b replacement) int { return cmp.Compare(a.old[0].From, b.old[0].From) })
	var result strings.Builder
	copied := int32(0)
	for _, e := range edits {
		result.WriteString(text[copied:e.old[0].From] + e.text)
		copied = e.old[len(e.old)-1].To
	}
	return result.String() + text[copied:]
}
