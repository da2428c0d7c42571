package main

import (
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/tutti-sql/tutti/wire"
)

// serveProfiles keeps to loopback, because profiles need no password.
func serveProfiles(address string) (*http.Server, error) {
	listener, err := wire.Listen(address, false)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends when the server is closed
	return server, nil
}
