package function

import (
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/regex"
)

// declareRegexpSearches declares the functions that count, place or list the matches of a regular expression.
func declareRegexpSearches(t *table) {
	declare := func(
		name string, args []column.Type, required, start, flags int, result column.Type, row rowSetter, doc string,
	) {
		for n := required; n <= len(args); n++ {
			t.scalar(name, args[:n], result, nil, doc).stateful(func() Kernel {
				return (&search{name: name, startAt: start, flagsAt: flags, setRow: row}).run
			})
		}
	}
	const none = 99
	texts := takes(tText, tText, tText)
	declare("regexp_count", takes(tText, tText, tInt4, tText), 2, 2, 3, tInt4, (*search).count, "Counts the matches.")
	declare("regexp_instr", takes(tText, tText, tInt4, tInt4, tInt4, tText, tInt4), 2, 2, 5, tInt4, (*search).position,
		"Finds where the nth match, or a group of it, starts or ends.")
	declare("regexp_substr", takes(tText, tText, tInt4, tInt4, tText, tInt4), 2, 2, 4, tText, (*search).substring,
		"Takes the nth match, or a group of it.")
	declare("regexp_replace", takes(tText, tText, tText, tInt4, tInt4, tText), 4, 3, 5, tText, (*search).replace,
		"Replaces the nth match from a position on, or all if n is 0.")
	declare("regexp_match", texts, 2, none, 2, arrayOf(tText), (*search).groups,
		"Returns the groups of the first match.")
	declare("regexp_split_to_array", texts, 2, none, 2, arrayOf(tText), (*search).split, "Cuts a string at each match.")
	t.scalar("substring", texts, tText, nil,
		"Takes the marked part of a SIMILAR TO pattern's match.").stateful(newSimilarSubstring)
}

// rowSetter sets a search's row of the result.
type rowSetter func(s *search, out *column.Vector) error

// search is a kernel whose first arguments are a subject and a regular expression.
type search struct {
	name             string
	startAt, flagsAt int // positions of optional arguments
	setRow           rowSetter
	cache            regex.Cache
	list             column.Vector

	args    []*column.Vector
	row     int
	re      *regex.Regexp
	subject string
	from    int // the offset at which to start
	err     error
}

func (s *search) run(args []*column.Vector, out *column.Vector) (err error) {
	s.args, s.err = args, nil
	for s.row = range out.Words {
		flags := textOr(args, s.flagsAt, s.row, "")
		if strings.Contains(flags, "g") && s.name != "regexp_replace" {
			return notGlobal(s.name)
		}
		if s.re, err = s.cache.Compile(args[1].Text(s.row), flags); err != nil {
			return err
		}
		s.subject, s.from = args[0].Text(s.row), 0
		if skipped := s.option("start", s.startAt, 1, 1) - 1; skipped > 0 {
			s.from = column.CharOffset(s.subject, skipped) + int(simd.Bit(skipped > utf8.RuneCountInString(s.subject)))
		}
		if err = s.setRow(s, out); s.err != nil {
			return s.err
		} else if err != nil {
			return err
		}
	}
	return nil
}

// option returns an optional integer argument, which has a least value.
func (s *search) option(name string, position int, absent, least int64) int {
	n := wordOr(s.args, position, s.row, absent)
	if n < least || name == "endoption" && n > 1 {
		s.err = sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "%s": %d`, name, n)
		return int(absent)
	}
	return int(n)
}

func (s *search) count(out *column.Vector) error {
	out.Words[s.row] = 0
	return s.re.Each(s.subject, s.from, func([]int) bool {
		out.Words[s.row]++
		return true
	})
}

// nth returns the bounds of the match and group that the arguments ask for, or nil.
func (s *search) nth() (bounds []int, err error) {
	n, group := s.option("n", s.startAt+1, 1, 1), s.option("subexpr", s.flagsAt+1, 0, 0)
	err = s.re.Each(s.subject, s.from, func(match []int) bool {
		if len(match) == 2 && group == 1 { // without groups, the match is the first
			group = 0
		}
		n--
		if n == 0 && 2*group < len(match) && match[2*group] >= 0 {
			bounds = match[2*group:]
		}
		return n > 0
	})
	return bounds, err
}

func (s *search) position(out *column.Vector) error {
	end := s.option("endoption", 4, 0, 0)
	bounds, err := s.nth()
	out.Words[s.row] = 0
	if bounds != nil {
		out.Words[s.row] = int64(utf8.RuneCountInString(s.subject[:bounds[end]]) + 1)
	}
	return err
}

func (s *search) substring(out *column.Vector) error {
	bounds, err := s.nth()
	if bounds == nil {
		out.SetNull(s.row)
	} else {
		out.SetText(s.row, s.subject[bounds[0]:bounds[1]])
	}
	return err
}

func (s *search) replace(out *column.Vector) (err error) {
	start := len(out.Data)
	out.Data, err = appendReplaced(out.Data, s.re, s.subject, s.args[2].Text(s.row), s.from, s.option("n", 4, 1, 0))
	if err != nil {
		return err
	}
	return endSpan(out, s.row, start)
}

func (s *search) groups(out *column.Vector) error {
	match, err := s.re.Find(s.subject)
	if match == nil || err != nil {
		out.SetNull(s.row)
		return err
	}
	start := len(out.Data)
	if out.Data, err = appendGroups(out.Data, s.subject, match, &s.list); err != nil {
		return err
	}
	return endSpan(out, s.row, start)
}

func (s *search) split(out *column.Vector) error {
	s.list.Reset(tText, 0)
	if err := splitAtMatches(s.re, s.subject, &s.list); err != nil {
		return err
	}
	start := len(out.Data)
	out.Data = column.AppendArray(out.Data, &s.list, 0, s.list.Len())
	return endSpan(out, s.row, start)
}

// splitAtMatches adds to list the parts of s that lie between matches.
func splitAtMatches(re *regex.Regexp, s string, list *column.Vector) error {
	start := 0
	err := re.Each(s, 0, func(match []int) bool {
		// An empty match at either end, or just after another match, cuts nothing.
		if match[0] < len(s) && match[1] > start {
			pushText(list, s[start:match[0]])
			start = match[1]
		}
		return true
	})
	pushText(list, s[start:])
	return err
}

// appendGroups appends the array of a match's groups, or of the match if it has none.
func appendGroups(dst []byte, s string, match []int, scratch *column.Vector) ([]byte, error) {
	if len(match) > 2 {
		match = match[2:]
	}
	for start := len(dst); len(match) > 0; match = match[2:] {
		scratch.Reset(tText, 0)
		if match[0] < 0 {
			scratch.PushNull()
		} else {
			pushText(scratch, s[match[0]:match[1]])
		}
		dst = column.AppendElement(dst, scratch, 0)
		if err := checkTail(dst, start); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

func newSimilarSubstring() Kernel {
	toRegexp, substring := rewritePattern(regex.AppendSimilar), newRegexpSubstring()
	var patterns column.Vector
	return func(args []*column.Vector, out *column.Vector) error {
		patterns.Reset(tText, out.Len())
		if err := toRegexp(args[1:], &patterns); err != nil {
			return err
		}
		return substring([]*column.Vector{args[0], &patterns}, out)
	}
}
