package wire

import (
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

const (
	scramMechanism = "SCRAM-SHA-256"
	boundMechanism = scramMechanism + "-PLUS"
)

// authenticate holds the SCRAM exchange. An unknown user is led through all of it,
// and fails exactly as a wrong password does.
func (c *conn) authenticate(user string) error {
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) {
		return c.server.Engine.Credentials(user), nil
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
	binds := strings.HasPrefix(string(first.Data), "p=")
	if !slices.Contains(mechanisms, first.AuthMechanism) || binds != (first.AuthMechanism == boundMechanism) {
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

// channelBinding ties SCRAM to the server's certificate, if there is one that has a hash to do it with.
func (c *conn) channelBinding() scram.ChannelBinding {
	if c.encrypted == nil {
		return scram.ChannelBinding{}
	}
	leaf, err := x509.ParseCertificate(c.server.Certificate.Certificate[0])
	if err != nil || leaf.SignatureAlgorithm == x509.PureEd25519 {
		return scram.ChannelBinding{}
	}
	// empty on failure
	binding, _ := scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{leaf}})
	return binding
}
