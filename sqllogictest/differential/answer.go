package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tutti-sql/tutti/sqllogictest/differential/randomsql"
)

// answer is what a server said to a query.
type answer struct {
	// heading has each column's name, type and modifier.
	heading string
	rows    [][]string
	// calls is how often a Counted query called nextval.
	calls   string
	failure *pgconn.PgError
}

// Verdict is how two answers compare.
type Verdict uint8

// The verdicts. README.md says when an error on one side is allowed.
const (
	SameRows Verdict = iota
	NoRows
	BothFail
	OnlyPostgresFails
	OnlyTuttiFails
	// NoReference says that PostgreSQL cannot plan the query, or takes too long.
	NoReference
	Different
)

func (v Verdict) String() string {
	return [...]string{
		"same rows", "both empty", "both fail", "allowed error on PostgreSQL alone", "allowed error on Tutti alone",
		"PostgreSQL cannot answer", "different",
	}[v]
}

// hasNoReference reports whether PostgreSQL met one of its own limits or faults.
func (a answer) hasNoReference() bool {
	const timedOut, internal = "57014", "XX000"
	return a.failure != nil && (a.failure.Code == timedOut || a.failure.Code == internal ||
		strings.HasPrefix(a.failure.Message, "FULL JOIN is only supported"))
}

var unsupportedValue = regexp.MustCompile(`^(unit |cannot convert |timestamps cannot be binned)`)

// dependsOnRows reports whether the answer is an error that some value or row count raises.
func (a answer) dependsOnRows() bool {
	if a.failure == nil {
		return false
	}
	const severalRows, tooLarge, unsupported = "21000", "54000", "0A000"
	code, message := a.failure.Code, a.failure.Message
	return strings.HasPrefix(code, "22") || code == severalRows || code == tooLarge ||
		code == unsupported && unsupportedValue.MatchString(message)
}

// compare judges Tutti's answer by PostgreSQL's, and describes any difference.
func compare(q randomsql.Query, want, got answer) (Verdict, string) {
	switch {
	case want.failure != nil || got.failure != nil:
		return compareFailures(q.Errors, want, got), fmt.Sprintf("PostgreSQL: %s\nTutti: %s", want.summary(),
			got.summary())
	case want.heading != got.heading:
		return Different, fmt.Sprintf("columns on PostgreSQL: %s\ncolumns on Tutti: %s", want.heading, got.heading)
	case want.calls != got.calls:
		return Different, fmt.Sprintf("calls on PostgreSQL: %s\ncalls on Tutti: %s", want.calls, got.calls)
	}
	wanted, given := want.lines(-1), got.lines(-1)
	slices.Sort(wanted)
	slices.Sort(given)
	if !slices.Equal(wanted, given) {
		return Different, fmt.Sprintf("only on PostgreSQL, of %s:%s\nonly on Tutti, of %s:%s",
			want.summary(), excerpt(surplus(wanted, given)), got.summary(), excerpt(surplus(given, wanted)))
	}
	if q.Ordered > 0 {
		wanted, given = want.lines(q.Ordered), got.lines(q.Ordered)
		for i := range wanted {
			if wanted[i] != given[i] {
				return Different, fmt.Sprintf("order from row %d on PostgreSQL:%s\non Tutti:%s", i+1,
					excerpt(wanted[i:]), excerpt(given[i:]))
			}
		}
	}
	if len(wanted) == 0 {
		return NoRows, ""
	}
	return SameRows, ""
}

func compareFailures(promise randomsql.Errors, want, got answer) Verdict {
	both := want.failure != nil && got.failure != nil
	switch {
	case promise == randomsql.Impossible, want.failure != nil && strings.HasPrefix(want.failure.Code, "42"):
		return Different // if PostgreSQL fails, the generator or a NeverFails in the function table is wrong
	case both && want.failure.Code == got.failure.Code,
		both && promise != randomsql.Determined && want.dependsOnRows() && got.dependsOnRows():
		return BothFail
	case promise >= randomsql.OrderDependent && got.failure == nil && want.dependsOnRows():
		return OnlyPostgresFails
	case promise == randomsql.OrderDependent && want.failure == nil && got.dependsOnRows():
		return OnlyTuttiFails
	}
	return Different
}

func (a answer) summary() string {
	if a.failure != nil {
		return fmt.Sprintf("error %s: %s", a.failure.Code, a.failure.Message)
	}
	return fmt.Sprint(len(a.rows), " rows")
}

// lines spells that many leading columns of each row, or all if the number is negative.
func (a answer) lines(columns int) []string {
	lines := make([]string, len(a.rows))
	for i, row := range a.rows {
		if columns >= 0 {
			row = row[:columns]
		}
		lines[i] = strings.Join(row, ", ")
	}
	return lines
}

// surplus returns the lines that are in a more often than in b.
func surplus(a, b []string) []string {
	counts := map[string]int{}
	for _, line := range b {
		counts[line]++
	}
	return slices.DeleteFunc(slices.Clone(a), func(line string) bool { counts[line]--; return counts[line] >= 0 })
}

func excerpt(lines []string) string {
	const shown = 4
	var text strings.Builder
	for _, line := range lines[:min(len(lines), shown)] {
		text.WriteString(" (" + line + ")")
	}
	if len(lines) > shown {
		fmt.Fprintf(&text, " and %d more", len(lines)-shown)
	}
	return text.String()
}
