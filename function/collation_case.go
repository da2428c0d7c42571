package function

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/arith"
)

// A collation also says which characters are letters, and what their cases are.

// ReadsCase reports whether s changes the case of text, or is ILIKE.
func (s *Scalar) ReadsCase() bool {
	return slices.Contains([]string{"lower", "upper", "initcap", "casefold", "~~*", "!~~*"}, s.Name) &&
		s.Args[0].Kind.IsString()
}

func languageOf(collation string) string {
	base, _, _ := strings.Cut(strings.ReplaceAll(collation, "_", "-"), "-")
	return base
}

// isTurkic reports whether I and i are not each other's cases.
func isTurkic(collation string) bool {
	return languageOf(collation) == "tr" || languageOf(collation) == "az"
}

func hasDefaultCase(collation string) bool {
	return collation != column.CCollation && collation != column.FullUnicodeCollation && !isICU(collation) &&
		!isTurkic(collation)
}

// caseRules are a collation's mappings, for one goroutine.
type caseRules struct {
	lower, upper, title, fold func(string) string
	inWord                    func(rune) bool
}

func newCaseRules(collation string) caseRules {
	each := func(change func(rune) rune) func(string) string {
		return func(s string) string { return strings.Map(change, s) }
	}
	switch {
	case collation == column.CCollation:
		ascii := func(change func(rune) rune) func(string) string {
			return each(func(r rune) rune {
				if r >= utf8.RuneSelf {
					return r
				}
				return change(r)
			})
		}
		lower, upper := ascii(unicode.ToLower), ascii(unicode.ToUpper)
		return caseRules{
			lower, upper, upper, lower, func(r rune) bool { return r < utf8.RuneSelf && isAlphanumeric(r) },
		}
	case collation != column.FullUnicodeCollation && !isICU(collation):
		lower, upper := each(unicode.TurkishCase.ToLower), each(unicode.TurkishCase.ToUpper)
		return caseRules{lower, upper, upper, lower, isAlphanumeric}
	}
	tag := language.Und
	if isICU(collation) {
		tag = language.Make(collation)
	}
	rules := caseRules{cases.Lower(tag).String, cases.Upper(tag).String, cases.Title(tag).String, cases.Fold().String,
		isAlphanumeric}
	if fold := rules.fold; isTurkic(collation) {
		dots := strings.NewReplacer("I", "ı", "İ", "i")
		rules.fold = func(s string) string { return fold(dots.Replace(s)) }
	}
	return rules
}

// capitalize puts the first character of each word in title case, and the others in lower case.
func (c caseRules) capitalize(s string, joins func(before, between, after rune) bool) string {
	var result strings.Builder
	runes := []rune(s)
	for from := 0; from < len(runes); {
		to := from + 1
		for to < len(runes) &&
			(c.inWord(runes[to-1]) && c.inWord(runes[to]) || joins != nil && c.joinsAt(runes, to, joins)) {
			to++
		}
		first := c.title(string(runes[from]))
		whole, head := c.lower(string(runes[from:to])), c.lower(string(runes[from]))
		result.WriteString(first + strings.TrimPrefix(whole, head))
		from = to
	}
	return result.String()
}

// joinsAt reports whether a mark at position i, or just before it, is inside a word.
func (c caseRules) joinsAt(runes []rune, i int, joins func(before, between, after rune) bool) bool {
	at := func(i int) rune {
		if i < 0 || i >= len(runes) {
			return ' '
		}
		return runes[i]
	}
	return c.inWord(at(i-1)) && joins(at(i-1), at(i), at(i+1)) || c.inWord(at(i)) && joins(at(i-2), at(i-1), at(i))
}

// joinsWords has the rules of Unicode's word boundaries that ICU's title case follows.
func joinsWords(before, between, after rune) bool {
	switch {
	case between == '_', unicode.IsMark(between):
		return true
	case unicode.IsLetter(before) && unicode.IsLetter(after):
		return strings.ContainsRune("'.‘’·", between)
	}
	return unicode.IsDigit(before) && unicode.IsDigit(after) && strings.ContainsRune("'.,;", between)
}

