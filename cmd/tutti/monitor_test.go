package main

import (
	"bytes"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
)

func TestMonitorAddress(t *testing.T) {
	engine, err := session.Open(session.Options{Data: t.TempDir()})
	require.NoError(t, err)
	defer func() { assert.NoError(t, engine.Close()) }()
	load := func(args ...string) configs.Settings {
		flags := newServeCommand().Flags()
		require.NoError(t, flags.Parse(args))
		settings, err := configs.Load(flags)
		require.NoError(t, err)
		return settings
	}
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()

	_, _, err = startMonitor(load("--http", busy.Addr().String()), engine, nil)
	assert.ErrorContains(t, err, "address already in use")
	_, _, err = startMonitor(load("--http", "0.0.0.0:0"), engine, nil)
	assert.ErrorContains(t, err, "--tls-cert")
	url, _, err := startMonitor(load("--http", "off"), engine, nil)
	assert.NoError(t, err)
	assert.Empty(t, url)

	unchosen := load()
	unchosen.HTTP = busy.Addr().String()
	url, stop, err := startMonitor(unchosen, engine, nil)
	require.NoError(t, err)
	defer stop()
	health, err := http.Get(url + "/healthz")
	require.NoError(t, err)
	defer health.Body.Close()
	assert.Equal(t, http.StatusOK, health.StatusCode)
}

func TestProgressBar(t *testing.T) {
	var screen bytes.Buffer
	bar := &progressBar{terminal: &screen}
	lastLine := func() string {
		return strings.TrimSpace(screen.String()[strings.LastIndexAny(screen.String(), "\r\n")+1:])
	}
	write := func(text string) {
		_, err := besideBar{bar, &screen}.Write([]byte(text))
		require.NoError(t, err)
	}
	bar.show(session.Progress{Job: 1, Elapsed: barDelay / 2}, true)
	assert.Empty(t, screen.String())

	long := session.Progress{Job: 1, Elapsed: 3 * time.Second, Rows: 500, Share: 0.25}
	bar.show(long, true)
	assert.Regexp(t, `^25% .* 3s, 500 rows read$`, lastLine())
	write("half a")
	bar.show(long, true)
	assert.Equal(t, "half a", lastLine())
	write(" line\n")
	bar.show(long, true)
	assert.Contains(t, lastLine(), "25%")
	bar.show(session.Progress{}, false)
	assert.Empty(t, lastLine())

	_, notices, stop := showProgress(nil, nil, &screen, &screen)
	stop()
	assert.Same(t, &screen, notices, "no terminal, no bar")
}
