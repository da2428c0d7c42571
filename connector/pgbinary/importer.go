package pgbinary

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

const (
	bufferBytes = 256 << 10
	// A piece ends with the row that takes it to pieceBytes.
	pieceBytes = 1 << 20
)

// Importer reads rows as COPY FROM does. Players take turns to cut a piece into
// fields, and convert their pieces at once.
type Importer struct {
	table   string
	columns []catalog.Column

	// mu guards the rest. It may be held while waiting for a client.
	mu           sync.Mutex
	in           *bufio.Reader
	pieces, rows int
	// err is io.EOF after the last row.
	err error
}

// NewImporter returns a source of the rows in r, which have the given columns of a table.
func NewImporter(r io.Reader, table string, columns []catalog.Column) *Importer {
	return &Importer{table: table, columns: columns, in: bufio.NewReaderSize(r, bufferBytes)}
}

// Pieces implements connector.Source.
func (im *Importer) Pieces() int { return connector.UnknownPieces }

// NewReader returns a reader for one player.
func (im *Importer) NewReader() connector.Reader {
	r := &reader{importer: im, fields: make([]column.Vector, len(im.columns))}
	for range im.columns {
		r.values.Columns = append(r.values.Columns, new(column.Vector))
		r.window.Columns = append(r.window.Columns, new(column.Vector))
	}
	return r
}

// take returns the next bytes, which are valid until the next read.
func (im *Importer) take(n int) ([]byte, error) {
	bytes, err := im.in.Peek(n)
	if errors.Is(err, io.EOF) {
		return nil, connector.BadFormat("unexpected EOF in COPY data")
	}
	if err == nil {
		_, err = im.in.Discard(n)
	}
	return bytes, err
}

func (im *Importer) readHeader() error {
	const withOIDs = 1 << 16
	switch start, err := im.in.Peek(len(signature)); {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case string(start) != signature:
		return connector.BadFormat("COPY file signature not recognized")
	}
	header, err := im.take(len(signature) + 8)
	if err != nil {
		return err
	}
	flags := binary.BigEndian.Uint32(header[len(signature):])
	extension := binary.BigEndian.Uint32(header[len(signature)+4:])
	if flags >= withOIDs {
		return connector.BadFormat("unrecognized critical flags in COPY file header")
	}
	if _, err = im.in.Discard(int(extension)); errors.Is(err, io.EOF) {
		return connector.BadFormat("invalid COPY file header (wrong length)")
	}
	return err
}

// readRow adds a row to the fields and returns its size, or io.EOF if there is none.
func (im *Importer) readRow(fields []column.Vector) (size int, err error) {
	if size, ok := im.readBufferedRow(fields); ok {
		return size, nil
	}
	if _, err := im.in.Peek(1); err != nil {
		return 0, err // the end mark may be left out
	}
	count, err := im.take(2)
	if err != nil {
		return 0, err
	}
	switch n := binary.BigEndian.Uint16(count); {
	case n == endMark:
		if _, err = im.in.Peek(1); err == nil {
			err = connector.BadFormat("received copy data after EOF marker")
		}
		return 0, err
	case int(n) != len(fields):
		return 0, connector.BadFormat("row field count is %d, expected %d", int16(n), len(fields))
	}
	for i := range fields {
		before := len(fields[i].Data)
		if err := im.readField(&fields[i], size); err != nil {
			return 0, err
		}
		size += len(fields[i].Data) - before
	}
	return size, nil
}

// readBufferedRow is readRow for the usual row, which is well formed and wholly in the buffer.
func (im *Importer) readBufferedRow(fields []column.Vector) (size int, ok bool) {
	data, _ := im.in.Peek(im.in.Buffered())
	if len(data) < 2 || int(binary.BigEndian.Uint16(data)) != len(fields) {
		return 0, false
	}
	end := 2
	for range fields {
		if len(data)-end < 4 {
			return 0, false
		}
		if length := binary.BigEndian.Uint32(data[end:]); length != nullMark {
			end += int(length)
		}
		end += 4
	}
	if end > len(data) {
		return 0, false
	}
	data = data[2:]
	for i := range fields {
		v, length := &fields[i], binary.BigEndian.Uint32(data)
		data = data[4:]
		if length == nullMark {
			v.PushNull()
			continue
		}
		v.Push(column.Span(len(v.Data), int(length)))
		v.Data, data, size = append(v.Data, data[:length]...), data[length:], size+int(length)
	}
	_, _ = im.in.Discard(end) // it is buffered
	return size, true
}

// readField takes memory as the bytes arrive, not on the word of their length.
func (im *Importer) readField(v *column.Vector, used int) error {
	header, err := im.take(4)
	if err != nil {
		return err
	}
	row, start, length := v.Len(), len(v.Data), binary.BigEndian.Uint32(header)
	v.Push(0)
	switch {
	case length == nullMark:
		v.SetNull(row)
		return nil
	case length > math.MaxInt32:
		return connector.BadFormat("invalid field size")
	}
	err = column.CheckSize(int(length), used)
	for left := int(length); left > 0 && err == nil; left -= bufferBytes {
		var bytes []byte
		bytes, err = im.take(min(left, bufferBytes))
		v.Data = append(v.Data, bytes...)
	}
	v.SetTail(row, start)
	return err
}

type reader struct {
	importer *Importer
	// fields has the piece's bytes, which follow firstRow rows of the input.
	fields         []column.Vector
	firstRow       int
	values, window column.Batch
}

func (r *reader) Claim() (piece int, ok bool, err error) {
	im := r.importer
	im.mu.Lock()
	defer im.mu.Unlock()
	if im.pieces == 0 {
		im.err = im.readHeader()
	}
	for i := range r.fields {
		r.fields[i].Reset(column.Bytea.Type(), 0)
	}
	r.firstRow = im.rows
	for bytes := 0; im.err == nil && bytes < pieceBytes; {
		size, err := im.readRow(r.fields)
		im.err = err
		if err == nil {
			im.rows, bytes = im.rows+1, bytes+size+8*(len(r.fields)+1)
		} else if !errors.Is(err, io.EOF) {
			im.err = sqlerr.From(err).Within("COPY %s, line %d", im.table, im.rows+1)
		}
	}
	im.pieces++
	if im.err != nil && !errors.Is(im.err, io.EOF) {
		return 0, false, im.err
	}
	r.values.Rows = im.rows - r.firstRow
	return im.pieces - 1, r.values.Rows > 0, nil
}

func (r *reader) Read(batchRows int, emit func(*column.Batch) error) error {
	im := r.importer
	for i, c := range im.columns {
		if row, err := format.ParseBinary(c.Type, &r.fields[i], r.values.Columns[i]); err != nil {
			return sqlerr.From(err).Within("COPY %s, line %d, column %s", im.table, r.firstRow+row+1, c.Name)
		}
	}
	for from := 0; from < r.values.Rows; from += batchRows {
		r.window.View(&r.values, from, min(from+batchRows, r.values.Rows))
		if err := emit(&r.window); err != nil {
			return err
		}
	}
	return nil
}
