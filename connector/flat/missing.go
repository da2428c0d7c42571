package flat

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
)

// missingWords are how programs and people write that there is no value, in any case.
var missingWords = []string{
	"NA", "N/A", "N.A.", "#N/A", "<NA>", "NaT", "NULL", "(null)", "None", "nil", `\N`, "-", "--", "–", "?", ".",
}

// isMissingWord leaves NaN to be the number that it is in SQL. Python's nan is a missing value.
func isMissingWord(s string) bool {
	const longest = len("(null)")
	if s == "" || len(s) > longest || s[len(s)-1]-'0' <= 9 {
		return false
	}
	matches := func(word string) bool { return len(word) == len(s) && strings.EqualFold(word, s) }
	return s == "nan" || slices.ContainsFunc(missingWords, matches)
}

// markMissing makes null the values that are missing words.
func markMissing(values *column.Vector) {
	for i := range values.Words {
		if !values.IsNull(i) && isMissingWord(trim(values.Text(i))) {
			values.SetNull(i)
		}
	}
}
