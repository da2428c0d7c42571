package wire

import (
	"encoding/binary"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session"
)

const (
	dataRowMessage = 'D'
	nullLength     = 0xffffffff // -1
	// maxRowBytes is the largest message that clients accept.
	maxRowBytes = 1<<30 - 1
)

// results is the session.Client that sends a statement's output to the connection.
type results struct {
	conn    *conn
	formats formats
	// describes says that rows come with their description, as in a simple query.
	describes bool
	fields    []field
}

// field encodes one column.
type field struct {
	encode  format.Appender
	values  *column.Vector
	scratch column.Vector
}

func description(columns []session.Column, codes formats) pgproto3.BackendMessage {
	if columns == nil {
		return &pgproto3.NoData{}
	}
	fields := make([]pgproto3.FieldDescription, len(columns))
	for i, c := range columns {
		fields[i] = pgproto3.FieldDescription{
			Name: []byte(c.Name), Format: codes.code(i),
			TableOID: uint32(c.Origin.Relation), TableAttributeNumber: uint16(c.Origin.Number),
			DataTypeOID: c.Type.OID(), DataTypeSize: c.Type.Size(), TypeModifier: c.Type.Modifier(),
		}
	}
	return &pgproto3.RowDescription{Fields: fields}
}

func (r *results) Columns(columns []session.Column) {
	r.fields = make([]field, len(columns))
	style := r.conn.session.Style()
	for i, c := range columns {
		if r.formats.code(i) == pgproto3.BinaryFormat {
			r.fields[i].encode = format.Binary(c.Type)
		} else {
			r.fields[i].encode = format.Text(c.Type, style)
		}
	}
	if r.describes {
		r.conn.out.send(description(columns, r.formats))
	}
}

func (r *results) Rows(batch *column.Batch) error {
	for i := range r.fields {
		f := &r.fields[i]
		f.values = batch.Columns[i].Flat(&f.scratch)
	}
	out := &r.conn.out
	for row := range batch.Rows {
		buffer, err := appendDataRow(out.buffer, r.fields, row)
		if err != nil {
			return err
		}
		out.buffer = buffer
		if err := out.flushIfFull(); err != nil {
			return err
		}
	}
	return nil
}

// appendDataRow encodes values in place and fills in each length afterwards.
func appendDataRow(dst []byte, fields []field, row int) ([]byte, error) {
	start := len(dst) + 1
	dst = append(dst, dataRowMessage, 0, 0, 0, 0, byte(len(fields)>>8), byte(len(fields)))
	for i := range fields {
		f := &fields[i]
		dst = binary.BigEndian.AppendUint32(dst, nullLength)
		if f.values.IsNull(row) {
			continue
		}
		value := len(dst)
		dst = f.encode(dst, f.values, row)
		if len(dst)-start > maxRowBytes {
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "row is too big to send")
		}
		binary.BigEndian.PutUint32(dst[value-lengthBytes:], uint32(len(dst)-value))
	}
	binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start))
	return dst, nil
}

func (r *results) Complete(tag string) {
	if tag == "" {
		r.conn.out.send(&pgproto3.EmptyQueryResponse{})
		return
	}
	r.conn.out.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
}

func (r *results) Notice(severity session.Severity, notice *sqlerr.Error) {
	r.conn.out.send((*pgproto3.NoticeResponse)(report(string(severity), notice)))
	_ = r.conn.out.flush() // a failure sticks, and ends the statement at its next output
}

func report(severity string, e *sqlerr.Error) *pgproto3.ErrorResponse {
	return &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity,
		Code: string(e.Code), Message: printable(e.Message), Detail: printable(e.Detail), Hint: printable(e.Hint),
		Position: int32(e.Position), Where: printable(e.Where),
		SchemaName: e.Schema, TableName: e.Table, ColumnName: e.Column, ConstraintName: e.Constraint,
	}
}

// printable makes text that may quote bad input safe to send as a UTF-8 C string.
func printable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
