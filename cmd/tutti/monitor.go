package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"syscall"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/monitor"
	"github.com/tutti-sql/tutti/session"
)

// startMonitor serves the job monitor until stop is called. The URL is empty if the monitor is off.
func startMonitor(
	settings configs.Settings, engine *session.Engine, certificate *tls.Certificate,
) (url string, stop func(), err error) {
	if settings.HTTP == "" {
		return "", func() {}, nil
	}
	listener, err := listenSafely(settings.HTTP, settings, certificate)
	if errors.Is(err, syscall.EADDRINUSE) && settings.HTTPMayMove {
		listener, err = listenSafely("127.0.0.1:0", settings, certificate)
	}
	if err != nil {
		return "", nil, fmt.Errorf("http: %w", err)
	}
	host, _, _ := net.SplitHostPort(settings.HTTP) // it has been listened on
	options := monitor.Options{Names: append(slices.Clip(settings.HTTPNames), host)}
	if !isLoopback(listener) {
		options.Certificate = certificate
	}
	m := monitor.New(engine, listener, options)
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := m.Serve(ctx); err != nil {
			slog.Error("the job monitor has stopped", "error", err)
		}
	})
	return m.URL(), func() { cancel(); serving.Wait() }, nil
}
