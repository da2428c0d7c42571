package sqllogictest

import (
	"crypto/md5"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var hashLine = regexp.MustCompile(`^\d+ values hashing to [0-9a-f]{32}$`)

// result is a query's rows, formatted and sorted as its record says.
type result [][]string

func newResult(r *record, rows [][]*string) result {
	formatted := make(result, len(rows))
	for i, row := range rows {
		for column, value := range row {
			letter := byte('T')
			if r.types != "" {
				letter = r.types[column]
			}
			formatted[i] = append(formatted[i], formatValue(letter, value))
		}
	}
	if r.sort == valueSort {
		formatted = slices.Collect(slices.Chunk(formatted.values(), 1))
	}
	if r.sort != noSort {
		slices.SortFunc(formatted, slices.Compare)
	}
	return formatted
}

func (r result) values() []string { return slices.Concat(r...) }

func (r result) rowLines() []string {
	lines := make([]string, len(r))
	for i, row := range r {
		lines[i] = strings.Join(row, " ")
	}
	return lines
}

func (r result) hash() string {
	values, sum := r.values(), md5.New()
	for _, value := range values {
		sum.Write([]byte(value + "\n"))
	}
	return fmt.Sprintf("%d values hashing to %x", len(values), sum.Sum(nil))
}

// matches takes expected lines in any of the three forms: a hash, a value a line, or a row a line.
func (r result) matches(expected []string) bool {
	if isHash(expected) {
		return r.hash() == expected[0]
	}
	return slices.Equal(expected, r.values()) || slices.Equal(expected, r.rowLines())
}

// lines spells the result as the record should.
func (r result) lines(of *record) []string {
	if isHash(of.tail) || of.hashThreshold > 0 && len(r.values()) > of.hashThreshold {
		return []string{r.hash()}
	}
	return r.rowLines()
}

func isHash(lines []string) bool { return len(lines) == 1 && hashLine.MatchString(lines[0]) }

func formatValue(letter byte, value *string) string {
	switch {
	case value == nil:
		return "NULL"
	case *value == "":
		return "(empty)"
	case letter != 'T':
		if text, isNumber := formatNumber(letter, *value); isNumber {
			return text
		}
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '@'
		}
		return r
	}, *value)
}

func formatNumber(letter byte, text string) (string, bool) {
	switch text {
	case "t":
		text = "1"
	case "f":
		text = "0"
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil, math.IsNaN(number), math.IsInf(number, 0):
		return "", false
	case letter == 'R':
		return strconv.FormatFloat(number, 'f', 3, 64), true
	case strings.ContainsAny(text, "eE"):
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	// The digits are cut, not converted, so that a long number keeps all of its own.
	whole, _, _ := strings.Cut(text, ".")
	if whole == "-0" {
		return "0", true
	}
	return whole, true
}
