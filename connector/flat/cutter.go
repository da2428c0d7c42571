package flat

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
)

// cutter cuts a text into blocks, for several goroutines.
type cutter struct {
	sync.Mutex
	text      io.Reader
	path      string
	lineBreak byte
	// carried is what was read beyond the last block. It starts at offset, on line.
	carried      []byte
	offset, line int64
	ended        bool
	blocks       []*block
}

// next reads a block into buffer, which it may replace. It returns nil at the end.
func (c *cutter) next(buffer *[]byte, whole func([]byte) int) (b *block, err error) {
	c.awaitTurn()
	defer c.Unlock()
	data, length := append((*buffer)[:0], c.carried...), 0
	for size := blockBytes; length == 0; size *= 2 {
		if size/2 >= column.MaxValueBytes {
			return nil, connector.RecordTooLong(column.MaxValueBytes, true).Within(`file "%s", line %d`, c.path, c.line)
		}
		size = min(size, column.MaxValueBytes)
		if data, err = c.fill(data, size); err != nil || len(data) == 0 {
			return nil, err
		}
		if length = len(data); length > size || !c.ended {
			length = whole(bytes.TrimRight(data[:size], blanks)) // which keeps the last line for the last block
		}
		if size == column.MaxValueBytes {
			size++
		}
	}
	b = &block{data: data[:length], offset: c.offset, length: int64(length), line: c.line, last: length == len(data)}
	*buffer, c.carried, c.blocks = data, append(c.carried[:0], data[length:]...), append(c.blocks, b)
	c.offset, c.line = c.offset+b.length, b.lineAt(length, c.lineBreak)
	return b, nil
}

// awaitTurn takes the lock. A block is mostly read in less time than a sleeping thread takes to wake.
func (c *cutter) awaitTurn() {
	const patience = 100 * time.Microsecond
	for start := time.Now(); !c.TryLock(); runtime.Gosched() {
		if time.Since(start) > patience {
			c.Lock()
			return
		}
	}
}

// fill reads until data has size bytes or the text ends.
func (c *cutter) fill(data []byte, size int) ([]byte, error) {
	const firstBytes = 32 << 10
	for len(data) < size && !c.ended {
		data = slices.Grow(data, min(size-len(data), max(firstBytes, 8*len(data))))
		n, err := c.text.Read(data[len(data):min(size, cap(data))])
		data, c.ended = data[:len(data)+n], errors.Is(err, io.EOF)
		if err != nil && !c.ended {
			return nil, err
		}
	}
	return data, nil
}
