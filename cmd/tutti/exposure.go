package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"path/filepath"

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
		return nil, fmt.Errorf("%w, so it needs --tls-cert and --tls-key, or --allow-unencrypted if you trust the network", err)
	}
	return listener, err
}

func isLoopback(listener net.Listener) bool { return listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

// checkFilesFolder keeps the server's own files, which hold every table and password, out of COPY's reach.
func checkFilesFolder(settings configs.Settings) error {
	if settings.Files == "" {
		return nil
	}
	own := []string{settings.Data, settings.TLSKey}
	for _, node := range settings.Nodes {
		for _, disks := range [][]configs.Resource{node.Disks, node.ScratchDisks} {
			for _, disk := range disks {
				if !filepath.IsAbs(disk.Path) {
					disk.Path = filepath.Join(settings.Data, disk.Path)
				}
				own = append(own, disk.Path)
			}
		}
	}
	files := realPath(settings.Files)
	for _, path := range own {
		if path != "" && contains(files, realPath(path)) {
			return fmt.Errorf("files: %s contains %s, which clients must not read or write; choose a folder apart", settings.Files, path)
		}
	}
	if contains(realPath(settings.Data), files) {
		return fmt.Errorf("files: %s is inside the data folder; choose a folder apart", settings.Files)
	}
	return nil
}

func contains(folder, path string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
