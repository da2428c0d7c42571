package flat

import (
	"bytes"
	"context"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/delimited"
)

// shownBytes is how much of a record a message quotes.
const shownBytes = 100

// Source reads some columns of a file set.
type Source struct {
	set *connector.FileSet
	// wanted has the positions of the columns to give, and fields those of the fields to convert.
	wanted, fields []int
	style          datetime.Style
	dateLayout     string
	counter        *connector.RejectCounter
	*pieces
}

// Open returns a source of the set's columns at the wanted positions. It must be closed.
func Open(
	ctx context.Context, folder connector.Folder, set *connector.FileSet, wanted []int, style *datetime.Style,
	counter *connector.RejectCounter,
) (*Source, error) {
	s := &Source{set: set, wanted: wanted, counter: counter, pieces: newPieces(ctx, folder, set)}
	if style != nil {
		s.style = *style
	}
	for i := range set.Fields {
		// Which records are rejected must not depend on which columns are read.
		if set.Rejects.Continue || slices.Contains(wanted, i) {
			s.fields = append(s.fields, i)
		}
	}
	var err error
	s.dateLayout, err = layoutOf(set.DateFormat)
	return s, err
}

// Pieces implements connector.Source.
func (s *Source) Pieces() int { return len(s.set.Pieces) }

// NewReader implements connector.Source.
func (s *Source) NewReader() connector.Reader {
	types := make([]column.Type, len(s.fields))
	for i, field := range s.fields {
		types[i] = s.set.Fields[field].Type
	}
	return &reader{
		Source: s, batch: column.NewBatch(types), normalized: make([]column.Vector, len(types)),
		filter: connector.NewRejectFilter(types, s.counter),
		out:    column.Batch{Columns: make([]*column.Vector, len(s.wanted))},
	}
}

type reader struct {
	*Source
	lease
	// data is the block that is being read.
	data []byte
	// split is for the file of.
	split splitter
	of    *connector.File
	// line is the number of the line that the position counted is on.
	line    int64
	counted int

	normalized []column.Vector
	batch      *column.Batch
	faults     []connector.BadRecord
	filter     *connector.RejectFilter
	out        column.Batch
}

func (r *reader) Claim() (piece int, ok bool, err error) { return r.claim(&r.lease) }

func (r *reader) Read(batchRows int, emit func(*column.Batch) error) error {
	r.turnTo(&r.set.Files[r.piece.File])
	return r.eachBlock(&r.lease, func(data []byte, line int64) error {
		r.data, r.line, r.counted = data, line, 0
		return r.readBlock(batchRows, emit)
	})
}

// turnTo gives the reader a splitter for a file.
func (r *reader) turnTo(f *connector.File) {
	switch {
	case r.of == f:
	case r.set.Format == connector.JSON:
		r.split = newMembers(r.set, f, r.fields)
	default:
		r.split = newSplitter(&r.set.Request, f)
	}
	r.of = f
}

func (r *reader) readBlock(batchRows int, emit func(*column.Batch) error) error {
	r.split.Reset(r.data)
	malformed := func(row int, err *sqlerr.Error) {
		r.faults = append(r.faults, connector.BadRecord{Row: row, Err: err})
	}
	for {
		r.faults = r.faults[:0]
		if r.batch.Rows = r.split.Split(batchRows, malformed); r.batch.Rows == 0 {
			return nil
		}
		for i := range r.fields {
			r.convert(i)
		}
		if err := r.admit(); err != nil {
			return err
		}
		if rows := r.filter.Filter(r.batch, r.of.Path, r.faults); rows.Rows > 0 {
			if err := emit(r.pick(rows)); err != nil {
				return err
			}
		}
	}
}

// convert fills a column of the batch.
func (r *reader) convert(i int) {
	place, out := r.fields[i], r.batch.Columns[i]
	field := &r.set.Fields[place]
	if field.FromPath {
		r.of.FillPathColumn(out, field, r.batch.Rows)
		return
	}
	if r.of.FieldPositions != nil {
		place = r.of.FieldPositions[place]
	}
	bad := func(row int, err error) {
		r.faults = append(r.faults, connector.BadRecord{Row: row, Err: sqlerr.From(err), Field: field.Name})
	}
	text := markNulls(r.split.Text(place), r.set.Null)
	if field.HasMissing {
		markMissing(text)
	}
	if field.Normalize {
		text = r.normalize(field, text, &r.normalized[i], bad)
	}
	style := r.style
	if field.DateOrder != nil {
		style.Order = *field.DateOrder
	}
	connector.Convert(field.Type, &style, text, out, bad)
	for row := 0; field.NotNull && row < len(text.Nulls); row++ {
		if text.Nulls[row] {
			bad(row, sqlerr.New(sqlerr.NotNullViolation, `null value in column "%s" violates not-null constraint`,
				field.Name))
		}
	}
}

// normalize writes the values of text to out as SQL writes them. A blank becomes null.
func (r *reader) normalize(field *connector.Field, text, out *column.Vector, bad func(int, error)) *column.Vector {
	class := classOfType(field.Type)
	out.Reset(text.Type, text.Len())
	for row := range text.Words {
		s, start, ok := trim(text.Text(row)), len(out.Data), true
		switch {
		case s == "" || text.IsNull(row):
			out.SetNull(row)
			continue
		case class == isNumber:
			out.Data, ok = appendNumber(out.Data, s, field.DecimalComma)
		case class == isDate:
			out.Data = appendMoment(out.Data, s, r.dateLayout)
		default:
			out.Data = append(out.Data, s...)
		}
		out.SetTail(row, start)
		if !ok {
			bad(row, sqlerr.New(sqlerr.InvalidTextRepresentation,
				`invalid input syntax for a number with a decimal comma: "%s"`,
				connector.Printable([]byte(s), shownBytes)))
		}
	}
	return out
}

// admit gives the batch's faults their places, and fails at one that may not be passed over.
func (r *reader) admit() (err error) {
	if r.faults, err = r.filter.Check(r.batch, r.faults); err != nil {
		return err
	}
	for i := range r.faults {
		f := &r.faults[i]
		start, end := r.split.Record(f.Row)
		r.line += int64(bytes.Count(r.data[r.counted:start], []byte{r.of.Break}))
		f.Line, f.Record, r.counted = r.line, r.data[start:end], start
		err := withEncodingHint(f.Err)
		// A quote that is never closed takes in the records after it, which would be lost.
		swallows := f.Err == delimited.ErrUnterminated && bytes.IndexByte(bytes.TrimSpace(f.Record), r.of.Break) >= 0
		if r.set.Rejects.Keep || r.set.Rejects.Continue && !swallows {
			err = r.counter.Add(f.Err)
		}
		switch {
		case err == nil:
		case f.Field != "":
			return err.Within(`file "%s", line %d, column %s`, r.of.Path, f.Line, f.Field)
		default:
			return err.Within(`file "%s", line %d: "%s"`, r.of.Path, f.Line, connector.Printable(f.Record, shownBytes))
		}
	}
	return nil
}

// pick returns the wanted columns of rows, which has all the set's if rejects are passed over.
func (r *reader) pick(rows *column.Batch) *column.Batch {
	for i, position := range r.wanted {
		if !r.set.Rejects.Continue {
			position = slices.Index(r.fields, position)
		}
		r.out.Columns[i] = rows.Columns[position]
	}
	r.out.Rows = rows.Rows
	return &r.out
}
