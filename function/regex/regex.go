// Package regex runs PostgreSQL's regular expressions on Go's engine, which takes
// linear time. It refuses what that engine cannot answer as PostgreSQL would.
package regex

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Regexp is a compiled expression, for one goroutine.
type Regexp struct {
	pattern, flags string
	traits
	source string // in Go's syntax
	first  *regexp.Regexp
	// later also matches the character before, so that a search from the middle of a
	// string sees its context. It is compiled when it is first needed.
	later *regexp.Regexp

	uses      int
	automaton *automaton
	// quick is made with the automaton.
	quick *backtracker
}

// Cache keeps recently compiled expressions. The zero value is ready, for one goroutine.
type Cache struct {
	recent [16]*Regexp
	next   int
}

// Compile returns the expression for a pattern and the flags of regexp_replace.
func (c *Cache) Compile(pattern, flags string) (*Regexp, error) {
	for _, re := range &c.recent {
		if re != nil && re.pattern == pattern && re.flags == flags {
			return re, nil
		}
	}
	re := &Regexp{pattern: strings.Clone(pattern), flags: strings.Clone(flags)}
	var err error
	if re.source, re.traits, err = translate(pattern, flags); err != nil {
		return nil, err
	}
	if re.first, err = re.compile(re.source); err != nil {
		return nil, err
	}
	c.recent[c.next], c.next = re, (c.next+1)%len(c.recent)
	return re, nil
}

func (re *Regexp) compile(source string) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(source)
	if e, ok := errors.AsType[*syntax.Error](err); ok && e.Code == syntax.ErrInvalidCharRange {
		return nil, invalid("invalid character range")
	} else if err != nil {
		return nil, invalid("regular expression is too complex")
	}
	if !re.lazy {
		compiled.Longest()
	}
	return compiled, nil
}

func invalid(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

// check refuses a subject on which Go's word boundaries are not PostgreSQL's.
func (re *Regexp) check(s string) error {
	if re.wordBoundary && utf8.RuneCountInString(s) != len(s) {
		return sqlerr.Unsupported("a word boundary in a regular expression on text that is not ASCII")
	}
	return nil
}

// screen runs the automaton, once the expression has been used enough to deserve one.
// Without one, the outcome is tooMany.
func (re *Regexp) screen(s string, from int) (outcome int32, earliest int) {
	const worthAutomaton = 32 // uses
	if re.uses++; re.uses == worthAutomaton {
		re.automaton, _ = newAutomaton(re.source) // the source has been compiled before
		if re.automaton != nil && len(re.automaton.program.Inst) <= maxBacktrackerSteps {
			re.quick = newBacktracker(re.automaton.program, 2*(re.first.NumSubexp()+1), !re.lazy)
		}
	}
	if re.automaton != nil {
		if outcome, earliest = re.automaton.run(s, from); outcome != tooMany {
			return outcome, earliest
		}
		re.automaton = nil
	}
	return tooMany, from
}

// Match reports whether s holds a match.
func (re *Regexp) Match(s string) (bool, error) {
	outcome, _ := re.screen(s, 0)
	return outcome == matched || outcome == tooMany && re.first.MatchString(s), re.check(s)
}

// Find returns the bounds of the first match that starts at from or later, and then
// those of its groups, or nil. A series of calls on one string starts at 0. The
// result is valid until the next call.
func (re *Regexp) Find(s string, from int) (match []int, err error) {
	if re.lazy && re.greedy {
		return nil, sqlerr.Unsupported("taking a match of a regular expression that is greedy only in part")
	}
	if from == 0 {
		if err := re.check(s); err != nil {
			return nil, err
		}
	}
	if re.quick == nil || !re.quick.anchored {
		var outcome int32
		if outcome, from = re.screen(s, from); outcome != matched && outcome != tooMany {
			return nil, nil
		}
	}
	if re.quick != nil {
		if match, settled := re.quick.find(s, from); settled {
			return match, nil
		}
	}
	if from == 0 {
		return re.first.FindStringSubmatchIndex(s), nil
	}
	if re.later == nil {
		if re.later, err = re.compile("(?s:.)" + re.source); err != nil {
			return nil, err
		}
	}
	_, size := utf8.DecodeLastRuneInString(s[:from])
	if match = re.later.FindStringSubmatchIndex(s[from-size:]); match == nil {
		return nil, nil
	}
	for i := range match {
		if match[i] >= 0 {
			match[i] += from - size
		}
	}
	_, size = utf8.DecodeRuneInString(s[match[0]:])
	match[0] += size
	return match, nil
}

// Each visits the matches that start at from or later and do not overlap, for as long as visit returns true.
func (re *Regexp) Each(s string, from int, visit func(match []int) bool) error {
	if err := re.check(s); err != nil {
		return err
	}
	for from <= len(s) {
		match, err := re.Find(s, from)
		if match == nil || err != nil || !visit(match) {
			return err
		}
		if from = match[1]; match[0] == match[1] {
			_, size := utf8.DecodeRuneInString(s[from:])
			from += max(size, 1)
		}
	}
	return nil
}
