package regex

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// options are what flags set.
type options struct {
	ignoreCase, expanded, literal bool
	stopAtNewline                 bool // for . and [^...]
	anchorAtNewline               bool // for ^ and $
}

// parser reads an advanced regular expression by recursive descent.
type parser struct {
	options
	rest string
	// groups has what each group matches, or nil while it is open.
	groups []*expr
	looks  []lookaround
	inLook bool
	err    error // the first one
}

const (
	maxPatternBytes = 1 << 16
	maxBound        = 255
	maxLookarounds  = 64

	reasonComplex     = "regular expression is too complex"
	reasonParentheses = "parentheses () not balanced"
	reasonQuantifier  = "quantifier operand invalid"
	reasonEscape      = `invalid escape \ sequence`
)

func (p *parser) parse(flags string) (*part, error) {
	if len(p.rest) > maxPatternBytes {
		p.invalid(reasonComplex)
	}
	p.readOptions(flags)
	root := p.alternatives()
	if p.rest != "" {
		p.invalid(reasonParentheses)
	}
	size := root.expr.size
	for i := range p.looks {
		size += p.looks[i].expr.size
	}
	if size >= tooComplex || len(p.looks) > maxLookarounds {
		p.invalid(reasonComplex)
	}
	return root, p.err
}

// fail ends the parse.
func (p *parser) fail(err error) {
	p.rest = ""
	if p.err == nil {
		p.err = err
	}
}

func (p *parser) invalid(reason string) {
	p.fail(sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason))
}

func (p *parser) refuse(feature string) {
	p.fail(sqlerr.Unsupported("%s in a regular expression", feature))
}

func (p *parser) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) seesDigit() bool { return p.rest != "" && isDigit(rune(p.rest[0])) }

var embeddedFlags = regexp.MustCompile(`^\(\?(\pL+)(\)?)`)

func (p *parser) readOptions(flags string) {
	for _, flag := range flags {
		if flag != 'g' && !p.setOption(flag) {
			p.fail(sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag))
		}
	}
	if p.literal && (p.expanded || p.stopAtNewline || p.anchorAtNewline) {
		p.invalid("invalid argument to regex function")
	}
	p.literal = p.literal || p.accept("***=")
	if p.literal {
		return
	}
	p.accept("***:")
	if found := embeddedFlags.FindStringSubmatch(p.rest); found != nil {
		p.accept(found[0])
		for _, flag := range found[1] {
			if !p.setOption(flag) || found[2] == "" {
				p.invalid("invalid embedded option")
			}
		}
	}
}

func (p *parser) setOption(flag rune) bool {
	switch flag {
	case 'i', 'c':
		p.ignoreCase = flag == 'i'
	case 'x', 't':
		p.expanded = flag == 'x'
	case 'n', 'm', 's':
		p.stopAtNewline, p.anchorAtNewline = flag != 's', flag != 's'
	case 'p', 'w':
		p.stopAtNewline, p.anchorAtNewline = flag == 'p', flag == 'w'
	case 'q':
		p.literal = true
	case 'b', 'e':
		p.refuse("basic or extended syntax")
	default:
		return false
	}
	return true
}

