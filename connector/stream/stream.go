// Package stream presents a file as UTF-8 text, whatever its compression or encoding.
package stream

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/transform"

	"github.com/tutti-sql/tutti/column/charset"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Compression is a way to compress a whole file.
type Compression string

// The compressions.
const (
	None Compression = "none"
	Gzip Compression = "gzip"
	Zstd Compression = "zstd"
)

// CompressionOf returns the compression that a file's name stands for.
func CompressionOf(path string) Compression {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gz":
		return Gzip
	case ".zst":
		return Zstd
	}
	return None
}

// NewCompressor returns a function, for one goroutine, that appends text to dst as a
// part of a compressed file. Parts that follow each other make a valid file.
func (c Compression) NewCompressor() (func(dst, text []byte) ([]byte, error), error) {
	switch c {
	case Gzip:
		w := gzip.NewWriter(nil)
		return func(dst, text []byte) ([]byte, error) {
			out := bytes.NewBuffer(dst)
			w.Reset(out)
			_, _ = w.Write(text) // Close repeats the error
			err := w.Close()
			return out.Bytes(), err
		}, nil
	case Zstd:
		w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true),
			zstd.WithWindowSize(1<<20))
		return func(dst, text []byte) ([]byte, error) { return w.EncodeAll(text, dst), nil }, err
	}
	return nil, nil
}

// Encoding returns the charset that has a name. It is nil for UTF-8, and for no name.
func Encoding(name string) (*charset.Charset, error) {
	set, ok := charset.Find(name)
	if !ok && name != "" {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `"%s" is not a valid encoding name`, name)
	}
	return set, nil
}

// Text is the UTF-8 text of a file.
type Text struct {
	io.Reader
	// Verbatim says that the text is the file's own bytes.
	Verbatim bool
}

// Decompress returns what r holds, which may be compressed. It needs no closing.
func Decompress(r io.Reader) (Text, error) {
	const maxWindowBytes = 128 << 20
	in := bufio.NewReader(r)
	start, _ := in.Peek(4) // a failure comes again with the first Read
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		text, err := gzip.NewReader(in)
		return Text{Reader: text}, err
	case bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")):
		text, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
		return Text{Reader: text}, err
	}
	return Text{Reader: in, Verbatim: true}, nil
}

// Decode returns the text in the named encoding as UTF-8. A byte order mark overrides the name.
func (t Text) Decode(name string) (Text, error) {
	set, err := Encoding(name)
	if err != nil {
		return t, err
	}
	in, mark := bufio.NewReader(t.Reader), 0
	switch start, _ := in.Peek(3); {
	case bytes.HasPrefix(start, []byte("\xff\xfe")):
		set, mark = charset.UTF16LE, 2
	case bytes.HasPrefix(start, []byte("\xfe\xff")):
		set, mark = charset.UTF16BE, 2
	case set != nil && string(start) == "\ufeff":
		set, mark = nil, 3
	}
	_, _ = in.Discard(mark) // it has been peeked
	if set == nil {
		return Text{in, t.Verbatim && mark == 0}, nil
	}
	return Text{Reader: transform.NewReader(in, &lineCounter{Transformer: set.NewDecoder()})}, nil
}

// lineCounter adds the line to a decoder's errors.
type lineCounter struct {
	transform.Transformer
	breaks int
}

func (c *lineCounter) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = c.Transformer.Transform(dst, src, atEOF)
	c.breaks += bytes.Count(dst[:written], []byte("\n"))
	if fault, ok := errors.AsType[*sqlerr.Error](err); ok {
		err = fault.Within("line %d", c.breaks+1)
	}
	return written, read, err
}

// Open is Decompress and then Decode.
func Open(r io.Reader, encoding string) (Text, error) {
	text, err := Decompress(r)
	if err != nil {
		return text, err
	}
	return text.Decode(encoding)
}

// Recode returns text in an encoding, which is nil for UTF-8.
func Recode(text []byte, set *charset.Charset) ([]byte, error) {
	if set == nil {
		return text, nil
	}
	return set.Encode(make([]byte, 0, len(text)), text)
}

// Recoder writes whole characters of UTF-8 to Out in another encoding.
type Recoder struct {
	Out io.Writer
	// Encoding is nil for UTF-8.
	Encoding *charset.Charset
}

func (r Recoder) Write(text []byte) (int, error) {
	recoded, err := Recode(text, r.Encoding)
	if err == nil {
		_, err = r.Out.Write(recoded)
	}
	return len(text), err
}
