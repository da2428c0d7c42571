package session

import (
	"context"
	"io"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
)

// Client takes the output of statements. It is called by one goroutine at a time,
// though not always the same one.
type Client interface {
	// Columns begins a result.
	Columns(columns []Column)
	// Rows is lent some of the result's rows, in vectors of any form. It may block.
	Rows(batch *column.Batch) error
	// Complete ends a statement that succeeded. The tag is empty for an empty statement.
	Complete(tag string)
	Notice(severity Severity, notice *sqlerr.Error)

	// CopyIn begins COPY FROM STDIN. A Read gives up when ctx ends.
	CopyIn(ctx context.Context, columns int, binary bool) (io.ReadCloser, error)
	// CopyOut begins COPY TO STDOUT. Each Write is one record, and Close follows only success.
	CopyOut(columns int, binary bool) io.WriteCloser
}

// Column describes one column of a result.
type Column struct {
	Name   string
	Type   column.Type
	Origin bind.Origin
}

// Severity is the level of a message that is not an error.
type Severity string

// The severities.
const (
	Notice  Severity = "NOTICE"
	Warning Severity = "WARNING"
)

func textColumns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{Name: name, Type: column.Text.Type()}
	}
	return columns
}

// sendText sends a small result, given column by column.
func sendText(client Client, columns []Column, values ...[]string) error {
	client.Columns(columns)
	batch := column.Batch{Rows: len(values[0])}
	for _, texts := range values {
		v := new(column.Vector)
		v.Reset(column.Text.Type(), len(texts))
		for i, text := range texts {
			v.SetText(i, text)
		}
		batch.Columns = append(batch.Columns, v)
	}
	return client.Rows(&batch)
}

// resultColumns describes the rows that a statement returns. It is nil if there are none.
func resultColumns(statement bind.Statement) ([]Column, error) {
	switch st := statement.(type) {
	case *bind.Select:
		return queryColumns(st.Query.Names, st.Query.Types(), st.Origins...), nil
	case *bind.Change:
		if st.Returns {
			return queryColumns(st.Query.Names, st.Query.Types()), nil
		}
	case *bind.Fetch:
		if !st.Move {
			return queryColumns(st.Names, st.Types), nil
		}
	case *bind.Explain:
		return explainColumns, nil
	case *bind.Show:
		return showColumns(st)
	}
	return nil, nil
}

func queryColumns(names []string, types []column.Type, origins ...bind.Origin) []Column {
	columns := make([]Column, len(types))
	for i, t := range types {
		columns[i] = Column{Name: names[i], Type: t}
	}
	for i, origin := range origins {
		columns[i].Origin = origin
	}
	return columns
}
