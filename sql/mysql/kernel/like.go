package kernel

import (
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
)

// A character's class is a number above 0 that it shares with those equal to it.
const anyOne, anyRun class = -1, -2

type class int32

// like matches patterns a character at a time, so unlike = it never takes ß for ss.
type like struct {
	Collation
	ascii    [utf8.RuneSelf]class
	others   map[rune]class
	byWeight map[string]class

	compiled        bool
	source, escape  string
	pattern, sample []class
}

func newLike() rowKernel {
	var l like
	return func(args []*column.Vector, out *column.Vector, i int) (err error) {
		if name := args[3].Text(i); l.rules == nil || name != l.name {
			l = like{others: map[rune]class{}, byWeight: map[string]class{}}
			if err := l.use(name); err != nil {
				return err
			}
		}
		if source, escape := args[1].Text(i), args[2].Text(i); !l.compiled || source != l.source || escape != l.escape {
			l.source, l.escape = strings.Clone(source), strings.Clone(escape)
			l.pattern, err = l.classify(l.pattern[:0], source, true)
			l.compiled = err == nil
			if err != nil {
				return err
			}
		}
		l.sample, err = l.classify(l.sample[:0], args[0].Text(i), false)
		setTruth(out, i, matches(l.sample, l.pattern))
		return err
	}
}

func (l *like) classify(classes []class, text string, isPattern bool) ([]class, error) {
	for text != "" {
		switch {
		case !isPattern:
		case l.escape != "" && len(text) > len(l.escape) && strings.HasPrefix(text, l.escape):
			text = text[len(l.escape):]
		case text[0] == '%':
			classes, text = append(classes, anyRun), text[1:]
			continue
		case text[0] == '_':
			classes, text = append(classes, anyOne), text[1:]
			continue
		}
		if l.name == "binary" {
			classes, text = append(classes, class(text[0])+1), text[1:]
			continue
		}
		r, size := utf8.DecodeRuneInString(text)
		c, err := l.classOf(r)
		if err != nil {
			return classes, err
		}
		classes, text = append(classes, c), text[size:]
	}
	return classes, nil
}

func (l *like) classOf(r rune) (class, error) {
	if r < utf8.RuneSelf && l.ascii[r] != 0 {
		return l.ascii[r], nil
	}
	if c := l.others[r]; c != 0 {
		return c, nil
	}
	weights, err := l.weigh(utf8.AppendRune(nil, r))
	if err != nil {
		return 0, err
	}
	c := l.byWeight[string(weights)]
	if c == 0 {
		c = class(len(l.byWeight) + 1)
		l.byWeight[string(weights)] = c
	}
	l.others[r] = c
	if r < utf8.RuneSelf {
		l.ascii[r] = c
	}
	return c, nil
}

// matches goes back only to the last %, which bounds its time by the product of the lengths.
func matches(text, pattern []class) bool {
	at, next := 0, 0
	afterRun, runEnd := -1, 0
	for at < len(text) {
		switch {
		case next < len(pattern) && pattern[next] == anyRun:
			next++
			afterRun, runEnd = next, at
		case next < len(pattern) && (pattern[next] == anyOne || pattern[next] == text[at]):
			at, next = at+1, next+1
		case afterRun >= 0:
			runEnd++
			at, next = runEnd, afterRun
		default:
			return false
		}
	}
	for next < len(pattern) && pattern[next] == anyRun {
		next++
	}
	return next == len(pattern)
}
