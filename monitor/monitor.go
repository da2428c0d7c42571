// Package monitor shows over HTTP what the server is doing. It serves the job monitor's page,
// Prometheus metrics and a health check.
package monitor

import (
	"context"
	"crypto/tls"
	"embed"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/tutti-sql/tutti/session"
)

const (
	requestTimeout  = 30 * time.Second
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 5 * time.Second
	maxHeaderBytes  = 64 << 10
)

//go:embed page
var files embed.FS

// Options configures a Monitor.
type Options struct {
	// Certificate, if set, makes the monitor speak HTTPS alone.
	Certificate *tls.Certificate
	// Names are host names by which the monitor may be asked for, besides localhost, IP
	// addresses and those in the certificate.
	Names []string
}

// Monitor is the HTTP side of one engine.
type Monitor struct {
	engine   *session.Engine
	listener net.Listener
	options  Options
	metrics  http.Handler
	logins   *logins
	attempts *attempts
}

// New has the engine's jobs report from now on, to a monitor that will answer on a TCP listener.
func New(engine *session.Engine, listener net.Listener, options Options) *Monitor {
	// Browsers share a host's cookies among its ports.
	cookie := "tutti_" + strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	return &Monitor{
		engine: engine, listener: listener, options: options,
		metrics: newMetrics(engine), logins: newLogins(cookie, options.Certificate != nil), attempts: newAttempts(),
	}
}

// URL is the address of the page, for a browser on this machine.
func (m *Monitor) URL() string {
	scheme, address := "http://", *m.listener.Addr().(*net.TCPAddr)
	if m.options.Certificate != nil {
		scheme = "https://"
	}
	if address.IP.IsUnspecified() {
		return scheme + net.JoinHostPort("localhost", strconv.Itoa(address.Port))
	}
	return scheme + address.String()
}

// Serve answers requests until ctx ends. It then closes the listener and waits for those under way.
func (m *Monitor) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler: m.routes(), MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	listener := m.listener
	if m.options.Certificate != nil {
		listener = tls.NewListener(listener,
			&tls.Config{Certificates: []tls.Certificate{*m.options.Certificate}, MinVersion: tls.VersionTLS12})
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(patience) != nil {
		return server.Close()
	}
	return nil
}

func (m *Monitor) routes() http.Handler {
	page, _ := fs.Sub(files, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("GET /metrics", m.metrics)
	mux.HandleFunc("GET /healthz", m.health)
	mux.HandleFunc("POST /api/login", m.logIn)
	mux.HandleFunc("POST /api/logout", m.logOut)
	mux.Handle("GET /api/role", m.private(describeRole))
	mux.Handle("GET /api/jobs", m.private(listJobs))
	mux.Handle("GET /api/jobs/{id}", m.private(describeJob))
	mux.Handle("POST /api/jobs/{id}/cancel", m.private(cancelJob))
	mux.Handle("GET /api/data-sets", m.private(listDataSets))
	return m.guard(mux)
}

func (m *Monitor) health(w http.ResponseWriter, _ *http.Request) {
	if err := m.engine.Check(); err != nil {
		slog.Error("health check failed", "error", err)
		http.Error(w, "unhealthy", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n") // the client may have gone
}
