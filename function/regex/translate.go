package regex

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// traits are the features of an expression that limit its use.
type traits struct {
	// PostgreSQL takes the longest or the shortest match of a whole expression, and Go
	// can do either only if no part prefers the other.
	greedy, lazy bool
	wordBoundary bool
}

// options are what flags set.
type options struct {
	ignoreCase, expanded, literal bool
	stopAtNewline                 bool // for . and [^...]
	anchorAtNewline               bool // for ^ and $
}

// translator rewrites an advanced regular expression in Go's syntax.
type translator struct {
	options
	traits
	rest       string
	out        strings.Builder
	depth      int
	repeatable bool  // a quantifier may come next
	err        error // the first one
}

const (
	maxPatternBytes = 1 << 16
	maxBound        = 255
)

var embeddedFlags = regexp.MustCompile(`^\(\?([a-z]+)\)`)

func translate(pattern, flags string) (string, traits, error) {
	if len(pattern) > maxPatternBytes {
		return "", traits{}, invalid("regular expression is too complex")
	}
	t := translator{rest: pattern}
	t.readOptions(flags)
	t.out.WriteString("(?")
	if t.ignoreCase {
		t.out.WriteByte('i')
	}
	if t.anchorAtNewline {
		t.out.WriteByte('m')
	}
	if !t.stopAtNewline {
		t.out.WriteByte('s')
	}
	t.out.WriteByte(':')
	for t.rest != "" && t.err == nil {
		t.step()
	}
	if t.depth != 0 {
		t.fail(invalid("parentheses () not balanced"))
	}
	return t.out.String() + ")", t.traits, t.err
}

func (t *translator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *translator) refuse(feature string) {
	t.fail(sqlerr.Unsupported("%s in a regular expression", feature))
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) readOptions(flags string) {
	for _, flag := range flags {
		if flag != 'g' && !t.setOption(flag) {
			t.fail(sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag))
		}
	}
	if t.literal = t.literal || t.accept("***="); t.literal {
		return
	}
	t.accept("***:")
	if found := embeddedFlags.FindStringSubmatch(t.rest); found != nil {
		t.accept(found[0])
		for _, flag := range found[1] {
			if !t.setOption(flag) {
				t.fail(invalid("invalid embedded option"))
			}
		}
	}
}

func (t *translator) setOption(flag rune) bool {
	switch flag {
	case 'i', 'c':
		t.ignoreCase = flag == 'i'
	case 'x', 't':
		t.expanded = flag == 'x'
	case 'n', 'm', 's':
		t.stopAtNewline, t.anchorAtNewline = flag != 's', flag != 's'
	case 'p', 'w':
		t.stopAtNewline, t.anchorAtNewline = flag == 'p', flag == 'w'
	case 'q':
		t.literal = true
	case 'b', 'e':
		t.refuse("basic or extended syntax")
	default:
		return false
	}
	return true
}

func (t *translator) emit(source string, repeatable bool) {
	t.out.WriteString(source)
	t.repeatable = repeatable
}

// quote spells a character so that it is literal inside brackets and outside.
func quote(r rune) string { return `\x{` + strconv.FormatInt(int64(r), 16) + `}` }

func (t *translator) step() {
	switch r := t.next(); {
	case t.literal:
		t.emit(quote(r), true)
	case t.expanded && strings.ContainsRune(" \t\n\r\v\f", r):
	case t.expanded && r == '#':
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	case r == '\\':
		t.escapeOutsideBrackets()
	case r == '[':
		t.brackets()
	case r == '(':
		t.openGroup()
	case r == ')':
		if t.depth--; t.depth < 0 {
			t.fail(invalid("parentheses () not balanced"))
		}
		t.emit(")", true)
	case r == '|', r == '^', r == '$':
		t.greedy = t.greedy || r == '|'
		t.emit(string(r), false)
	case r == '.':
		t.emit(".", true)
	case r == '*', r == '+', r == '?':
		t.quantifier(string(r), false)
	case r == '{' && t.rest != "" && t.rest[0] >= '0' && t.rest[0] <= '9':
		t.bound()
	default:
		t.emit(quote(r), true)
	}
}

func (t *translator) openGroup() {
	switch {
	case t.accept("?#"):
		_, t.rest, _ = strings.Cut(t.rest, ")")
		return
	case t.accept("?="), t.accept("?!"), t.accept("?<="), t.accept("?<!"):
		t.refuse("lookahead or lookbehind")
	case t.accept("?:"):
		t.emit("(?:", false)
	default:
		t.emit("(", false)
	}
	t.depth++
}

// quantifier emits a repetition. A fixed one has no preference for long or short matches.
func (t *translator) quantifier(source string, fixed bool) {
	if !t.repeatable {
		t.fail(invalid("quantifier operand invalid"))
	}
	switch lazy := t.accept("?"); {
	case fixed:
	case lazy:
		source, t.lazy = source+"?", true
	default:
		t.greedy = true
	}
	t.emit(source, false)
}

func (t *translator) bound() {
	inside, rest, closed := strings.Cut(t.rest, "}")
	low, high, isRange := strings.Cut(inside, ",")
	least, err := strconv.ParseUint(low, 10, 8)
	most, source := uint64(maxBound), "{"+strconv.FormatUint(least, 10)
	if isRange {
		source += ","
	}
	if high != "" && err == nil {
		most, err = strconv.ParseUint(high, 10, 8)
		source += strconv.FormatUint(most, 10)
	}
	if t.rest = rest; err != nil || least > most {
		t.fail(invalid("invalid repetition count(s)"))
	} else if !closed {
		t.fail(invalid("braces {} not balanced"))
	}
	t.quantifier(source+"}", !isRange)
}

func (t *translator) escapeOutsideBrackets() {
	switch {
	case t.accept("A"):
		t.emit(`\A`, false)
	case t.accept("Z"):
		t.emit(`\z`, false)
	case t.accept("y"):
		t.wordBoundary = true
		t.emit(`\b`, false)
	case t.accept("Y"):
		t.wordBoundary = true
		t.emit(`\B`, false)
	case t.accept("m"), t.accept("M"):
		t.refuse(`\m or \M`)
	default:
		t.emit("["+t.escape()+"]", true)
	}
}
