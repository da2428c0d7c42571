package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/sql/parse"
)

// tokens is a run of a statement's tokens.
type Tokens []parse.Token

// from returns the tokens from a location on.
func (t Tokens) From(at int32) Tokens {
	i, _ := slices.BinarySearchFunc(t, at, func(token parse.Token, at int32) int { return cmp.Compare(token.From, at) })
	return t[i:]
}

// After returns the tokens that follow the keyword that introduces an expression.
func (t Tokens) After(keyword string, expr *pg.Node) Tokens {
	i := len(t) - len(t.From(parse.StartOf(expr))) - 1
	for !t[i].Is(keyword) {
		i--
	}
	return t[i+1:]
}

// Item returns the tokens up to the comma or bracket that ends an item of a list.
func (t Tokens) Item() Tokens {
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

// ThroughBracket returns the tokens up to the one that closes the first bracket.
func (t Tokens) ThroughBracket() Tokens {
	end := slices.IndexFunc(t, func(token parse.Token) bool { return token.Is("(") })
	for !t[end].Is(")") {
		end += 1 + len(t[end+1:].Item())
	}
	return t[:end+1]
}

// dottedName returns the tokens of the name that t starts with.
func (t Tokens) DottedName() Tokens {
	n := 1
	for n+1 < len(t) && t[n].Is(".") {
		n += 2
	}
	return t[:n]
}

func (t Tokens) Text(source parse.Statement) string { return source.Slice(t[0].From, t[len(t)-1].To) }

// Replacement is new text for some tokens.
type Replacement struct {
	Old  Tokens
	Text string
}

func ReplaceIn(text string, edits []Replacement) string {
	slices.SortFunc(edits, func(a, b Replacement) int { return cmp.Compare(a.Old[0].From, b.Old[0].From) })
	var result strings.Builder
	copied := int32(0)
	for _, e := range edits {
		result.WriteString(text[copied:e.Old[0].From] + e.Text)
		copied = e.Old[len(e.Old)-1].To
	}
	return result.String() + text[copied:]
}
