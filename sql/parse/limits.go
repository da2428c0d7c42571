package parse

import (
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// The limits of one script.
const (
	// MaxBytes limits its length.
	MaxBytes = 64 << 20
	// maxTokens limits its words, literals and marks, and so the memory of its trees.
	maxTokens = 5_000_000
	// MaxDepth limits how deep brackets, operators, joins and set operations nest.
	// Lists, and chains of AND and OR, are flat.
	MaxDepth = 2000

	// maxCopying limits depth times length: the library moves each subtree's
	// bytes once for every level above it.
	maxCopying = 1 << 31
)

var errTooDeep = sqlerr.New(sqlerr.StatementTooComplex, "statement is nested too deeply").
	WithHint("Brackets, operators, joins and set operations can nest %d levels deep.", depthLimit)

func checkLimits(text string) error {
	if len(text) > MaxBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "statement is too long").
			WithDetail("It has %d bytes, and the limit is %d.", len(text), MaxBytes)
	}
	if len(text) <= depthLimit {
		return nil
	}
	gauge := depthGauge{open: []bracket{{}}}
	l := lexer{text: text}
	for tokens, previous := 0, ""; ; tokens++ {
		token := l.next()
		switch {
		case token == "":
			return checkDepth(gauge.finish(), len(text))
		case tokens == maxTokens:
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "statement is too long").
				WithDetail("It has more than %d tokens.", maxTokens)
		case len(gauge.open) > depthLimit:
			return errTooDeep
		case previous != "." || !isLetter(token[0]): // After a dot, a keyword is only a name.
			gauge.add(token)
		}
		previous = token
	}
}

func checkDepth(depth, length int) error {
	if depth > depthLimit {
		return errTooDeep
	}
	if int64(depth)*int64(length) > maxCopying {
		return sqlerr.New(sqlerr.StatementTooComplex, "statement is nested too deeply for its length")
	}
	return nil
}

// depthGauge bounds the depth of a tree from its tokens. Each operator of a list
// item may add a level above the deepest bracket in that item, and each join or
// set operation a level above everything in its brackets.
type depthGauge struct {
	open    []bracket
	deepest int // of the statements that have ended
}

// bracket is a pair of brackets, a CASE and its END, or the statement itself.
type bracket struct {
	isCase   bool
	query    int // for a CASE, the index of the real bracket around it
	combines int // joins and set operations
	deepest  int // of the items that have ended

	operators, inner int // of the current item
	betweens         int // that still wait for their AND
}

func (b *bracket) endItem() {
	b.deepest = max(b.deepest, b.operators+b.inner)
	b.operators, b.inner = 0, 0
}

func (g *depthGauge) add(token string) {
	last := len(g.open) - 1
	top := &g.open[last]
	if isOperator(token[0]) {
		// The scanner splits signs off the end of an operator, and casts off either end.
		rest := token[1:]
		top.operators += 1 + strings.Count(rest, "+") + strings.Count(rest, "-") + strings.Count(rest, "::")
		return
	}
	var buffer [len("intersect")]byte
	switch string(lower(buffer[:0], token)) {
	case "(", "[":
		g.open = append(g.open, bracket{query: last + 1})
	case "case":
		g.open = append(g.open, bracket{isCase: true, query: top.query})
	case ")", "]":
		g.closeTo(max(top.query, 1))
	case "end":
		if top.isCase {
			g.closeTo(last)
		}
	case ";":
		if top.query == 0 {
			g.finish()
		}
	case "and":
		if top.betweens > 0 {
			top.betweens--
		} else {
			top.endItem()
		}
	case ",", "or", "when", "then", "else":
		top.endItem()
	case "union", "intersect", "except", "join":
		top.endItem()
		g.open[top.query].combines++
	case "between":
		top.betweens++
		top.operators++
	case "not", "is", "isnull", "notnull", "in", "like", "ilike", "similar", "collate", "at", "operator", "overlaps":
		top.operators++
	}
}

// lower appends a token in lower case, or nothing if it does not fit in dst.
func lower(dst []byte, token string) []byte {
	if len(token) > cap(dst) {
		return dst
	}
	for _, c := range []byte(token) {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

// closeTo closes brackets until n are open.
func (g *depthGauge) closeTo(n int) {
	for last := len(g.open) - 1; last >= n; last-- {
		closed, outer := &g.open[last], &g.open[last-1]
		closed.endItem()
		outer.inner = max(outer.inner, 1+closed.combines+closed.deepest)
		g.open = g.open[:last]
	}
}

// finish ends a statement and returns the greatest depth so far.
func (g *depthGauge) finish() int {
	g.closeTo(1)
	statement := &g.open[0]
	statement.endItem()
	g.deepest = max(g.deepest, statement.combines+statement.deepest)
	*statement = bracket{}
	return g.deepest
}