// withCaseOf returns a function that ReadsCase as it is in a collation. Most agree on ASCII.
func (s *Scalar) withCaseOf(collation string) *Scalar {
	collated := *s
	collated.Kernel, collated.Collation = nil, collation
	collated.NewKernel = func() Kernel {
		usual, own := s.kernel(), s.caseKernel(collation)
		if isTurkic(collation) || s.Name == "initcap" && isICU(collation) {
			return own
		}
		return func(args []*column.Vector, out *column.Vector) error {
			if column.IsASCII(args[0]) && column.IsASCII(args[len(args)-1]) {
				return usual(args, out)
			}
			return own(args, out)
		}
	}
	return &collated
}

func (s *Scalar) caseKernel(collation string) Kernel {
	rules := newCaseRules(collation)
	changing := func(change func(string) string) Kernel {
		return rewriteText(func(dst []byte, s string) []byte { return append(dst, change(s)...) })
	}
	switch s.Name {
	case "lower":
		return changing(rules.lower)
	case "upper":
		return changing(rules.upper)
	case "casefold":
		return changing(rules.fold)
	case "initcap":
		if isICU(collation) {
			return changing(func(s string) string { return rules.capitalize(s, joinsWords) })
		}
		return changing(func(s string) string { return rules.capitalize(s, nil) })
	}
	like, _ := ResolveScalar(strings.TrimSuffix(s.Name, "*"), takes(tText, tText)) // ILIKE is LIKE in lower case
	lower, match, lowered := changing(rules.lower), like.kernel(), []*column.Vector{{}, {}}
	return func(args []*column.Vector, out *column.Vector) error {
		for i, v := range lowered {
			v.Reset(tText, out.Len())
			if err := lower(args[i:i+1], v); err != nil {
				return err
			}
		}
		return match(lowered, out)
	}
}

// IsRegexp reports whether a function matches its first argument with the regular expression that is its second.
func IsRegexp(name string, args []column.Type) bool {
	matches := strings.HasPrefix(name, "regexp_") ||
		slices.Contains([]string{"~", "!~", "~*", "!~*", "substring"}, name)
	return matches && len(args) > 1 && args[0].Kind.IsString() && args[1].Kind.IsString()
}

// readsClasses matches the parts of a regular expression whose meaning a collation bears on.
var readsClasses = regexp.MustCompile(`\\[wWsSdDmMyY]|\[:|\(\?[a-z]*i`)

// RegexpGuard returns a function that passes a string on, unless a regular expression could match it
// otherwise in a collation than in the default one, which is all that the matcher knows. It returns nil
// if no string could. The pattern is null if it is not known yet.
func RegexpGuard(collation string, pattern column.Value, ignoresCase bool) (*Scalar, error) {
	if hasDefaultCase(collation) || !ignoresCase && !pattern.Null && !readsClasses.MatchString(pattern.Bytes) {
		return nil, nil
	}
	if collation == column.CCollation {
		return requireASCII, nil
	}
	if strings.Contains(pattern.Bytes, "[:punct:]") || ignoresCase && isTurkic(collation) {
		return nil, sqlerr.Unsupported(`this regular expression in the collation "%s"`, CollationName(collation))
	}
	return requireASCIIDigits, nil
}

var (
	requireASCII       = characterGuard("require_ascii", func(rune) bool { return true })
	requireASCIIDigits = characterGuard("require_ascii_digits", unicode.IsDigit)
)

// characterGuard makes a function that fails on those characters beyond ASCII that are in doubt.
func characterGuard(name string, inDoubt func(rune) bool) *Scalar {
	return &Scalar{Name: name, Args: takes(Any), Result: tText,
		Kernel: func(args []*column.Vector, out *column.Vector) error {
			for i, plain := 0, column.IsASCII(args[0]); !plain && i < out.Len(); i++ {
				for _, r := range args[0].Text(i) {
					if r >= utf8.RuneSelf && inDoubt(r) {
						return sqlerr.Unsupported(
							"matching %q with a character class, or without regard to case, in this collation", r).
							WithHint(`Use COLLATE "default".`)
					}
				}
			}
			return arith.Identity(args, out)
		}}
}
