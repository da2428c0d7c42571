package console

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// inlineData reads a script's next lines, up to one that holds only \.
type inlineData struct {
	script *script
	// unread is the rest of the last line or part of a line, and midLine says that it is a part.
	unread  []byte
	midLine bool
	err     error
}

func (d *inlineData) Read(p []byte) (int, error) {
	n := 0
	for n < len(p) && (len(d.unread) > 0 || d.err == nil) {
		if len(d.unread) == 0 {
			d.fill()
		}
		copied := copy(p[n:], d.unread)
		n, d.unread = n+copied, d.unread[copied:]
	}
	if n > 0 {
		return n, nil
	}
	return 0, d.err
}

func (d *inlineData) fill() {
	d.unread, d.err = d.script.in.ReadSlice('\n')
	if !d.midLine && len(d.unread) > 0 {
		d.script.lines++
		if string(bytes.TrimRight(d.unread, "\r\n")) == `\.` {
			d.unread, d.err = nil, io.EOF
		}
	}
	if d.midLine = errors.Is(d.err, bufio.ErrBufferFull); d.midLine {
		d.err = nil
	}
}
