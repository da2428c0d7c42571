package flat

import (
	"io"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/charset"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/stream"
)

// Records writes rows as lines of text, for one goroutine. delimited.Encoder describes its methods.
type Records interface {
	Header(dst []byte) []byte
	Load(rows *column.Batch)
	AppendRow(dst []byte, row int) []byte
	Trailer(dst []byte) []byte
}

// Writer is a connector.Target for text records that have no trailer.
type Writer struct {
	Out         io.Writer
	NewRecords  func() Records
	Compression stream.Compression
	// Encoding is nil for UTF-8.
	Encoding *charset.Charset
}

// PartSize implements connector.Target. A part stays in the cache while it is encoded.
func (w *Writer) PartSize() (rows, bytes int) { return 64 << 10, 1 << 20 }

// Begin implements connector.Target.
func (w *Writer) Begin(*column.Batch) error {
	p, err := w.newPart()
	if err == nil {
		err = p.finish(p.records.Header(nil))
	}
	if err != nil {
		return err
	}
	return p.Write()
}

// End implements connector.Target.
func (w *Writer) End() error { return nil }

// NewEncoder implements connector.Target.
func (w *Writer) NewEncoder() (connector.Encoder, error) { return w.newPart() }

func (w *Writer) newPart() (*textPart, error) {
	compress, err := w.Compression.NewCompressor()
	return &textPart{Writer: w, records: w.NewRecords(), compress: compress}, err
}

type textPart struct {
	*Writer
	records    Records
	compress   func(dst, text []byte) ([]byte, error)
	text, data []byte
}

func (p *textPart) Encode(rows *column.Batch) error {
	p.records.Load(rows)
	p.text = p.text[:0]
	for row := range rows.Rows {
		p.text = p.records.AppendRow(p.text, row)
	}
	return p.finish(p.text)
}

// finish makes data the bytes that stand for text in the file.
func (p *textPart) finish(text []byte) (err error) {
	if text, err = stream.Recode(text, p.Encoding); err != nil || p.compress == nil {
		p.data = text
		return err
	}
	p.data, err = p.compress(p.data[:0], text)
	return err
}

func (p *textPart) Write() error {
	_, err := p.Out.Write(p.data)
	return err
}
