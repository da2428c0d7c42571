package parse

import "strings"

// CopyJSON is the value that a tree has for COPY's option FORMAT json. The grammar
// keeps those two words for SQL/JSON, so the second is respelled, at the same length.
const CopyJSON = "jsnl"

// respellCopyJSON returns the text that the grammar is given.
func respellCopyJSON(text string) string {
	var respelled []byte
	first, beforeLast, last := "", "", ";"
	l := lexer{text: text}
	for token := l.next(); token != ""; beforeLast, last, token = last, token, l.next() {
		if last == ";" {
			first = token
		}
		if (beforeLast == "(" || beforeLast == ",") && strings.EqualFold(first, "copy") &&
			strings.EqualFold(last, "format") && strings.EqualFold(token, "json") {
			if respelled == nil {
				respelled = []byte(text)
			}
			copy(respelled[l.at-len(token):], CopyJSON)
		}
	}
	if respelled == nil {
		return text
	}
	return string(respelled)
}
