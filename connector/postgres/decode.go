package postgres

import (
	"io"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/pgbinary"
	"github.com/tutti-sql/tutti/connector/remote"
)

// decode lends to emit the rows of a query, which come in COPY's binary format.
func (j *Job) decode(q *remote.Query, rows io.Reader, batchRows int, emit emitFunc) error {
	sent := make([]catalog.Column, len(q.Columns))
	for i, c := range q.Columns {
		sent[i] = (catalog.Column{Name: c.Name, Type: c.Type})
		if !c.Same {
			sent[i].Type = column.Text.Type()
		}
	}
	parsed, out := make([]column.Vector, len(sent)), column.Batch{Columns: make([]*column.Vector, len(sent))}
	convert := func(b *column.Batch) error {
		out.Rows = b.Rows
		for i, c := range q.Columns {
			out.Columns[i] = b.Columns[i]
			if c.Same {
				continue
			}
			if _, err := format.ParseText(c.Type, j.style, b.Columns[i], &parsed[i]); err != nil {
				return sqlerr.From(err).Within(`column "%s" of foreign table "%s"`, c.Name, q.Local)
			}
			out.Columns[i] = &parsed[i]
		}
		return emit(&out)
	}
	in := &keptError{Reader: rows}
	for blocks := pgbinary.NewImporter(in, q.Local, sent).NewReader(); ; {
		_, ok, err := blocks.Claim()
		if in.err != nil {
			return in.err
		}
		if ok {
			err = blocks.Read(batchRows, convert)
		}
		if !ok || err != nil {
			return err
		}
	}
}

// keptError keeps a reader's failure as it was, which an importer would take for a fault in a line.
type keptError struct {
	io.Reader
	err error
}

func (k *keptError) Read(p []byte) (int, error) {
	n, err := k.Reader.Read(p)
	if err != nil && err != io.EOF {
		k.err = err
	}
	return n, err
}
