package delimited

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
)

const (
	// blockBytes is how much a player takes at a time.
	blockBytes = 6 << 20
	// firstBufferBytes spares a small input the cost of a whole block's buffer.
	firstBufferBytes = 64 << 10

	byteOrderMark = "\ufeff"
)

// block is whole records of the input. Its bytes do not change while it is being read.
type block struct {
	piece  int
	data   []byte
	ending lineEnding
	// line is the number of the line that data starts with.
	line int
}

// input cuts a stream into blocks.
type input struct {
	source                io.Reader
	format                *Format
	table                 string
	blockBytes, maxRecord int
	// markerIsData says that the end marker is a valid record, as it is in CSV of one string.
	markerIsData bool

	ending      lineEnding
	piece, line int
	// carried is what was read beyond the last block.
	carried []byte
	final   bool
}

func newInput(source io.Reader, format *Format, table string) input {
	return input{
		source: source, format: format, table: table, blockBytes: blockBytes, maxRecord: column.MaxValueBytes, line: 1,
	}
}

// next reads the next block into buffer, which it may replace. There is always a
// first block, though it may be empty.
func (in *input) next(buffer *[]byte) (b block, ok bool, err error) {
	if in.final {
		return block{}, false, nil
	}
	*buffer = append((*buffer)[:0], in.carried...)
	data, err := in.readRecords(buffer)
	if err != nil {
		return block{}, false, err
	}
	in.carried = append(in.carried[:0], (*buffer)[len(data):]...)
	if in.piece == 0 && in.format.Header != NoHeader {
		data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	}
	marked := false
	if !in.markerIsData {
		data, marked = in.format.cutEndMarker(data, in.ending, in.final)
	}
	if marked && !in.final {
		in.final = true
		if _, err := io.Copy(io.Discard, in.source); err != nil {
			return block{}, false, err
		}
	}
	b = block{piece: in.piece, data: data, ending: in.ending, line: in.line}
	in.piece, in.line = in.piece+1, in.line+in.ending.count(data)
	return b, b.piece == 0 || len(data) > 0, nil
}

// readRecords fills buffer until it holds a whole record, and returns all that it holds.
func (in *input) readRecords(buffer *[]byte) ([]byte, error) {
	for size := max(in.blockBytes, len(*buffer)+1); ; size *= 2 {
		if err := in.fill(buffer, min(size, in.maxRecord)); err != nil {
			return nil, err
		}
		data := *buffer
		if in.ending == "" {
			in.ending = in.format.firstEnding(data, in.final)
		}
		if in.final {
			in.ending = cmp.Or(in.ending, lf)
			return data, nil
		}
		if in.ending != "" {
			// Holding a byte back keeps the input's last line for the final block.
			if n := in.format.wholeRecords(data[:len(data)-1], in.ending); n > 0 {
				return data[:n], nil
			}
		}
		if size >= in.maxRecord {
			return nil, connector.RecordTooLong(in.maxRecord, in.format.CSV).
				Within("COPY %s, line %d", in.table, in.line)
		}
	}
}

func (in *input) fill(buffer *[]byte, size int) error {
	for data := *buffer; len(data) < size && !in.final; {
		if len(data) == cap(data) {
			data = slices.Grow(data, min(max(firstBufferBytes, 16*len(data)), size)-len(data))
		}
		n, err := in.source.Read(data[len(data):min(size, cap(data))])
		data = data[:len(data)+n]
		*buffer = data
		in.final = err == io.EOF
		if err != nil && !in.final {
			return err
		}
	}
	return nil
}
