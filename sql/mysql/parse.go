package mysql

import (
	"errors"
	"strconv"
	"strings"
	"sync"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// The limits of a statement, apart from the rows of an INSERT that are all literals.
const (
	maxTokens = 1_000_000
	// maxOperations limits words and operators, and so the depth of the parser's tree.
	maxOperations = 100_000
	// maxNesting limits brackets, and the depth of an expression but for chains of AND and OR.
	maxNesting = 500
)

var errTooDeep = sqlerr.New(sqlerr.StatementTooComplex, "statement is nested too deeply").
	WithHint("In the MySQL dialect, brackets, operators and joins can nest %d levels deep.", maxNesting)

var parser = sync.OnceValues(func() (*sqlparser.Parser, error) { return sqlparser.New(sqlparser.Options{}) })

// tree is a parsed statement.
type tree struct {
	root sqlparser.Statement
	text string
	// written has the text of each item of each SELECT, which the parser does not keep.
	// A comment in a Select says which list is its own.
	written [][]string
}

func parseTree(s Statement) tree {
	checkLimits(s.Text)
	marked, written, marks := markSelects(s.Text)
	root, err := must(parser()).ParseStrictDDL(marked)
	if cause, ok := errors.AsType[sqlparser.PositionedErr](err); ok {
		at := cause.Pos - 1
		for _, mark := range marks {
			if at > mark.at {
				at -= min(len(mark.text), at-mark.at)
			}
		}
		last := tokenBefore(s.Text, at)
		fail(syntaxError(s, last.at, cause.Err+" at or near "+strconv.Quote(format.Clip(last.text, maxNameBytes))))
	} else if err != nil {
		fail(syntaxError(s, 0, err.Error()))
	}
	return tree{root, s.Text, written}
}

func tokenBefore(text string, at int) (last token) {
	for l := (lexer{text: text}); l.peek().kind != endToken && l.peek().at < at; {
		last = l.next()
	}
	return last
}

func checkLimits(text string) {
	var previous token
	l, operations, open := lexer{text: text}, 0, 0
	for tokens := 0; ; tokens++ {
		t := l.next()
		switch {
		case t.kind == endToken:
			return
		case t.kind == stringToken && previous.kind == stringToken:
			refuse("joining strings by writing one after another")
		case t.text == "(":
			open++
		case t.text == ")":
			open--
		case t.kind != stringToken && !ascii.IsDigit(t.text[0]) && !t.is(",", ".", "null"):
			operations++
		}
		if open > maxNesting {
			fail(errTooDeep)
		}
		if tokens > maxTokens || operations > maxOperations {
			fail(
				errTooLong.WithDetail(
					"In the MySQL dialect the limit is %d tokens, of which %d may be words and operators.",
					maxTokens, maxOperations))
		}
		previous = t
	}
}

// markSelects numbers each SELECT by a comment after the keyword, and lists its items as they
// were written. It also returns the comments, with their places in the original.
func markSelects(text string) (marked string, written [][]string, marks []token) {
	var out strings.Builder
	copied, afterDot := 0, false
	for l := (lexer{text: text}); l.peek().kind != endToken; {
		t := l.next()
		if t.is("select") && !afterDot {
			mark := token{text: "/*" + strconv.Itoa(len(written)) + "*/", at: l.at}
			out.WriteString(text[copied:l.at] + mark.text)
			copied, written, marks = l.at, append(written, selectItems(l)), append(marks, mark)
		}
		afterDot = t.text == "."
	}
	return out.String() + text[copied:], written, marks
}

func selectItems(l lexer) (items []string) {
	for l.peek().is("all", "distinct", "distinctrow", "high_priority", "straight_join", "sql_cache", "sql_no_cache",
		"sql_small_result", "sql_big_result", "sql_buffer_result", "sql_calc_found_rows") {
		l.next()
	}
	for start, open, afterDot := l.at, 0, false; ; {
		t := l.next()
		ends := t.kind == endToken ||
			open == 0 && !afterDot && t.is(")", "from", "where", "group", "having", "window", "order",
				"limit", "union", "into", "for", "on", "select")
		if ends || open == 0 && t.text == "," {
			items, start = append(items, strings.TrimSpace(l.text[start:t.at])), l.at
		}
		afterDot = t.text == "."
		switch {
		case ends:
			return items
		case t.text == "(":
			open++
		case t.text == ")":
			open--
		}
	}
}

// writtenItem returns the text of one of a SELECT's items.
func (t tree) writtenItem(n *sqlparser.Select, position int) string {
	if comments := n.Comments.GetComments(); len(comments) == 1 {
		if list, err := strconv.Atoi(strings.Trim(comments[0], "/*")); err == nil && position < len(t.written[list]) {
			return t.written[list][position]
		}
	}
	return sqlparser.String(n.SelectExprs.Exprs[position])
}
