package delimited

import (
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// fault is what is wrong with one record of the batch being parsed.
type fault struct {
	row int
	err *sqlerr.Error
	// column and value are set if one field is to blame.
	column *catalog.Column
	value  column.Value
	// fields counts the record's fields if it has too few or too many.
	fields int
	// overLimit says that the record is refused only for those that were passed over before it.
	overLimit bool
}

// ErrUnterminated is the fault of a record with a quote that is never closed.
var ErrUnterminated = connector.BadFormat("unterminated CSV quoted field")

var (
	errMarkerNotAlone = connector.BadFormat("end-of-copy marker is not alone on its line")
	errMarkerEnding   = connector.BadFormat("end-of-copy marker does not match previous newline style")
)

// strayBreak refuses a line break that is not of the kind that ends the first record.
func (f *Format) strayBreak(c byte) *sqlerr.Error {
	name := "newline"
	if c == '\r' {
		name = "carriage return"
	}
	if f.CSV {
		return connector.BadFormat("unquoted %s found in data", name).
			WithHint("Use quoted CSV field to represent %s.", name)
	}
	return connector.BadFormat("literal %s found in data", name).
		WithHint(`Use "\%c" to represent %s.`, translate(c, controls, controlLetters), name)
}

// malformedFault also returns how many of the record's fields are converted before it is refused.
func (p *parser) malformedFault(row int, bad *malformed) (f *fault, converted int) {
	switch {
	case bad.err != nil:
		return &fault{row: row, err: bad.err}, 0
	case bad.fields > p.width:
		return &fault{
			row: row, fields: bad.fields, err: connector.BadFormat("extra data after last expected column"),
		}, 0
	}
	return &fault{
		row: row, fields: bad.fields,
		err: connector.BadFormat(`missing data for column "%s"`, p.columns[bad.fields].Name),
	}, bad.fields
}

func (p *parser) nullFault(row int, c *catalog.Column) *fault {
	err := sqlerr.New(sqlerr.NotNullViolation,
		`null value in column "%s" of relation "%s" violates not-null constraint`, c.Name, p.table)
	err.Table, err.Column = p.table, c.Name
	return &fault{row: row, column: c, value: column.Null, err: err}
}

// describe gives a fault its place in the input, and names the file if there is one.
func (p *parser) describe(f *fault) error {
	err := p.place(f)
	if p.file != "" {
		return err.Within(`file "%s"`, p.file)
	}
	return err
}

// place gives a fault its line and column. As in PostgreSQL, a record of
// several lines goes by the number of its last. The parser is of no use afterwards
// until it is reset.
func (p *parser) place(f *fault) *sqlerr.Error {
	if f.row == noRow {
		return f.err.Within("COPY %s", p.table)
	}
	record, start := p.record(f.row), p.starts[f.row]
	firstLine := p.line + p.ending.count(p.data[:start])
	line := firstLine + p.ending.count(record)
	if invalid := column.CheckUTF8(string(record)); invalid != nil && !f.overLimit {
		if f.err.Code == sqlerr.CharacterNotInRepertoire && f.column != nil {
			return f.err.Within("COPY %s, line %d, column %s", p.table, line, f.column.Name)
		}
		return sqlerr.From(invalid).Within("COPY %s, line %d", p.table, line)
	}
	err := f.err
	if line != firstLine && err.Detail == "" {
		err = err.WithDetail("The record starts on line %d.", firstLine)
	}
	if hint := p.hint(f, record, start); hint != "" {
		err = err.WithHint("%s", hint)
	}
	switch {
	case f.column == nil:
		return err.Within(`COPY %s, line %d: "%s"`, p.table, line, shown(record))
	case f.value.Null:
		return err.Within("COPY %s, line %d, column %s: null input", p.table, line, f.column.Name)
	}
	return err.Within(`COPY %s, line %d, column %s: "%s"`, p.table, line, f.column.Name, shown([]byte(f.value.Bytes)))
}

// shown returns text fit for a message: short, and valid UTF-8 without zero bytes.
func shown(text []byte) string {
	const limit = 100
	short := format.Excerpt(string(text[:min(len(text), limit+1)]), limit)
	return strings.ReplaceAll(strings.ToValidUTF8(short, "?"), "\x00", "?")
}
