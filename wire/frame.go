package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

const (
	// maxLoginBytes limits a message from a client that has not logged in.
	maxLoginBytes = 10_000
	// maxMessageBytes limits any other message but CopyData, which is never held whole.
	maxMessageBytes = 256 << 20

	headerBytes = 5 // a type, and a length that counts itself
	lengthBytes = 4

	// readBytes and flushBytes spread the cost of a system call while staying in cache.
	readBytes  = 128 << 10
	flushBytes = 64 << 10
)

// The types of the messages that clients send.
const (
	bindMessage         = 'B'
	closeMessage        = 'C'
	describeMessage     = 'D'
	executeMessage      = 'E'
	functionCallMessage = 'F'
	flushMessage        = 'H'
	parseMessage        = 'P'
	queryMessage        = 'Q'
	syncMessage         = 'S'
	terminateMessage    = 'X'
	copyDoneMessage     = 'c'
	copyDataMessage     = 'd'
	copyFailMessage     = 'f'
	passwordMessage     = 'p'
)

// fatalError is a failure after which the connection cannot go on.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

func isFatal(err error) bool { return errors.As(err, new(fatalError)) }

func violation(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.ProtocolViolation, format, args...)
}

// reader cuts a client's bytes into messages.
type reader struct {
	in *bufio.Reader
	// unread is how much of the current message's body is still to come.
	unread int
	// broken is set once the start of the next message cannot be found.
	broken error
}

func newReader(in io.Reader) reader { return reader{in: bufio.NewReaderSize(in, readBytes)} }

// next skips what is left of the current message and returns the type of the next.
// It may be called again after a read deadline has interrupted it.
func (r *reader) next() (byte, error) {
	if r.broken != nil {
		return 0, r.broken
	}
	if err := r.skip(); err != nil {
		return 0, err
	}
	header, err := r.in.Peek(headerBytes)
	if err != nil {
		return 0, err
	}
	kind, length := header[0], binary.BigEndian.Uint32(header[1:])
	if length < lengthBytes || length > math.MaxInt32 {
		r.broken = violation("invalid message length")
		return 0, r.broken
	}
	r.unread = int(length) - lengthBytes
	_, err = r.in.Discard(headerBytes)
	return kind, err
}

func (r *reader) skip() error {
	skipped, err := r.in.Discard(r.unread)
	r.unread -= skipped
	return err
}

// startup returns the body of the next start-up packet, which has no type.
func (r *reader) startup() ([]byte, error) {
	if err := r.skip(); err != nil {
		return nil, err
	}
	var header [lengthBytes]byte
	if _, err := io.ReadFull(r.in, header[:]); err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(header[:])
	if length < 2*lengthBytes || length > maxLoginBytes {
		return nil, violation("invalid length of startup packet")
	}
	r.unread = int(length) - lengthBytes
	return r.body(maxLoginBytes)
}

// Read reads from the current message's body.
func (r *reader) Read(p []byte) (int, error) {
	n, err := r.in.Read(p[:min(len(p), r.unread)])
	r.unread -= n
	return n, err
}

// body returns the current message's body, which is valid until the next read.
func (r *reader) body(limit int) ([]byte, error) {
	if r.unread > limit {
		return nil, fatalError{violation("message of %d bytes exceeds the limit of %d", r.unread, limit)}
	}
	if r.unread <= r.in.Size() {
		body, err := r.in.Peek(r.unread)
		if err != nil {
			return nil, fatalError{err}
		}
		return body, nil
	}
	// Memory is taken as the bytes arrive, not on the word of the header.
	var body []byte
	for r.unread > 0 {
		body = slices.Grow(body, min(r.unread, max(len(body), readBytes)))
		n, err := r.Read(body[len(body):cap(body)])
		if err != nil {
			return nil, fatalError{err}
		}
		body = body[:len(body)+n]
	}
	return body, nil
}

// decode reads the current message into one that is valid until the next read.
func (r *reader) decode(message pgproto3.FrontendMessage, limit int) error {
	body, err := r.body(limit)
	if err != nil {
		return err
	}
	if message.Decode(body) != nil {
		return violation("invalid message format")
	}
	return nil
}

// writer gathers messages for a client. Its first failure sticks, and flush reports it.
type writer struct {
	out    io.Writer
	buffer []byte
	err    error
}

func (w *writer) send(message pgproto3.BackendMessage) {
	buffer, err := message.Encode(w.buffer)
	if err != nil {
		w.err = fatalError{err}
		return
	}
	w.buffer = buffer
}

func (w *writer) flushIfFull() error {
	if len(w.buffer) < flushBytes {
		return w.err
	}
	return w.flush()
}

func (w *writer) flush() error {
	if w.err == nil && len(w.buffer) > 0 {
		if _, err := w.out.Write(w.buffer); err != nil {
			w.err = fatalError{err}
		}
	}
	w.buffer = w.buffer[:0]
	if cap(w.buffer) > 16*flushBytes {
		w.buffer = nil // one huge row should not cost memory for the life of the connection
	}
	return w.err
}
