// Package console runs scripts in a session, printing their output as psql does.
package console

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session"
)

// Console is a session and the place where its output goes.
type Console struct {
	session *session.Session
	// out keeps its first error for Flush, which follows each statement.
	out     *bufio.Writer
	notices io.Writer
	options Options
}

// Dialect is a value of sql_dialect.
type Dialect string

// The dialects.
const (
	PostgreSQL Dialect = "postgresql"
	MySQL      Dialect = "mysql"
)

// Options say how a console reads scripts and prints results.
type Options struct {
	Dialect   Dialect
	Variables Variables
	Format    Format
	// Quiet leaves out command tags, as the formats other than Table always do.
	Quiet bool
}

// ErrUncommitted is the fault of scripts that leave a transaction open.
var ErrUncommitted = errors.New("the script ended before COMMIT, so its last transaction was rolled back")

// New returns a console that prints results and command tags to out.
func New(s *session.Session, out, notices io.Writer) *Console {
	return &Console{session: s, out: bufio.NewWriter(out), notices: notices}
}

// Configure applies options to the scripts that follow.
func (c *Console) Configure(ctx context.Context, options Options) error {
	c.options = options
	if options.Dialect != MySQL {
		return nil
	}
	return c.session.Run(ctx, "SET sql_dialect = mysql", &output{Console: c, untagged: true})
}

// Finish does what the scripts have left for their end.
func (c *Console) Finish(ctx context.Context) error {
	if err := c.session.FinishMySQL(ctx, &output{Console: c}); err != nil {
		return &Error{script: "<end of scripts>", cause: sqlerr.From(err)}
	}
	return nil
}

// Run runs a script's statements one by one. The first to fail gives an *Error that has
// the script's name. COPY FROM STDIN reads copyData, or if that is nil, the script's
// next lines, up to one that holds only \.
func (c *Console) Run(ctx context.Context, name string, text, copyData io.Reader) error {
	script := newScript(text, c.options.Variables)
	untagged := c.options.Quiet || c.options.Format == CSV || c.options.Format == JSON
	for {
		statement, err := script.next(c.session.SpeaksMySQL())
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = c.session.Run(ctx, statement.text,
				&output{Console: c, script: script, copyData: copyData, untagged: untagged})
		}
		if err := c.out.Flush(); err != nil {
			return err
		}
		if err != nil {
			return &Error{script: name, statement: statement, cause: sqlerr.From(err)}
		}
	}
}

// output is the session.Client of one statement.
type output struct {
	*Console
	script   *script
	copyData io.Reader

	printer  printer
	untagged bool
}

func (o *output) Columns(columns []session.Column) {
	o.printer = newPrinter(o.options.Format, o.out, columns, o.session.Style())
}

func (o *output) Rows(batch *column.Batch) error { return o.printer.add(batch) }

func (o *output) Complete(tag string) {
	switch {
	case o.printer != nil:
		o.printer.finish()
		o.printer = nil
	case tag != "" && !o.untagged:
		_, _ = o.out.WriteString(tag + "\n")
	}
}

func (o *output) Notice(severity session.Severity, notice *sqlerr.Error) {
	_, _ = io.WriteString(o.notices, string(severity)+":  "+notice.Message+details(notice)+"\n")
}

func (o *output) CopyIn(context.Context, int, bool) (io.ReadCloser, error) {
	if o.copyData != nil {
		return io.NopCloser(o.copyData), nil
	}
	return io.NopCloser(&inlineData{script: o.script}), nil
}

func (o *output) CopyOut(int, bool) io.WriteCloser {
	o.untagged = true
	return flushCloser{o.out}
}

type flushCloser struct{ *bufio.Writer }

func (f flushCloser) Close() error { return f.Flush() }
