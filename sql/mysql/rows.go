package mysql

import (
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// A dump is nearly all INSERTs of literals. Their rows skip both parsers, and are loaded as COPY's are.

// splitRows cuts an INSERT after VALUES, and gives its head an empty row so that it parses.
func splitRows(s Statement) (head Statement, rows lexer, ok bool) {
	l := lexer{text: s.Text}
	if !l.next().is("insert") {
		return s, l, false
	}
	for {
		switch t := l.next(); {
		case t.kind == endToken, t.is("select", "set"):
			return s, l, false
		case t.is("values"):
			s.Text = s.Text[:l.at] + "()"
			return s, l, l.peek().text == "("
		}
	}
}

// load reports false, and has done nothing, unless the rows are all literals.
func (t *translation) load(n *sqlparser.Insert, rows lexer) (tag string, done bool) {
	in := t.insertion(n)
	data := make([]byte, 0, len(rows.text))
	row := make([]literal, len(in.columns))
	for more := true; more; {
		if !readRow(&rows, row) {
			return "", false
		}
		if data, done = in.appendRecord(data, row); !done {
			return "", false
		}
		switch after := rows.next(); {
		case after.kind == endToken:
			more = false
		case after.text != ",":
			return "", false
		}
	}
	tag, err := t.host.Exec("COPY "+in.target()+" FROM STDIN", data)
	if err != nil {
		cause := *sqlerr.From(err)
		cause.Where = strings.NewReplacer("COPY ", "INSERT INTO ", ", line ", ", row ").Replace(cause.Where)
		fail(&cause)
	}
	in.advanceCounter()
	return strings.Replace(tag, "COPY", "INSERT 0", 1), true
}

// appendRecord writes a row in COPY's text format, unless it needs a value that only INSERT computes.
func (in *insertion) appendRecord(data []byte, row []literal) ([]byte, bool) {
	const special, escapes = "\\\t\n\r", `\tnr`
	for i, l := range row {
		c := &in.columns[i]
		if c.Generated != nil || c.AutoIncrement && in.drawsNumber(c, l) {
			return data, false
		}
		if l.kind == nullLiteral {
			data = append(data, `\N`...)
		} else {
			text := c.storedText(l)
			if c.class == textClass {
				checkedText(text)
			}
			for at := strings.IndexAny(text, special); at >= 0; at = strings.IndexAny(text, special) {
				data = append(append(data, text[:at]...), '\\', escapes[strings.IndexByte(special, text[at])])
				text = text[at+1:]
			}
			data = append(data, text...)
		}
		data = append(data, '\t')
	}
	data[len(data)-1] = '\n'
	return data, true
}

// readRow reads as many literals in brackets as row has room for.
func readRow(l *lexer, row []literal) (ok bool) {
	opener := "("
	for i := range row {
		if l.next().text != opener {
			return false
		}
		if row[i], ok = readLiteral(l); !ok {
			return false
		}
		opener = ","
	}
	return ok && l.next().text == ")"
}

func readLiteral(l *lexer) (literal, bool) {
	t := l.next()
	switch {
	case t.kind == endToken:
	case t.kind == stringToken:
		return literal{stringLiteral, unquote(t.text)}, true
	case strings.HasPrefix(t.text, "0x") && len(t.text) > len("0x"):
		return hexLiteral(t.text[len("0x"):])
	case ascii.IsDigit(t.text[0]) || t.text == "-":
		l.at = t.at + numberLength(l.text[t.at:])
		return literal{numberLiteral, l.text[t.at:l.at]}, l.at > t.at
	case t.is("null"):
		return literal{}, true
	case t.is("_binary"):
		if next := l.peek(); next.kind == stringToken || strings.HasPrefix(next.text, "0x") {
			value, ok := readLiteral(l)
			return literal{binaryLiteral, value.text}, ok
		}
	case t.is("x", "b") && strings.HasPrefix(l.text[l.at:], "'"):
		digits := strings.Trim(l.next().text, "'")
		if t.is("b") {
			return bitLiteral(digits)
		}
		return hexLiteral(digits)
	}
	return literal{}, false
}

// numberLength measures the number that text starts with, which must have a digit before any point.
func numberLength(text string) int {
	// digitsAfter skips one of the marks and the digits that follow, if both are there.
	digitsAfter := func(at int, marks ...string) int {
		for _, mark := range marks {
			if end := at + len(mark); end < len(text) && text[at:end] == mark && ascii.IsDigit(text[end]) {
				for end < len(text) && ascii.IsDigit(text[end]) {
					end++
				}
				return end
			}
		}
		return at
	}
	whole := digitsAfter(0, "", "-")
	if whole == 0 {
		return 0
	}
	return digitsAfter(digitsAfter(whole, "."), "e", "e-", "e+")
}
