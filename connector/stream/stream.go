// Package stream turns the bytes of a file into UTF-8 text and back: compression and encodings.
package stream

import (
	"bufio"
	"bytes"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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
		w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithWindowSize(1<<20))
		return func(dst, text []byte) ([]byte, error) { return w.EncodeAll(text, dst), nil }, err
	}
	return nil, nil
}

var postgresNames = regexp.MustCompile(`^(?:win|cp)(125\d|874)$`)

// Encoding returns the encoding that has an IANA or PostgreSQL name. It is nil for UTF-8.
func Encoding(name string) (encoding.Encoding, error) {
	known := strings.ToLower(name)
	switch known {
	case "", "utf8", "utf-8", "unicode":
		return nil, nil
	case "sjis":
		known = "shift_jis"
	case "latin9":
		known = "iso-8859-15"
	}
	e, err := ianaindex.IANA.Encoding(postgresNames.ReplaceAllString(known, "windows-$1"))
	if e == nil || err != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `"%s" is not a valid encoding name`, name)
	}
	return e, nil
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

// Decode returns the text in the named encoding as UTF-8. A UTF-16 byte order mark overrides the name.
func (t Text) Decode(name string) (Text, error) {
	e, err := Encoding(name)
	if err != nil {
		return t, err
	}
	in := bufio.NewReader(t.Reader)
	if start, _ := in.Peek(2); string(start) == "\xff\xfe" || string(start) == "\xfe\xff" {
		e = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	}
	if e == nil {
		return Text{in, t.Verbatim}, nil
	}
	return Text{Reader: transform.NewReader(in, unicode.BOMOverride(e.NewDecoder()))}, nil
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
func Recode(text []byte, e encoding.Encoding) ([]byte, error) {
	if e == nil {
		return text, nil
	}
	recoded, err := e.NewEncoder().Bytes(text)
	if err != nil {
		return nil, sqlerr.New(sqlerr.UntranslatableCharacter, `a character has no equivalent in encoding "%v"`, e)
	}
	return recoded, nil
}

// Recoder writes whole characters of UTF-8 to Out in another encoding.
type Recoder struct {
	Out io.Writer
	// Encoding is nil for UTF-8.
	Encoding encoding.Encoding
}

func (r Recoder) Write(text []byte) (int, error) {
	recoded, err := Recode(text, r.Encoding)
	if err == nil {
		_, err = r.Out.Write(recoded)
	}
	return len(text), err
}
