// Package sqllogictest runs files in the sqllogictest format against any server that
// speaks PostgreSQL's protocol. README.md gives the format and our additions to it.
package sqllogictest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// separator stands between a record's SQL and its results or data.
const separator = "----"

// File is a parsed test file.
type File struct {
	Name    string
	lines   []string
	records []record
}

type recordKind uint8

const (
	statementRecord recordKind = iota
	queryRecord
	haltRecord
)

type sortMode string

const (
	noSort    sortMode = "nosort"
	rowSort   sortMode = "rowsort"
	valueSort sortMode = "valuesort"
)

type record struct {
	kind recordKind
	// These are positions in File.lines: the first line, the one after the SQL, and the one after the record.
	header, sqlEnd, end int
	skipIf, onlyIf      []string
	sql                 string
	// tail is what follows the separator: a query's results, or a statement's COPY data.
	tail []string

	// fails says that an error is expected, and code, if set, which one.
	fails bool
	code  string
	// count, if set, is the number of rows that a statement's tag must give.
	count string

	// types has a letter for each column. It is empty if all are text.
	types         string
	sort          sortMode
	label         string
	hashThreshold int
}

var (
	sqlState    = regexp.MustCompile(`^[0-9A-Z]{5}$`)
	typeLetters = regexp.MustCompile(`^[IRT]+$`)
)

// Parse parses a file's text. Errors begin "name:line: ".
func Parse(name, text string) (*File, error) {
	f := &File{Name: name, lines: strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")}
	var next record
	for i := 0; i < len(f.lines); i++ {
		line, _, _ := strings.Cut(f.lines[i], "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		begins, err := next.readDirective(words)
		if err == nil && begins {
			err = next.readBody(f.lines, i)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		if begins {
			f.records = append(f.records, next)
			i, next = next.end-1, record{hashThreshold: next.hashThreshold}
		}
	}
	return f, nil
}

// readDirective reports whether the line begins the record, or only prepares for it.
func (r *record) readDirective(words []string) (begins bool, err error) {
	args := words[1:]
	switch directive := words[0]; {
	case directive == "skipif" && len(args) == 1:
		r.skipIf = append(r.skipIf, args[0])
	case directive == "onlyif" && len(args) == 1:
		r.onlyIf = append(r.onlyIf, args[0])
	case directive == "hash-threshold" && len(args) == 1:
		r.hashThreshold, err = strconv.Atoi(args[0])
	case directive == "halt" && len(args) == 0:
		r.kind = haltRecord
		return true, nil
	case directive == "statement" && r.readStatement(args), directive == "query" && r.readQuery(args):
		return true, nil
	default:
		err = fmt.Errorf("cannot understand %q", strings.Join(words, " "))
	}
	return false, err
}

func (r *record) readStatement(args []string) bool {
	r.kind = statementRecord
	if len(args) == 2 && args[0] == "count" {
		r.count = args[1]
		return true
	}
	return slices.Equal(args, []string{"ok"}) || r.readError(args)
}

func (r *record) readError(args []string) bool {
	if len(args) == 2 && sqlState.MatchString(args[1]) {
		r.code, args = args[1], args[:1]
	}
	r.fails = slices.Equal(args, []string{"error"})
	return r.fails
}

func (r *record) readQuery(args []string) bool {
	r.kind, r.sort = queryRecord, noSort
	if len(args) > 0 && args[0] == "error" {
		return r.readError(args)
	}
	if len(args) > 0 && typeLetters.MatchString(args[0]) {
		r.types, args = args[0], args[1:]
	}
	if len(args) > 0 {
		r.sort = sortMode(args[0])
	}
	if len(args) > 1 {
		r.label = args[1]
	}
	return len(args) <= 2 && (r.sort == noSort || r.sort == rowSort || r.sort == valueSort)
}

// readBody reads up to the next blank line.
func (r *record) readBody(lines []string, header int) error {
	r.header, r.end = header, header+1
	if r.kind == haltRecord {
		return nil
	}
	for r.end < len(lines) && lines[r.end] != "" {
		r.end++
	}
	r.sqlEnd = r.end
	if i := slices.Index(lines[header:r.end], separator); i >= 0 {
		r.sqlEnd = header + i
		r.tail = lines[r.sqlEnd+1 : r.end]
	}
	if r.sql = strings.Join(lines[header+1:r.sqlEnd], "\n"); r.sql == "" {
		return errors.New("the record has no SQL")
	}
	return nil
}

// appliesTo reports whether the record is for a server that goes by these names.
func (r *record) appliesTo(engines []string) bool {
	is := func(name string) bool { return slices.Contains(engines, name) }
	isNot := func(name string) bool { return !is(name) }
	return !slices.ContainsFunc(r.skipIf, is) && !slices.ContainsFunc(r.onlyIf, isNot)
}
