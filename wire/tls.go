package wire

import (
	"crypto/tls"
	"io"
	"net"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

const (
	// handshakeRecord is the first byte of TLS. No start-up packet is long enough to begin with it.
	handshakeRecord = 0x16
	protocolName    = "postgresql"
)

var errUnencrypted = sqlerr.New(sqlerr.InvalidAuthorization, "this server accepts only encrypted connections").
	WithHint("Connect with sslmode=require, or better with sslmode=verify-full.")

// readAhead is a socket of which some bytes have been read into a buffer.
type readAhead struct {
	net.Conn
	in io.Reader
}

func (r readAhead) Read(p []byte) (int, error) { return r.in.Read(p) }

// encryptDirectly starts TLS if the client opens with a handshake instead of asking first.
func (c *conn) encryptDirectly() error {
	first, err := c.in.in.Peek(1)
	if err != nil || first[0] != handshakeRecord || c.server.Certificate == nil {
		return err
	}
	if err := c.encrypt(readAhead{c.socket, c.in.in}); err != nil {
		return err
	}
	if c.encrypted.ConnectionState().NegotiatedProtocol != protocolName {
		return violation("received direct SSL connection request without ALPN protocol negotiation extension")
	}
	return nil
}

// answerRequest agrees to TLS if it can, and declines any other encryption.
func (c *conn) answerRequest(code uint32) error {
	if code != sslCode || c.server.Certificate == nil || c.encrypted != nil {
		c.out.buffer = append(c.out.buffer, 'N')
		return c.out.flush()
	}
	if err := c.in.skip(); err != nil {
		return err
	}
	if c.in.in.Buffered() > 0 {
		// Whoever sits between the two ends may have put it there.
		return violation("received unencrypted data after SSL request")
	}
	c.out.buffer = append(c.out.buffer, 'S')
	if err := c.out.flush(); err != nil {
		return err
	}
	return c.encrypt(c.socket)
}

// encrypt passes all further messages through TLS. Deadlines and the watch for a hang-up stay with the socket.
func (c *conn) encrypt(socket net.Conn) error {
	c.encrypted = tls.Server(socket, &tls.Config{
		Certificates: []tls.Certificate{*c.server.Certificate}, MinVersion: tls.VersionTLS12,
		NextProtos: []string{protocolName}, SessionTicketsDisabled: true, DynamicRecordSizingDisabled: true,
	})
	c.in, c.out = newReader(c.encrypted), writer{out: c.encrypted}
	return c.encrypted.Handshake()
}
