package regex

import (
	"strings"
	"unicode/utf8"
)

// Marked is a SIMILAR TO pattern in which escaped double quotes mark a part. It is for one goroutine.
type Marked struct{ whole, before, part, fromPart, after *Regexp }

// CompileMarked compiles a pattern. The escape is one character or none.
func CompileMarked(pattern, escape string) (*Marked, error) {
	if err := CheckEscape(escape); err != nil {
		return nil, err
	}
	_, err := AppendSimilar(nil, pattern, escape)
	pieces := cutAtMarks(pattern, escape)
	compile := func(pieces ...string) (re *Regexp) {
		var source []byte
		if err == nil {
			source, err = AppendSimilar(nil, "("+strings.Join(pieces, ")(")+")", escape)
		}
		if err == nil {
			re, err = new(Cache).Compile(string(source), "")
		}
		return re
	}
	return &Marked{compile(pieces[:]...), compile(pieces[0]), compile(pieces[1]), compile(pieces[1:]...), compile(pieces[2])}, err
}

func cutAtMarks(pattern, escape string) (pieces [3]string) {
	n, start, escaped := 0, 0, false
	for i, r := range pattern {
		if escaped && r == '"' && n < 2 {
			pieces[n], n, start = pattern[start:i-len(escape)], n+1, i+1
		}
		escaped = !escaped && string(r) == escape
	}
	pieces[max(n, 1)] = pattern[start:]
	return pieces
}

// Part returns the marked part of s, taking as little as it can before it, and then as much as it can.
func (m *Marked) Part(s string) (part string, found bool, err error) {
	matches := func(re *Regexp, s string) bool { ok, _ := re.Match(s); return ok } // the whole has been checked
	if found, err = m.whole.Match(s); !found || err != nil {
		return "", false, err
	}
	isBoundary := func(i int) bool { return i == len(s) || utf8.RuneStart(s[i]) }
	from, to := 0, len(s)
	for from < to && (!isBoundary(from) || !matches(m.fromPart, s[from:]) || !matches(m.before, s[:from])) {
		from++
	}
	for to > from && (!isBoundary(to) || !matches(m.part, s[from:to]) || !matches(m.after, s[to:])) {
		to--
	}
	return s[from:to], true, nil
}
