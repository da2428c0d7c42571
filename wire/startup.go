package wire

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// The codes that stand in a start-up packet in place of a protocol version.
const (
	cancelCode = 80877102
	sslCode    = 80877103
	gssCode    = 80877104
)

const (
	majorVersion = 3
	// newestMinorVersion differs from the first only in its longer cancel key.
	newestMinorVersion = 2
	shortKeyBytes      = 4
	longKeyBytes       = 32
)

// logIn takes the connection from its first byte to an open session. It leaves
// c.session nil if the client came only to cancel a statement.
func (c *conn) logIn(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.server.LoginTimeout, defaultLoginTimeout))
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = c.socket.SetReadDeadline(time.Now()) })()

	packet, err := c.startupPacket()
	if err != nil || packet == nil {
		return err
	}
	if c.server.RequireTLS && c.encrypted == nil {
		return errUnencrypted
	}
	parameters, keyBytes, err := c.negotiate(packet)
	if err != nil {
		return err
	}
	user := parameters["user"]
	if user == "" {
		return sqlerr.New(sqlerr.InvalidAuthorization, "no PostgreSQL user name specified in startup packet")
	}
	if err := c.authenticate(user); err != nil {
		return err
	}
	if err := c.server.register(c, keyBytes); err != nil {
		return err
	}
	settings, err := startupSettings(parameters)
	if err != nil {
		return err
	}
	if c.session, err = c.server.Engine.NewSession(user, cmp.Or(parameters["database"], user), settings); err != nil {
		return err
	}
	c.out.send(&c.key)
	return nil
}

// startupPacket answers a request for each kind of encryption once, and returns the packet that
// asks for a session, or nil after a cancel request.
func (c *conn) startupPacket() ([]byte, error) {
	if err := c.encryptDirectly(); err != nil {
		return nil, err
	}
	answered := make(map[uint32]bool)
	for {
		packet, err := c.in.startup()
		if err != nil {
			return nil, err
		}
		switch code := binary.BigEndian.Uint32(packet); {
		case code == cancelCode:
			var request pgproto3.CancelRequest
			if request.Decode(packet) == nil {
				c.server.cancel(&request)
			}
			return nil, nil
		case (code == sslCode || code == gssCode) && !answered[code]:
			answered[code] = true
			if err := c.answerRequest(code); err != nil {
				return nil, err
			}
		default:
			return packet, nil
		}
	}
}

// negotiate reads the start-up packet, and tells a client that asks for a newer
// protocol or for extensions what it gets.
func (c *conn) negotiate(packet []byte) (parameters map[string]string, keyBytes int, err error) {
	major, minor := binary.BigEndian.Uint16(packet), binary.BigEndian.Uint16(packet[2:])
	if major != majorVersion {
		return nil, 0, sqlerr.New(sqlerr.FeatureNotSupported,
			"unsupported frontend protocol %d.%d: server supports 3.0 to 3.%d", major, minor, newestMinorVersion)
	}
	// The layout is the same in every minor version, but the decoder knows only some.
	binary.BigEndian.PutUint32(packet, pgproto3.ProtocolVersion30)
	var message pgproto3.StartupMessage
	if message.Decode(packet) != nil {
		return nil, 0, violation("invalid startup packet layout")
	}
	var extensions []string
	for _, name := range slices.Sorted(maps.Keys(message.Parameters)) {
		if strings.HasPrefix(name, "_pq_.") {
			extensions = append(extensions, name)
			delete(message.Parameters, name)
		}
	}
	if minor > newestMinorVersion || extensions != nil {
		c.out.send(&pgproto3.NegotiateProtocolVersion{
			NewestMinorProtocol: majorVersion<<16 | uint32(min(minor, newestMinorVersion)),
			UnrecognizedOptions: extensions,
		})
	}
	if minor >= newestMinorVersion {
		return message.Parameters, longKeyBytes, nil
	}
	return message.Parameters, shortKeyBytes, nil
}
