package parse

import (
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

const hiddenPassword = "'********'"

// WithoutPasswords returns SQL that may be logged or shown to others. It cuts the text
// short at the first PASSWORD of a statement that creates or alters a role, a user
// mapping or a server, and works on text that does not parse.
func WithoutPasswords(text string) string {
	if at := passwordAt(text); at >= 0 {
		return text[:at] + " " + hiddenPassword
	}
	return text
}

// passwordAt returns where that keyword ends, or -1.
func passwordAt(text string) int {
	if !containsPassword(text) {
		return -1
	}
	ofRole, previous := false, ""
	for l := (lexer{text: text}); ; {
		switch token := strings.ToLower(l.next()); {
		case token == "":
			return -1
		case ofRole && strings.HasSuffix(strings.TrimSuffix(token, `"`), "password"): // or a mapping's sslpassword
			return l.at
		case token == "role" || token == "user" || token == "group" || token == "server":
			ofRole, previous = ofRole || previous == "create" || previous == "alter", token
		default:
			ofRole, previous = ofRole && token != ";", token
		}
	}
}

// containsPassword spares nearly all statements the lexer.
func containsPassword(text string) bool {
	const word = "password"
	for i := 0; i+len(word) <= len(text); i++ {
		if text[i]|' ' == word[0] && strings.EqualFold(text[i:i+len(word)], word) {
			return true
		}
	}
	return false
}

// withoutQuotedPassword keeps a syntax error from quoting text that may be a password.
func withoutQuotedPassword(err error, script string) error {
	e := *sqlerr.From(err)
	message, _, quotes := strings.Cut(e.Message, " at or near ")
	if !quotes || passwordAt(script) < 0 {
		return err
	}
	e.Message = message
	return &e
}
