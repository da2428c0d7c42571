package postgres_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

// TestForeign gives each part a database of its own on one PostgreSQL.
func TestForeign(t *testing.T) {
	server := pgtest.Start(t)
	for name, test := range map[string]func(*world){
		"definitions": testDefinitions, "types": testTypes, "conditions": testConditions, "joins": testJoins,
		"writes":       testWrites,
		"transactions": testTransactions, "import": testImport, "roles": testRoles, "pushdown": testPushdown,
		"refusals": testRefusals,
		"lookup":   testLookup, "snapshot": testSnapshot, "cursors": testCursors, "cancel": testCancel,
		"loss":    testLoss,
		"secrets": testSecrets, "environment": testEnvironment, "clients": testClients, "races": testRaces,
		"parameters": testParameters,
		"grants":     testColumnGrants, "commit": testCommitChecksFirst,
	} {
		t.Run(name, func(t *testing.T) { test(newWorld(t, server, "far_"+name)) })
	}
}

// world is a remote database, and a Tutti that is yet to be told of it.
type world struct {
	t      testing.TB
	server *pgtest.Server
	tutti  *wiretest.Server
	name   string
	// far is connected to the remote database, and near to Tutti.
	far, near client
}

func newWorld(t testing.TB, server *pgtest.Server, name string) *world {
	w := &world{
		t: t, server: server, name: name,
		tutti: wiretest.Start(t, session.Options{Nodes: configs.LocalNodes(2), Memory: 1 << 30}),
	}
	w.far, w.near = w.newDatabase(name), connect(t, w.tutti.Config(t))
	return w
}

func (w *world) newDatabase(name string) client {
	config := w.server.Config(w.t)
	connect(w.t, config).run("CREATE DATABASE " + name)
	config.Database = name
	return connect(w.t, config)
}

func (w *world) farConfig() *pgconn.Config {
	config := w.server.Config(w.t)
	config.Database = w.name
	return config
}

// expand fills in how to reach the remote database.
func (w *world) expand(script string) string {
	config := w.server.Config(w.t)
	return strings.NewReplacer(
		"$ADDRESS", fmt.Sprintf("host '%s', port '%d', dbname '%s', application_name 'linked'", config.Host,
			config.Port, w.name),
		"$LOGIN", fmt.Sprintf("user '%s', password '%s'", config.User, config.Password),
	).Replace(script)
}

const linkScript = `CREATE EXTENSION postgres_fdw;
	CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS ($ADDRESS);
	CREATE USER MAPPING FOR CURRENT_USER SERVER far OPTIONS ($LOGIN);
	IMPORT FOREIGN SCHEMA public FROM SERVER far INTO public`

// link makes the remote tables, and imports them.
func (w *world) link(tables string) {
	w.far.run(tables)
	w.near.run(w.expand(linkScript))
}

// compare runs statements, which are one to a line, on postgres_fdw and then on Tutti under each of
// some settings. The rows, command tags and SQLSTATEs must agree. Each run finds the tables anew.
func (w *world) compare(tables, statements string, settings ...string) {
	w.t.Helper()
	lines := slices.DeleteFunc(strings.Split(w.expand(statements), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == ""
	})
	answers := func(c client) (all []string) {
		w.far.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public; " + tables)
		c.run("DROP EXTENSION IF EXISTS postgres_fdw CASCADE; DROP SCHEMA public CASCADE; CREATE SCHEMA public; " +
			w.expand(linkScript))
		for _, line := range lines {
			all = append(all, c.answer(line))
		}
		return all
	}
	want := answers(w.newDatabase(w.name + "_oracle"))
	for _, setting := range append([]string{"RESET ALL"}, settings...) {
		w.near.run("RESET ALL; " + setting)
		for i, got := range answers(w.near) {
			assert.Equal(w.t, want[i], got, "%s\nunder %s", lines[i], setting)
		}
	}
}

type client struct {
	*pgconn.PgConn
	t testing.TB
}

func connect(t testing.TB, config *pgconn.Config) client {
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Conn().Close() })
	return client{conn, t}
}

// try returns the rows and the tag of a script's last statement.
func (c client) try(script string) (rows []string, tag string, err error) {
	results, err := c.Exec(c.t.Context(), script).ReadAll()
	if err != nil {
		return nil, "", err
	}
	last := results[len(results)-1]
	for _, row := range last.Rows {
		for i := range row {
			if row[i] == nil {
				row[i] = []byte("NULL")
			}
		}
		rows = append(rows, string(bytes.Join(row, []byte("|"))))
	}
	return rows, last.CommandTag.String(), nil
}

func (c client) run(script string) string {
	c.t.Helper()
	rows, _, err := c.try(script)
	require.NoError(c.t, err, script)
	return strings.Join(rows, "\n")
}

func (c client) answer(script string) string {
	rows, tag, err := c.try(script)
	if err != nil {
		return "error " + failure(c.t, err).Code
	}
	slices.Sort(rows)
	return strings.Join(append(rows, tag), "\n")
}

func (c client) expect(script, want string) {
	c.t.Helper()
	assert.Equal(c.t, want, c.run(script), script)
}

// fails returns all that the error says.
func (c client) fails(code, script string) string {
	c.t.Helper()
	_, _, err := c.try(script)
	require.Error(c.t, err, script)
	assert.Equal(c.t, code, failure(c.t, err).Code, "%s: %v", script, err)
	return fmt.Sprintf("%#v", failure(c.t, err))
}

func (c client) explains(query string, phrases ...string) {
	c.t.Helper()
	score := c.run("EXPLAIN " + query)
	for _, phrase := range phrases {
		assert.Contains(c.t, score, phrase, query)
	}
}

func failure(t testing.TB, err error) *pgconn.PgError {
	e, ok := errors.AsType[*pgconn.PgError](err)
	require.True(t, ok, "%v", err)
	return e
}
