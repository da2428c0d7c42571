package kernel

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
)

func stringFunctions() []*function.Scalar {
	return []*function.Scalar{
		declare("substring", takes(tText, tInteger, tInteger), tText, stateless(substring),
			"Takes characters from a position, which counts from the end if negative."),
		declare("substring_index", takes(tText, tText, tInteger), tText, stateless(substringIndex),
			"Takes what comes before or after so many delimiters."),
		declare("trim", takes(tText, tText, tText), tText, stateless(trim),
			"Removes a prefix and a suffix as often as they repeat."),
		declare("json_valid", takes(tText), tBool, stateless(jsonValid), "Tells whether a string is JSON."),
		declare("regexp", takes(tText, tText), tBool, newRegexp, "Matches a regular expression."),
	}
}

func substring(args []*column.Vector, out *column.Vector, i int) error {
	text, position, length := args[0].Text(i), args[1].Words[i], args[2].Words[i]
	if position < 0 {
		position += int64(utf8.RuneCountInString(text)) + 1
	}
	if position <= 0 || position > int64(len(text)) || length <= 0 {
		return setAppended(out, i, out.Data)
	}
	text = text[column.CharOffset(text, int(position-1)):]
	return setAppended(out, i, append(out.Data, text[:column.CharOffset(text, int(min(length, int64(len(text)))))]...))
}

func substringIndex(args []*column.Vector, out *column.Vector, i int) error {
	return setAppended(out, i,
		append(out.Data, beyondDelimiters(args[0].Text(i), args[1].Text(i), args[2].Words[i])...))
}

func beyondDelimiters(text, delimiter string, count int64) string {
	if delimiter == "" || count == 0 {
		return ""
	}
	fromEnd := count < 0
	if fromEnd {
		count += int64(strings.Count(text, delimiter)) + 1
	}
	end := 0
	for ; count > 0; count-- {
		at := strings.Index(text[end:], delimiter)
		if at < 0 {
			return text
		}
		end += at + len(delimiter)
	}
	if fromEnd {
		return text[end:]
	}
	return text[:end-len(delimiter)]
}

func trim(args []*column.Vector, out *column.Vector, i int) error {
	text, prefix, suffix := args[0].Text(i), args[1].Text(i), args[2].Text(i)
	for found := prefix != ""; found; {
		text, found = strings.CutPrefix(text, prefix)
	}
	for found := suffix != ""; found; {
		text, found = strings.CutSuffix(text, suffix)
	}
	return setAppended(out, i, append(out.Data, text...))
}

func jsonValid(args []*column.Vector, out *column.Vector, i int) error {
	setTruth(out, i, json.Valid(args[0].Bytes(i)))
	return nil
}

// newRegexp runs Go's expressions in place of ICU's, and refuses where the two differ: in nested
// sets, in what the named classes hold beyond ASCII, in folding ß, and in what ends a line.
func newRegexp() rowKernel {
	nestedSets := regexp.MustCompile(`&&|--|\[[^\]]*\[[^:]|\[:[<>]:\]`)
	namedClasses := regexp.MustCompile(`\\[dDwWsSbB]|\[:`)
	var compiled *regexp.Regexp
	var hasClasses, seesLines bool
	return func(args []*column.Vector, out *column.Vector, i int) (err error) {
		text, pattern := args[0].Text(i), args[1].Text(i)
		if compiled == nil || compiled.String() != pattern {
			if compiled, err = regexp.Compile(strings.Clone(pattern)); err != nil || nestedSets.MatchString(pattern) {
				compiled = nil
				return sqlerr.Unsupported("the regular expression %q", strings.TrimPrefix(pattern, "(?i)"))
			}
			hasClasses, seesLines = namedClasses.MatchString(pattern), strings.ContainsAny(pattern, ".$")
		}
		switch {
		case hasClasses && utf8.RuneCountInString(text) != len(text):
			return sqlerr.Unsupported("REGEXP with a named class on text that is not ASCII")
		case seesLines && strings.ContainsAny(text, "\n\v\f\r\u0085\u2028\u2029"):
			return sqlerr.Unsupported("REGEXP with . or $ on text that has line breaks")
		case strings.HasPrefix(pattern, "(?i)") && foldsSharpS(text, pattern):
			return sqlerr.Unsupported("REGEXP that may take ß for ss")
		}
		setTruth(out, i, compiled.MatchString(text))
		return nil
	}
}

func foldsSharpS(text, pattern string) bool {
	return strings.Contains(pattern, "ß") ||
		strings.Contains(text, "ß") && strings.Contains(strings.ToLower(pattern), "ss")
}
