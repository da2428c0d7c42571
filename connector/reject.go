package connector

import (
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Rejects says what becomes of bad records. By default the first one fails the job.
type Rejects struct {
	// Continue lets the job go on past Limit bad records, or past any number if that is 0.
	Continue bool  `json:",omitzero"`
	Limit    int64 `json:",omitzero"`
	// Keep gives each bad record as a row that has values only in the reject columns.
	Keep bool `json:",omitzero"`
	// Silent asks for no notice of how many there were.
	Silent bool `json:",omitzero"`
}

// RejectColumns describe a bad record. They are null for a good one, and the last only for that.
var RejectColumns = []catalog.Column{
	{Name: "file", Type: column.Text.Type()},
	{Name: "line", Type: column.Int8.Type()},
	{Name: "field", Type: column.Text.Type()},
	{Name: "record", Type: column.Text.Type()},
	{Name: "reason", Type: column.Text.Type()},
}

// Columns returns the columns that follow a source's own.
func (r Rejects) Columns() []catalog.Column {
	if r.Keep {
		return RejectColumns
	}
	return nil
}

// RejectCounter counts the bad records that the readers of one source have passed over.
type RejectCounter struct {
	Rejects
	Count atomic.Int64
	// Checks find more bad records, among those whose values are good.
	Checks []Check
}

// Check is a constraint on the records of a source.
type Check struct {
	// NewTest returns a function, for one goroutine, that gives the rows which break it.
	NewTest func() func(*column.Batch) ([]int32, error)
	Err     *sqlerr.Error
}

// Add counts one more, and fails if that is over the limit.
func (t *RejectCounter) Add(cause *sqlerr.Error) *sqlerr.Error {
	if t.Count.Add(1) <= t.Limit || t.Limit == 0 {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidTextRepresentation,
		"skipped more than REJECT_LIMIT (%d) rows due to data type incompatibility", t.Limit).
		WithDetail("The record over the limit: %s.", cause.Message)
}

// BadRecord is what is wrong with one record of a batch.
type BadRecord struct {
	Row int
	Err *sqlerr.Error
	// Field names the column that is to blame, if one is.
	Field string
	// Line and Record are its place and its text as it was written.
	Line   int64
	Record []byte
}

// Convert is format.ParseText that goes on after a bad value. It reports each to bad,
// and makes it null in both vectors.
func Convert(t column.Type, style *datetime.Style, text, out *column.Vector, bad func(row int, err error)) {
	row, err := format.ParseText(t, style, text, out)
	if err == nil {
		return
	}
	var rest column.Vector
	for from := 0; err != nil; row, err = format.ParseText(t, style, &rest, out) {
		from += row
		bad(from, err)
		text.SetNull(from)
		rest.View(text, from, text.Len())
	}
	// Only the batch as a whole can still be at fault, by its size.
	for row, err = format.ParseText(t, style, text, out); err != nil; row, err = format.ParseText(t, style, text, out) {
		bad(row, err)
		text.SetNull(row)
	}
}

// Printable returns about limit bytes of raw as valid text. A byte that text cannot hold is spelled \xNN.
func Printable(raw []byte, limit int) string {
	const digits, widest = "0123456789abcdef", len(`\xNN`)
	var text strings.Builder
	for len(raw) > 0 {
		if text.Len() > limit-widest {
			return text.String() + "..."
		}
		r, size := utf8.DecodeRune(raw)
		if r == 0 || r == utf8.RuneError && size == 1 {
			text.Write([]byte{'\\', 'x', digits[raw[0]>>4], digits[raw[0]&15]})
		} else {
			text.Write(raw[:size])
		}
		raw = raw[size:]
	}
	return text.String()
}
