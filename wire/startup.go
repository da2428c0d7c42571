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
	"github.com/xdg-go/scram"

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

	scramMechanism = "SCRAM-SHA-256"
	boundMechanism = scramMechanism + "-PLUS"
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

// authenticate holds the SCRAM exchange. An unknown user is led through all of it,
// and fails exactly as a wrong password does.
func (c *conn) authenticate(user string) error {
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) {
		return c.server.Engine.Credentials(user)
	})
	if err != nil {
		return err
	}
	binding, mechanisms := c.channelBinding(), []string{scramMechanism}
	if binding.IsSupported() {
		mechanisms = []string{boundMechanism, scramMechanism}
	}
	conversation := server.NewConversationWithChannelBinding(binding)

	var first pgproto3.SASLInitialResponse
	if err := c.challenge(&pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms}, &first); err != nil {
		return err
	}
	if binds := strings.HasPrefix(string(first.Data), "p="); !slices.Contains(mechanisms, first.AuthMechanism) || binds != (first.AuthMechanism == boundMechanism) {
		return violation("client selected an invalid SASL authentication mechanism")
	}
	reply, err := conversation.Step(string(first.Data))
	if err != nil {
		return violation("malformed SCRAM message")
	}
	var final pgproto3.SASLResponse
	if err := c.challenge(&pgproto3.AuthenticationSASLContinue{Data: []byte(reply)}, &final); err != nil {
		return err
	}
	if reply, err = conversation.Step(string(final.Data)); err != nil || !conversation.Valid() {
		return sqlerr.New(sqlerr.InvalidPassword, "password authentication failed for user %q", user)
	}
	c.out.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(reply)})
	c.out.send(&pgproto3.AuthenticationOk{})
	return nil
}

func (c *conn) challenge(question pgproto3.BackendMessage, answer pgproto3.FrontendMessage) error {
	c.out.send(question)
	if err := c.out.flush(); err != nil {
		return err
	}
	kind, err := c.in.next()
	if err != nil {
		return err
	}
	if kind != passwordMessage {
		return violation("expected SASL response, got message type %d", kind)
	}
	return c.in.decode(answer, maxLoginBytes)
}

// startupSettings returns the settings among the start-up parameters, with those
// that "options" gives as -c name=value or --name=value.
func startupSettings(parameters map[string]string) (map[string]string, error) {
	settings := make(map[string]string)
	words := splitOptions(parameters["options"])
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-c" && i+1 < len(words) {
			i++
			word += words[i]
		}
		name, value, found := strings.Cut(word, "=")
		if !found || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid command-line argument for server process: %s", words[i])
		}
		settings[strings.ToLower(strings.ReplaceAll(name[2:], "-", "_"))] = value
	}
	for name, value := range parameters {
		switch name {
		case "user", "database", "options":
		case "replication":
			if !slices.Contains([]string{"false", "off", "no", "0"}, value) {
				return nil, sqlerr.Unsupported("replication")
			}
		default:
			settings[strings.ToLower(name)] = value
		}
	}
	return settings, nil
}

// splitOptions splits at white space that no backslash precedes.
func splitOptions(options string) []string {
	var words []string
	var word []byte
	for i := 0; i <= len(options); i++ {
		if i == len(options) || strings.IndexByte(" \t\r\n", options[i]) >= 0 {
			if len(word) > 0 {
				words, word = append(words, string(word)), word[:0]
			}
			continue
		}
		if options[i] == '\\' && i+1 < len(options) {
			i++
		}
		word = append(word, options[i])
	}
	return words
}
