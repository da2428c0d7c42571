package function

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func declareUnicode(t *table) {
	one := takes(tText)
	for form := range 2 {
		args := takes(tText, tText)[:1+form]
		t.scalar("normalize", args, tText, normalizeText, "Converts to a Unicode normal form.")
		t.scalar("is_normalized", args, tBool, isNormalized, "Is IS NORMALIZED.")
	}
	t.scalar("casefold", one, tText, changeCase('A', foldCase), "Removes differences of case.").neverFails()
	t.scalar("unistr", one, tText, unescapeUnicode, "Replaces Unicode escapes.")

}

func foldCase(r rune) rune {
	if unicode.SimpleFold(r) == r { // such as the Turkish dotless i
		return r
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

func normalForm(args []*column.Vector, row int) (norm.Form, error) {
	name := textOr(args, 1, row, "NFC")
	for form, known := range [...]string{norm.NFC: "NFC", norm.NFD: "NFD", norm.NFKC: "NFKC", norm.NFKD: "NFKD"} {
		if strings.EqualFold(name, known) {
			return norm.Form(form), nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidParameterValue, "invalid normalization form: %s", name)
}

func normalizeText(args []*column.Vector, out *column.Vector) error {
	var normal []byte // Append would join a value to the one before it
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		form, err := normalForm(args, i)
		normal = form.AppendString(normal[:0], args[0].Text(i))
		return append(dst, normal...), err
	})
}

func isNormalized(args []*column.Vector, out *column.Vector) error {
	return buildWords(out, func(i int) (int64, error) {
		form, err := normalForm(args, i)
		return simd.Bit(form.IsNormalString(args[0].Text(i))), err
	})
}

func unescapeUnicode(args []*column.Vector, out *column.Vector) error {
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		for s := args[0].Text(i); ; {
			plain, _, found := strings.Cut(s, `\`)
			dst = append(dst, plain...)
			if !found {
				return dst, nil
			}
			r, rest, err := cutUnicodeEscape(s[len(plain):])
			if err == nil && utf16.IsSurrogate(r) {
				var low rune
				low, rest, _ = cutUnicodeEscape(rest) // a bad escape gives 0, which is no second half
				if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
					err = sqlerr.New(sqlerr.SyntaxError, "invalid Unicode surrogate pair")
				}
			}
			if err != nil {
				return nil, err
			}
			dst, s = utf8.AppendRune(dst, r), rest
		}
	})
}

func cutUnicodeEscape(s string) (r rune, rest string, err error) {
	if rest, ok := strings.CutPrefix(s, `\\`); ok {
		return '\\', rest, nil
	}
	for _, form := range [...]struct {
		prefix string
		digits int
	}{{`\`, 4}, {`\u`, 4}, {`\+`, 6}, {`\U`, 8}} {
		rest, ok := strings.CutPrefix(s, form.prefix)
		if !ok || len(rest) < form.digits {
			continue
		}
		switch n, err := strconv.ParseUint(rest[:form.digits], 16, 32); {
		case err != nil:
		case n == 0 || n > unicode.MaxRune:
			return 0, "", sqlerr.New(sqlerr.InvalidParameterValue, "invalid Unicode code point: %04X", n)
		default:
			return rune(n), rest[form.digits:], nil
		}
	}
	return 0, "", sqlerr.New(sqlerr.SyntaxError, "invalid Unicode escape")
}
