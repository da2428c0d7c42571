package console

import (
	"bufio"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/connector/delimited"
	"github.com/tutti-sql/tutti/connector/flat"
	"github.com/tutti-sql/tutti/session"
)

// Format is a way to print results.
type Format string

// The formats. CSV and JSON are as COPY writes them: with a header, and one object a line.
const (
	Table Format = "table"
	CSV   Format = "csv"
	JSON  Format = "json"
)

// printer prints one result.
type printer interface {
	add(*column.Batch) error
	finish()
}

func newPrinter(format Format, out *bufio.Writer, columns []session.Column, style *datetime.Style) printer {
	names, types := make([]string, len(columns)), make([]column.Type, len(columns))
	for i, c := range columns {
		names[i], types[i] = c.Name, c.Type
	}
	r := &records{out: out}
	switch format {
	case CSV:
		csv := delimited.CSVFormat()
		csv.Header, csv.Style = delimited.WithHeader, style
		r.encoder = delimited.NewEncoder(csv, names, types)
	case JSON:
		r.encoder = flat.NewObjects(names, types, style)
	default:
		return newTable(out, columns, style)
	}
	r.pending = r.encoder.Header(nil)
	return r
}

// records prints rows as they come. The header waits for them, so a query that fails at once prints nothing.
type records struct {
	out     *bufio.Writer
	encoder flat.Records
	pending []byte
}

func (r *records) add(batch *column.Batch) error {
	r.encoder.Load(batch)
	for row := range batch.Rows {
		r.pending = r.encoder.AppendRow(r.pending, row)
	}
	_, err := r.out.Write(r.pending)
	r.pending = r.pending[:0]
	return err
}

func (r *records) finish() { _, _ = r.out.Write(r.encoder.Trailer(r.pending)) }
