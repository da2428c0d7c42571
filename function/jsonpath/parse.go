// Package jsonpath runs the common part of the SQL/JSON path language on jsonb text.
package jsonpath

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// maxTokens bounds a path, and so the depth of its parts.
const maxTokens = 2000

var tokenPattern = regexp.MustCompile(
	`(?s)\$?"(?:[^"\\]|\\.)*"|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|\$?[\pL_][\pL\d_]*|\$\d+|\*\*|[=!<>]=|<>|&&|\|\||\S`)

// part is a parsed piece of a path: one of the two is set.
type part struct {
	items items
	test  test
}

// parser keeps its first error, and then sees only the end of the path.
type parser struct {
	tokens              []string
	filters, subscripts int // how many are open
	err                 error
}

// Compile parses a path.
func Compile(text string) (*Path, error) {
	p := parser{tokens: tokenPattern.FindAllString(text, maxTokens+1)}
	switch {
	case len(p.tokens) == 0:
		return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type jsonpath: "%s"`, text)
	case len(p.tokens) > maxTokens:
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "a JSON path may have at most %d tokens", maxTokens)
	}
	path := &Path{lax: p.accept("strict", "lax") != "strict"}
	path.laxAsWritten = path.lax
	whole := p.or()
	if path.whole = whole.items; whole.test != nil {
		path.whole = outcomeOf(whole.test)
	}
	if p.peek() != "" {
		p.syntaxError()
	}
	return path, p.err
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) next() string {
	token := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return token
}

// accept passes and returns the next token if it is one of the choices.
func (p *parser) accept(choices ...string) string {
	if slices.Contains(choices, strings.ToLower(p.peek())) {
		return strings.ToLower(p.next())
	}
	return ""
}

func (p *parser) expect(token string) {
	if p.accept(token) == "" {
		p.syntaxError()
	}
}

func (p *parser) fail(err error) {
	if p.tokens = nil; p.err == nil {
		p.err = err
	}
}

func (p *parser) syntaxError() {
	if p.peek() == "" {
		p.fail(sqlerr.New(sqlerr.SyntaxError, "syntax error at end of jsonpath input"))
	}
	p.fail(sqlerr.New(sqlerr.SyntaxError, `syntax error at or near "%s" of jsonpath input`, p.peek()))
}

func (p *parser) asTest(x part) test {
	if x.test == nil {
		p.syntaxError()
	}
	return x.test
}

func (p *parser) asItems(x part) items {
	if x.items == nil {
		p.syntaxError()
	}
	return x.items
}

func (p *parser) or() part {
	x := p.and()
	for p.accept("||") != "" {
		x = part{test: connect(p.asTest(x), p.asTest(p.and()), yes)}
	}
	return x
}

func (p *parser) and() part {
	x := p.predicate()
	for p.accept("&&") != "" {
		x = part{test: connect(p.asTest(x), p.asTest(p.predicate()), no)}
	}
	return x
}

func (p *parser) predicate() part {
	switch p.accept("!", "exists") {
	case "!":
		return part{test: negate(p.asTest(p.predicate()))}
	case "exists":
		return part{test: exists(p.asItems(p.parenthesized()))}
	}
	x := p.sum()
	switch op := p.accept("==", "!=", "<>", "<", "<=", ">", ">=", "starts", "like_regex", "is"); op {
	case "":
		return x
	case "is":
		p.expect("unknown")
		return part{test: isUnknown(p.asTest(x))}
	case "starts":
		p.expect("with")
		return part{test: somePair(p.asItems(x), p.asItems(p.primary()), startsWith)}
	case "like_regex":
		pattern, flags := p.text(p.next()), ""
		if p.accept("flag") != "" {
			flags = p.text(p.next())
		}
		matches, err := likeRegex(pattern, flags)
		if err != nil {
			p.fail(err)
		}
		return part{test: somePair(p.asItems(x), literal("null"), matches)}
	default:
		return part{test: somePair(p.asItems(x), p.asItems(p.sum()), comparison(op))}
	}
}

func (p *parser) parenthesized() part {
	p.expect("(")
	x := p.or()
	p.expect(")")
	return x
}

func (p *parser) sum() part { return p.chain(p.product, "+", "-") }

func (p *parser) product() part { return p.chain(p.signed, "*", "/", "%") }

func (p *parser) chain(operand func() part, operators ...string) part {
	x := operand()
	for op := p.accept(operators...); op != ""; op = p.accept(operators...) {
		x = part{items: arithmetic(op, p.asItems(x), p.asItems(operand()))}
	}
	return x
}

func (p *parser) signed() part {
	if sign := p.accept("+", "-"); sign != "" {
		return part{items: then(p.asItems(p.signed()), methods[sign])}
	}
	x := p.primary()
	for token := p.accept(".", "[", "?"); token != ""; token = p.accept(".", "[", "?") {
		if x.test != nil {
			x.items = outcomeOf(x.test)
		}
		x = part{items: then(x.items, p.accessor(token))}
	}
	return x
}

func (p *parser) primary() part {
	switch token := p.peek(); {
	case token == "(":
		return p.parenthesized()
	case token == "@" && p.filters == 0:
		p.fail(sqlerr.New(sqlerr.SyntaxError, "@ is not allowed in root expressions"))
	case token == "last" && p.subscripts == 0:
		p.fail(sqlerr.New(sqlerr.SyntaxError, "LAST is allowed only in array subscripts"))
	case token == "$", token == "@", token == "last":
		return part{items: contextItem(p.next())}
	case strings.HasPrefix(token, "$"):
		return part{items: variable(p.name(p.next()[1:]))}
	default:
		if value, err := new(document.Parser).AppendCanonical(nil, token); err == nil {
			p.next()
			return part{items: literal(string(value))}
		}
		p.syntaxError()
	}
	return part{}
}

// text returns what a quoted token spells.
func (p *parser) text(token string) string {
	value, err := new(document.Parser).AppendCanonical(nil, token)
	if err != nil || value[0] != '"' {
		p.syntaxError()
		return ""
	}
	return document.Unquote(string(value))
}

var wordPattern = regexp.MustCompile(`^[\pL\d_]+$`)

func (p *parser) name(token string) string {
	if wordPattern.MatchString(token) {
		return token
	}
	return p.text(token)
}

func (p *parser) accessor(opener string) step {
	switch {
	case opener == "?":
		p.filters++
		defer func() { p.filters-- }()
		return filter(p.asTest(p.parenthesized()))
	case opener == "[":
		return p.subscriptList()
	case p.accept("*") != "":
		return unwrapping(everyMember)
	case p.accept("**") != "":
		if p.peek() == "{" {
			p.fail(sqlerr.Unsupported("a level after ** in a JSON path"))
		}
		return descendants
	}
	name := p.name(p.next())
	if p.accept("(") == "" {
		return member(name)
	}
	if methods[name] == nil {
		p.fail(sqlerr.Unsupported("JSON path method .%s()", name))
	}
	p.expect(")")
	return methods[name]
}

func (p *parser) subscriptList() step {
	defer p.expect("]")
	if p.accept("*") != "" {
		return everyElement
	}
	var ranges [][2]items
	p.subscripts++
	for more := true; more; more = p.accept(",") != "" {
		first := p.asItems(p.sum())
		last := first
		if p.accept("to") != "" {
			last = p.asItems(p.sum())
		}
		ranges = append(ranges, [2]items{first, last})
	}
	p.subscripts--
	return subscripts(ranges)
}
