package function

import (
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/regex"
)

func declareLike(t *table) {
	complete := func(pattern column.Value) bool { return !strings.HasSuffix(pattern.Bytes, `\`) }
	for _, subject := range takes(tText, tChar) { // the padding of a char counts
		args := takes(subject, tText)
		t.scalar("~~", args, tBool, nil, "LIKE.").stateful(newLike).safeWith(1, complete)
		t.scalar("!~~", args, tBool, nil, "NOT LIKE.").stateful(negatedMatch(newLike)).safeWith(1, complete)
		t.scalar("~~*", args, tBool, nil, "ILIKE.").stateful(newFoldedLike).safeWith(1, complete)
		t.scalar("!~~*", args, tBool, nil, "NOT ILIKE.").stateful(negatedMatch(newFoldedLike)).safeWith(1, complete)
	}
	t.scalar("like_escape", takes(tText, tText), tText, rewritePattern(appendLikeEscaped),
		"Makes a LIKE pattern use backslash as its escape.")
}

func negatedMatch(newKernel func() Kernel) func() Kernel {
	return func() Kernel {
		match := newKernel()
		return func(args []*column.Vector, out *column.Vector) error {
			err := match(args, out)
			for i := range out.Words {
				out.Words[i] ^= 1
			}
			return err
		}
	}
}

func newFoldedLike() Kernel {
	like, folded := newLike(), []*column.Vector{{}, {}}
	window := []*column.Vector{{}}
	return func(args []*column.Vector, out *column.Vector) error {
		for i, arg := range args {
			window[0].View(arg, 0, arg.Len())
			if arg.Const {
				window[0].View(arg, 0, 1)
			}
			v := folded[i]
			v.Reset(tText, window[0].Len())
			if err := lowerCase(window, v); err != nil {
				return err
			}
			for v.Const = arg.Const; v.Len() < arg.Len(); {
				v.Words = append(v.Words, v.Words[0])
			}
		}
		return like(folded, out)
	}
}

func newLike() Kernel {
	const maxKnown, maxKnownBytes = 1 << 12, 256
	p, known := compileLike(""), map[string]*likePattern{} // a join gives the same few in turn
	return func(args []*column.Vector, out *column.Vector) error {
		subjects, patterns := args[0], args[1]
		for i := range out.Words {
			if source := patterns.Text(i); source != p.source {
				p = known[source]
				if p == nil {
					p = compileLike(strings.Clone(source))
					if len(known) < maxKnown && len(source) <= maxKnownBytes {
						known[p.source] = p
					}
				}
			}
			if patterns.Const && !p.danglingEscape {
				p.matchAll(subjects, out.Words)
				break
			}
			matched := p.match(subjects.Text(i))
			if matched && p.danglingEscape {
				return sqlerr.New(sqlerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
			}
			out.Words[i] = simd.Bit(matched)
		}
		return nil
	}
}

// rewritePattern makes a kernel of a pattern and an optional escape character.
func rewritePattern(rewrite func(dst []byte, pattern, escape string) ([]byte, error)) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			escape := textOr(args, 1, i, `\`)
			if err := regex.CheckEscape(escape); err != nil {
				return nil, err
			}
			return rewrite(dst, args[0].Text(i), escape)
		})
	}
}

func appendLikeEscaped(dst []byte, pattern, escape string) ([]byte, error) {
	escaped := false
	for _, r := range pattern {
		switch {
		case escaped:
			dst, escaped = utf8.AppendRune(dst, r), false
		case string(r) == escape:
			dst, escaped = append(dst, '\\'), true
		case r == '\\':
			dst = append(dst, `\\`...)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst, nil
}
