package sqllogictest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// shownLines is how much of a wrong result a failure quotes.
const shownLines = 20

// Runner runs files against one server. Goroutines may share it.
type Runner struct {
	// Server says how to connect. Its RuntimeParams are each file's settings.
	Server *pgconn.Config
	// Timeout, if set, limits one record. A file ends at a record that takes longer.
	Timeout time.Duration
	// Rewrite takes the server's rows, counts and SQLSTATEs as the expected ones.
	// An error where none is expected, or the reverse, is still a failure.
	Rewrite bool
	// ThroughViews reads each query through a view that has been printed and defined again.
	ThroughViews bool
}

// Report is how one file fared.
type Report struct {
	Passed, Skipped int
	Failures        []Failure
	// Text is the file, with any changes that Runner.Rewrite made.
	Text string
}

// Failure is a record that did not give what the file expects.
type Failure struct {
	File    string
	Line    int
	SQL     string
	Problem string
}

func (f Failure) String() string {
	return fmt.Sprintf("%s:%d: %s\n\t%s", f.File, f.Line, f.Problem, strings.ReplaceAll(f.SQL, "\n", "\n\t"))
}

// Run runs a file on a connection of its own, in a fresh schema that it drops
// afterwards. An error means that the file could not be run to its end.
func (r *Runner) Run(ctx context.Context, file *File) (report Report, err error) {
	schema := "slt_" + strings.ToLower(rand.Text()[:12])
	config := r.Server.Copy()
	config.RuntimeParams["search_path"] = schema
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return report, err
	}
	run := fileRun{Runner: r, file: file, conn: conn, labels: make(map[string]string)}
	if err := conn.Exec(ctx, "CREATE SCHEMA "+schema).Close(); err != nil {
		return report, errors.Join(err, conn.Close(ctx))
	}
	if err = run.all(ctx); err != nil {
		_ = conn.CancelRequest(context.WithoutCancel(ctx)) // in case a record is still running
	}
	run.report.Text = strings.Join(append(run.rewritten, file.lines[run.copied:]...), "\n")
	_ = conn.Close(ctx) // it may be lost already
	return run.report, errors.Join(err, r.dropSchema(context.WithoutCancel(ctx), schema))
}

// dropSchema uses a new connection, as the file may have left its own in any state.
func (r *Runner) dropSchema(ctx context.Context, schema string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, r.Server)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, "DROP SCHEMA IF EXISTS "+schema+" CASCADE").Close(), conn.Close(ctx))
}

type fileRun struct {
	*Runner
	file *File
	conn *pgconn.PgConn
	// labels has the hash of the first result under each label.
	labels map[string]string
	report Report
	// rewritten stands for the file's first copied lines.
	rewritten []string
	copied    int
}

func (f *fileRun) all(ctx context.Context) error {
	engines := []string{"postgresql"}
	if f.conn.Exec(ctx, "SHOW apt_nodes").Close() == nil {
		engines = append(engines, "tutti")
	}
	for i := range f.file.records {
		r := &f.file.records[i]
		switch {
		case !r.appliesTo(engines):
			f.report.Skipped++
		case r.kind == haltRecord:
			return nil
		default:
			if err := f.one(ctx, r); err != nil {
				return fmt.Errorf("%s:%d: %w", f.file.Name, r.header+1, err)
			}
		}
	}
	return nil
}

func (f *fileRun) one(ctx context.Context, r *record) error {
	if f.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.Timeout)
		defer cancel()
	}
	a, err := f.ask(ctx, r)
	if err != nil {
		return err
	}
	if problem := f.judge(r, a); problem != "" {
		f.report.Failures = append(f.report.Failures, Failure{f.file.Name, r.header + 1, r.sql, problem})
	} else {
		f.report.Passed++
	}
	return nil
}

func (f *fileRun) ask(ctx context.Context, r *record) (answer, error) {
	if f.ThroughViews {
		return f.askThroughView(ctx, r)
	}
	return ask(ctx, f.conn, r.sql, r.tail)
}

// judge says what is wrong with an answer, if anything.
func (f *fileRun) judge(r *record, a answer) string {
	switch {
	case a.failure != nil && !r.fails:
		return fmt.Sprintf("error %s: %s", a.failure.Code, a.failure.Message)
	case a.failure == nil && r.fails:
		return strings.TrimSpace("succeeded, expected error " + r.code)
	case r.fails && f.Rewrite && r.code != a.failure.Code:
		directive := strings.Fields(f.file.lines[r.header])[0]
		f.replace(r.header, r.header+1, directive+" error "+a.failure.Code)
	case r.fails && r.code != "" && r.code != a.failure.Code:
		return fmt.Sprintf("error %s: %s, expected error %s", a.failure.Code, a.failure.Message, r.code)
	case r.fails:
	case r.kind == queryRecord:
		return f.judgeRows(r, a)
	case r.count != "":
		return f.judgeCount(r, a.tag)
	}
	return ""
}

func (f *fileRun) judgeCount(r *record, tag string) string {
	switch count := tag[strings.LastIndexByte(tag, ' ')+1:]; {
	case count == r.count:
	case f.Rewrite:
		f.replace(r.header, r.header+1, "statement count "+count)
	default:
		return fmt.Sprintf("tag %q, expected a count of %s", tag, r.count)
	}
	return ""
}

func (f *fileRun) judgeRows(r *record, a answer) string {
	if r.types != "" && len(r.types) != a.columns {
		return fmt.Sprintf("%d columns, expected %d", a.columns, len(r.types))
	}
	got := newResult(r, a.rows)
	if r.label != "" {
		first, seen := f.labels[r.label]
		switch {
		case !seen:
			f.labels[r.label] = got.hash()
		case first != got.hash():
			return "result differs from the first one labelled " + r.label
		}
		if r.sqlEnd == r.end {
			return "" // the label is all that is expected
		}
	}
	switch {
	case got.matches(r.tail):
	case f.Rewrite:
		f.replace(r.sqlEnd, r.end, slices.Insert(got.lines(r), 0, separator)...)
	default:
		return fmt.Sprintf("wrong result\n  got:%s\n  expected:%s", quote(got.lines(r)), quote(r.tail))
	}
	return ""
}

// replace changes some of the file's lines. Calls come in the file's order.
func (f *fileRun) replace(from, to int, lines ...string) {
	f.rewritten = append(append(f.rewritten, f.file.lines[f.copied:from]...), lines...)
	f.copied = to
}

func quote(lines []string) string {
	const indent = "\n    "
	if len(lines) == 0 {
		return " no rows"
	}
	text := indent + strings.Join(lines[:min(len(lines), shownLines)], indent)
	if len(lines) > shownLines {
		text += fmt.Sprintf("%s... and %d more", indent, len(lines)-shownLines)
	}
	return text
}
