package function

import (
	"cmp"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/regex"
)

func declareRegexps(t *table) {
	for _, subject := range takes(tText, tChar) {
		args := takes(subject, tText)
		t.scalar("~", args, tBool, nil, "Matches a regular expression.").stateful(newRegexpTest(""))
		t.scalar("!~", args, tBool, nil, "Negates ~.").stateful(negatedMatch(newRegexpTest("")))
		t.scalar("~*", args, tBool, nil, "Matches a regular expression, ignoring case.").stateful(newRegexpTest("i"))
		t.scalar("!~*", args, tBool, nil, "Negates ~*.").stateful(negatedMatch(newRegexpTest("i")))
	}
	texts := takes(tText, tText, tText, tText)
	for flags := range 2 {
		t.scalar("regexp_like", texts[:2+flags], tBool, nil,
			"Matches a regular expression.").stateful(newRegexpTest(""))
		t.scalar("regexp_replace", texts[:3+flags], tText, nil,
			"Replaces the first match, or with flag g all.").stateful(newRegexpReplace)
		t.scalar("similar_to_escape", texts[:1+flags], tText, rewritePattern(regex.AppendSimilar),
			"Turns a SIMILAR TO pattern into a regular expression.")
	}
	t.scalar("substring", texts[:2], tText, nil,
		"Takes the first match, or its first group.").stateful(newRegexpSubstring)
}

func newRegexpTest(defaultFlags string) func() Kernel {
	return func() Kernel {
		var cache regex.Cache
		return func(args []*column.Vector, out *column.Vector) error {
			for i := range out.Words {
				flags := textOr(args, 2, i, defaultFlags)
				if strings.Contains(flags, "g") {
					return notGlobal("regexp_like")
				}
				re, err := cache.Compile(args[1].Text(i), flags)
				if err != nil {
					return err
				}
				matched, err := re.Match(args[0].Text(i))
				if err != nil {
					return err
				}
				out.Words[i] = simd.Bit(matched)
			}
			return nil
		}
	}
}

func newRegexpSubstring() Kernel {
	var cache regex.Cache
	return func(args []*column.Vector, out *column.Vector) error {
		out.ShareData(args[0].Data)
		for i, span := range args[0].Words {
			re, err := cache.Compile(args[1].Text(i), "")
			if err != nil {
				return err
			}
			match, err := re.Find(args[0].Text(i))
			if err != nil {
				return err
			}
			if len(match) > 2 {
				match = match[2:]
			}
			if match == nil || match[0] < 0 {
				out.SetNull(i)
			} else {
				out.Words[i] = column.Span(column.SpanOffset(span)+match[0], match[1]-match[0])
			}
		}
		return nil
	}
}

func newRegexpReplace() Kernel {
	var cache regex.Cache
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			flags := textOr(args, 3, i, "")
			re, err := cache.Compile(args[1].Text(i), flags)
			if err != nil {
				return nil, err
			}
			return appendReplaced(dst, re, args[0].Text(i), args[2].Text(i), 0,
				int(simd.Bit(!strings.Contains(flags, "g"))))
		})
	}
}

// appendReplaced replaces the nth match from an offset on, or all of them if n is 0.
func appendReplaced(dst []byte, re *regex.Regexp, s, template string, from, n int) ([]byte, error) {
	start, copied, seen := len(dst), 0, 0
	var tooLarge error
	err := re.Each(s, from, func(match []int) bool {
		seen++
		if seen >= n {
			dst, tooLarge = appendExpanded(append(dst, s[copied:match[0]]...), start, template, s, match)
			copied = match[1]
		}
		return tooLarge == nil && seen != n
	})
	return append(dst, s[copied:]...), cmp.Or(err, tooLarge)
}

// appendExpanded appends template with \1 to \9 and \& filled in, to a value that begins at start.
func appendExpanded(dst []byte, start int, template, s string, match []int) ([]byte, error) {
	for template != "" {
		text, rest, escaped := strings.Cut(template, `\`)
		var inserted string
		switch {
		case !escaped:
		case rest != "" && rest[0] == '&':
			inserted, rest = s[match[0]:match[1]], rest[1:]
		case rest != "" && rest[0] >= '1' && rest[0] <= '9':
			if at := 2 * int(rest[0]-'0'); at < len(match) && match[at] >= 0 {
				inserted = s[match[at]:match[at+1]]
			}
			rest = rest[1:]
		default:
			inserted, rest = `\`, strings.TrimPrefix(rest, `\`)
		}
		if err := column.CheckSize(len(dst)-start+len(text)+len(inserted), start); err != nil {
			return nil, err
		}
		dst, template = append(append(dst, text...), inserted...), rest
	}
	return dst, nil
}

func notGlobal(function string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `%s() does not support the "global" option`, function)
}
