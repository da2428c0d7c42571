// Package pathsyntax is the syntax of the common part of the SQL/JSON path language.
package pathsyntax

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// maxTokens bounds a path, and so the depth of its parts.
const maxTokens = 2000

var tokenPattern = regexp.MustCompile(
	`(?s)\$?"(?:[^"\\]|\\.)*"|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[\pL_]?|\$?[\pL_][\pL\d_]*|\$\d+|` +
		`\*\*|[=!<>]=|<>|&&|\|\||\S`)

// numberPattern leaves out a number that a letter follows, which is part of its token.
var numberPattern = regexp.MustCompile(`^(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$`)

// parser keeps its first error, and then sees only the end of the path.
type parser struct {
	tokens              []string
	filters, subscripts int // how many are open
	err                 error
}

// Parse reads a path.
func Parse(text string) (Path, error) {
	p := parser{tokens: tokenPattern.FindAllString(text, maxTokens+1)}
	switch {
	case len(p.tokens) == 0:
		return Path{}, sqlerr.New(sqlerr.InvalidTextRepresentation,
			`invalid input syntax for type jsonpath: "%s"`, text)
	case len(p.tokens) > maxTokens:
		return Path{}, sqlerr.New(sqlerr.StatementTooComplex, "a JSON path may have at most %d tokens", maxTokens)
	}
	path := Path{Strict: p.accept("strict", "lax") == "strict"}
	path.Root = p.or()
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
	p.tokens = nil
	if p.err == nil {
		p.err = err
	}
}

func (p *parser) syntaxError() {
	if p.peek() == "" {
		p.fail(sqlerr.New(sqlerr.SyntaxError, "syntax error at end of jsonpath input"))
	}
	p.fail(sqlerr.New(sqlerr.SyntaxError, `syntax error at or near "%s" of jsonpath input`, p.peek()))
}

func node(kind Kind, text string, args ...*Node) *Node { return &Node{kind, text, args} }

func (p *parser) asTest(n *Node) *Node {
	if !n.IsPredicate() {
		p.syntaxError()
	}
	return n
}

func (p *parser) asItems(n *Node) *Node {
	if n.IsPredicate() {
		p.syntaxError()
	}
	return n
}

func (p *parser) or() *Node      { return p.chain(Connective, p.asTest, p.and, "||") }
func (p *parser) and() *Node     { return p.chain(Connective, p.asTest, p.predicate, "&&") }
func (p *parser) sum() *Node     { return p.chain(Arithmetic, p.asItems, p.product, "+", "-") }
func (p *parser) product() *Node { return p.chain(Arithmetic, p.asItems, p.signed, "*", "/", "%") }

func (p *parser) chain(kind Kind, checked func(*Node) *Node, operand func() *Node, operators ...string) *Node {
	x := operand()
	for op := p.accept(operators...); op != ""; op = p.accept(operators...) {
		x = node(kind, op, checked(x), checked(operand()))
	}
	return x
}

func (p *parser) predicate() *Node {
	switch p.accept("!", "exists") {
	case "!":
		return node(Not, "", p.asTest(p.predicate()))
	case "exists":
		return node(Exists, "", p.asItems(p.parenthesized()))
	}
	x := p.sum()
	switch op := p.accept("==", "!=", "<>", "<", "<=", ">", ">=", "starts", "like_regex", "is"); op {
	case "":
		return x
	case "is":
		p.expect("unknown")
		return node(IsUnknown, "", p.asTest(x))
	case "starts":
		p.expect("with")
		return node(StartsWith, "starts with", p.asItems(x), p.asItems(p.primary()))
	case "like_regex":
		pattern, flags := p.text(p.next()), ""
		if p.accept("flag") != "" {
			flags = p.text(p.next())
		}
		if strings.Trim(flags, "i") != "" {
			p.fail(sqlerr.Unsupported(`a flag of like_regex other than "i"`))
		}
		return node(LikeRegex, pattern, p.asItems(x), node(Literal, flags[:min(1, len(flags))]))
	default:
		return node(Comparison, strings.Replace(op, "<>", "!=", 1), p.asItems(x), p.asItems(p.sum()))
	}
}

func (p *parser) parenthesized() *Node {
	p.expect("(")
	x := p.or()
	p.expect(")")
	return x
}

func (p *parser) signed() *Node {
	sign := p.accept("+", "-")
	if sign == "" {
		x := p.primary()
		for token := p.accept(".", "[", "?"); token != ""; token = p.accept(".", "[", "?") {
			x = p.accessor(token, x)
		}
		return x
	}
	x := p.asItems(p.signed())
	if !x.isNumber() {
		return node(Sign, sign, x)
	}
	if sign == "-" {
		x.Text = document.NumberOf(x.Text).Neg().String()
	}
	return x
}

func (p *parser) primary() *Node {
	switch token := p.peek(); {
	case token == "(":
		return p.parenthesized()
	case token == "@" && p.filters == 0:
		p.fail(sqlerr.New(sqlerr.SyntaxError, "@ is not allowed in root expressions"))
	case token == "last" && p.subscripts == 0:
		p.fail(sqlerr.New(sqlerr.SyntaxError, "LAST is allowed only in array subscripts"))
	case token == "$", token == "@", token == "last":
		return node(Context, p.next())
	case strings.HasPrefix(token, "$"):
		return node(Variable, p.name(p.next()[1:]))
	case numberPattern.MatchString(token):
		number, err := decimal.Parse(p.next())
		if err == nil {
			return node(Literal, number.String())
		}
		p.fail(err)
	default:
		if value, err := new(document.Parser).AppendCanonical(nil, token); err == nil {
			p.next()
			return node(Literal, string(value))
		}
		p.syntaxError()
	}
	return node(Literal, "null")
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

var methods = []string{"abs", "ceiling", "double", "floor", "size", "type"}

func (p *parser) accessor(opener string, of *Node) *Node {
	switch {
	case opener == "?":
		p.filters++
		defer func() { p.filters-- }()
		return node(Filter, "", of, p.asTest(p.parenthesized()))
	case opener == "[":
		return p.subscriptList(of)
	case p.accept("*") != "":
		return node(Wildcard, ".*", of)
	case p.accept("**") != "":
		if p.peek() == "{" {
			p.fail(sqlerr.Unsupported("a level after ** in a JSON path"))
		}
		return node(Wildcard, ".**", of)
	}
	name := p.name(p.next())
	if p.accept("(") == "" {
		return node(Member, name, of)
	}
	if !slices.Contains(methods, name) {
		p.fail(sqlerr.Unsupported("JSON path method .%s()", name))
	}
	p.expect(")")
	return node(Method, name, of)
}

func (p *parser) subscriptList(of *Node) *Node {
	defer p.expect("]")
	if p.accept("*") != "" {
		return node(Wildcard, "[*]", of)
	}
	list := node(Subscripts, "", of)
	p.subscripts++
	for more := true; more; more = p.accept(",") != "" {
		bounds := node(Range, "", p.asItems(p.sum()))
		if p.accept("to") != "" {
			bounds.Args = append(bounds.Args, p.asItems(p.sum()))
		}
		list.Args = append(list.Args, bounds)
	}
	p.subscripts--
	return list
}
