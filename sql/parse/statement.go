package parse

import (
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Statement is one statement of a script.
type Statement struct {
	// Text has no closing semicolon, and starts at byte Offset of the script.
	Text   string
	Offset int
	// Tree is for the binder. Its locations are byte offsets in the script.
	Tree *pg.Node

	script string
}

// Position turns a location into an error's position. As in PostgreSQL, that counts
// characters from the start of the whole script, so Offset is not to be added to it.
func (s Statement) Position(location int32) int {
	if location < 0 || int(location) > len(s.script) {
		return 0
	}
	return utf8.RuneCountInString(s.script[:location]) + 1
}

// Slice returns the text between two locations.
func (s Statement) Slice(from, to int32) string { return s.script[from:to] }

// EndsTransaction reports whether s is COMMIT or any ROLLBACK, which a failed transaction still accepts.
func (s Statement) EndsTransaction() bool {
	kind := s.Tree.GetTransactionStmt().GetKind()
	return kind == pg.TransactionStmtKind_TRANS_STMT_COMMIT || kind == pg.TransactionStmtKind_TRANS_STMT_ROLLBACK ||
		kind == pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO
}

// Token is a word, literal, operator or punctuation mark between two locations.
type Token struct {
	Text     string
	From, To int32
}

// Is reports whether t is the keyword or mark.
func (t Token) Is(word string) bool { return strings.EqualFold(t.Text, word) }

// Tokens lists the statement's tokens, without comments. A tree says only where
// its parts start; these tell where they end.
func (s Statement) Tokens() []Token {
	var tokens []Token
	for l := (lexer{text: s.Text}); ; {
		text := l.next()
		if text == "" {
			return tokens
		}
		to := int32(s.Offset + l.at)
		tokens = append(tokens, Token{text, to - int32(len(text)), to})
	}
}
