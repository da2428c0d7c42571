package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/wire"
)

// listen opens the clients' address, and gives the server its certificate and its rule for TLS.
func listen(settings configs.Settings, server *wire.Server) (net.Listener, error) {
	if (settings.TLSCert == "") != (settings.TLSKey == "") {
		return nil, errors.New("tls-cert and tls-key go together")
	}
	if settings.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(settings.TLSCert, settings.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("tls-cert and tls-key: %w", err)
		}
		server.Certificate = &certificate
	}
	listener, err := listenSafely(settings.Listen, settings, server.Certificate)
	if err != nil {
		return nil, fmt.Errorf("listen: %w", err)
	}
	server.RequireTLS = !settings.AllowUnencrypted && !isLoopback(listener)
	return listener, nil
}

// listenSafely keeps to loopback unless there is a certificate, or the operator does without one.
func listenSafely(address string, settings configs.Settings, certificate *tls.Certificate) (net.Listener, error) {
	listener, err := wire.Listen(address, settings.AllowUnencrypted || certificate != nil)
	if errors.Is(err, wire.ErrNotLoopback) {
		return nil, fmt.Errorf(
			"%w, so it needs --tls-cert and --tls-key, or --allow-unencrypted if you trust the network", err)
	}
	return listener, err
}

func isLoopback(listener net.Listener) bool { return listener.Addr().(*net.TCPAddr).IP.IsLoopback() }