// skipSpace passes over what expanded syntax ignores.
func (p *parser) skipSpace() {
	for p.expanded {
		p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
		if !p.accept("#") {
			return
		}
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

// skipComments passes over what may stand between any two tokens.
func (p *parser) skipComments() {
	for p.skipSpace(); p.accept("(?#"); p.skipSpace() {
		_, p.rest, _ = strings.Cut(p.rest, ")")
	}
}

func (p *parser) alternatives() *part {
	branches := []*part{p.branch()}
	for p.accept("|") {
		branches = append(branches, p.branch())
	}
	return newChoice(branches)
}

func (p *parser) branch() *part {
	pieces := make([]piece, 0, 16)
	for p.literal && p.rest != "" {
		pieces = append(pieces, piece{atom: p.character(p.next()), min: 1, max: 1})
	}
	for p.skipComments(); p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')'; p.skipComments() {
		if e := p.constraint(); e != nil {
			pieces = append(pieces, piece{atom: &part{expr: e}, min: 1, max: 1})
		} else if next := p.quantify(p.atom()); next.max != 0 {
			pieces = append(pieces, next)
		}
	}
	return newBranch(pieces)
}

var assertions = []struct {
	written      string
	text, byLine assertion
}{
	{"^", textStart, lineStart}, {"$", textEnd, lineEnd}, {`\A`, textStart, textStart}, {`\Z`, textEnd, textEnd},
	{`\m`, wordStart, wordStart}, {"[[:<:]]", wordStart, wordStart}, {`\M`, wordEnd, wordEnd},
	{"[[:>:]]", wordEnd, wordEnd},
	{`\y`, wordBoundary, wordBoundary}, {`\Y`, noWordBoundary, noWordBoundary},
}

// constraint reads an assertion or a lookaround, if one is next.
func (p *parser) constraint() *expr {
	if !strings.Contains(`^$\[(`, p.rest[:1]) {
		return nil
	}
	for _, a := range assertions {
		if !p.accept(a.written) {
			continue
		}
		if p.anchorAtNewline {
			return &expr{op: opAssert, holds: a.byLine, size: 1}
		}
		return &expr{op: opAssert, holds: a.text, size: 1}
	}
	for _, opening := range [...]string{"(?=", "(?!", "(?<=", "(?<!"} {
		if p.accept(opening) {
			return p.lookaround(opening[2] != '<', strings.HasSuffix(opening, "!"))
		}
	}
	return nil
}

func (p *parser) lookaround(ahead, negated bool) *expr {
	outer := p.inLook
	p.inLook = true
	look := lookaround{automaton{expr: p.enclosed().expr, floating: true}, negated}
	if ahead {
		look.dir = backward
	}
	p.inLook, p.looks = outer, append(p.looks, look)
	return &expr{op: opLook, look: len(p.looks) - 1, size: 1}
}

// enclosed reads up to and including a closing parenthesis.
func (p *parser) enclosed() *part {
	inner := p.alternatives()
	if !p.accept(")") {
		p.invalid(reasonParentheses)
	}
	return inner
}

func (p *parser) atom() *part {
	switch r := p.next(); r {
	case '(':
		return p.group()
	case '[':
		return setPart(p.brackets())
	case '.':
		return setPart(p.negate(&charSet{}))
	case '\\':
		return p.escapedAtom()
	case '*', '+', '?':
		p.invalid(reasonQuantifier)
		return p.character(r)
	default:
		if r == '{' && p.opensBound() {
			p.invalid(reasonQuantifier)
		}
		return p.character(r)
	}
}

func setPart(set *charSet) *part { return &part{expr: &expr{op: opSet, set: set, size: 1}} }

// asciiParts are shared, which is safe because a branch takes only the expr of a single character.
var asciiParts = func() (parts [utf8.RuneSelf]*part) {
	for r := range rune(utf8.RuneSelf) {
		parts[r] = setPart(&charSet{ranges: []charRange{{r, r}}})
	}
	return parts
}()

func (p *parser) character(r rune) *part {
	if r < utf8.RuneSelf && !p.ignoreCase {
		return asciiParts[r]
	}
	set := &charSet{}
	p.addCharacter(set, r)
	return setPart(set)
}

func (p *parser) group() *part {
	if p.accept("?:") || p.inLook {
		inner := p.enclosed()
		if inner.kind == reference { // a quantifier must not replace its own
			return &part{kind: choice, traits: inner.traits, expr: inner.expr, parts: []*part{inner}}
		}
		return inner
	}
	p.groups = append(p.groups, nil)
	number := len(p.groups)
	inner := p.enclosed()
	p.groups[number-1] = inner.expr
	return &part{kind: capture, traits: inner.traits | hasGroup, expr: inner.expr, parts: []*part{inner}, group: number}
}

func (p *parser) escapedAtom() *part {
	if number := p.referenceNumber(); number > 0 {
		if p.inLook || number > len(p.groups) || p.groups[number-1] == nil {
			p.invalid("invalid backreference number")
			return p.character(0)
		}
		return &part{kind: reference, traits: hasReference, expr: combine(opLoosen, p.groups[number-1]), group: number}
	}
	r, class := p.escape()
	if class != nil {
		return setPart(&charSet{classes: []charClass{class}})
	}
	return p.character(r)
}

// referenceNumber reads the number of a back reference, or returns 0. Several digits that are
// no group's number are an octal escape.
func (p *parser) referenceNumber() int {
	before := p.rest
	if !p.seesDigit() || p.rest[0] == '0' {
		return 0
	}
	if number := p.digits(10, 1, maxBound); len(before)-len(p.rest) == 1 || int(number) <= len(p.groups) {
		return int(number)
	}
	p.rest = before
	return 0
}

// opensBound reports whether the brace that has been read starts a quantifier.
func (p *parser) opensBound() bool {
	p.skipSpace()
	return p.seesDigit()
}

func (p *parser) quantify(atom *part) piece {
	p.skipComments()
	before, q := p.rest, piece{atom: atom, max: unbounded, prefers: greedy}
	switch {
	case p.accept("*"):
	case p.accept("+"):
		q.min = 1
	case p.accept("?"):
		q.max = 1
	case p.accept("{") && p.opensBound():
		p.bound(&q)
	default:
		p.rest = before
		return piece{atom: atom, min: 1, max: 1}
	}
	if p.accept("?") && q.prefers != 0 {
		q.prefers = lazy
	}
	return q
}

// bound reads {m}, which has no preference of its own, {m,} or {m,n}.
func (p *parser) bound(q *piece) {
	q.min = p.count()
	if !p.accept(",") {
		q.max, q.prefers = q.min, 0
	} else if p.opensBound() {
		q.max = p.count()
	}
	if p.rest == "" {
		p.invalid("braces {} not balanced")
	}
	if !p.accept("}") || max(q.min, q.max) > maxBound || q.max != unbounded && q.min > q.max {
		p.invalid("invalid repetition count(s)")
	}
}

func (p *parser) count() (n int) {
	for ; p.seesDigit() && n <= maxBound; p.skipSpace() {
		n = 10*n + int(p.next()-'0')
	}
	return n
}
