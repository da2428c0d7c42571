// Package postgres is the client of other PostgreSQL databases.
//
// A session has a Pool, with a Link for each user mapping that it has used. A link's one
// connection carries a remote transaction that follows the local one. All writes, lookups
// and small reads take turns on it. A large read adds connections of its own, which adopt
// the link's snapshot and each stream some of the table's pages.
package postgres

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Target is a server as one role reaches it.
type Target struct {
	Server  *catalog.Server
	Mapping catalog.Mapping
	// Role is the role's name, which is also the remote user's unless the mapping has another.
	Role      string
	Superuser bool
}

// address is all that it takes to connect.
type address struct {
	server, settings      string
	password, sslPassword string
}

// defaults has every setting that pgconn would otherwise take from the environment or the
// home folder. What the process itself may use is not for SQL to borrow.
var defaults = map[string]string{
	"host": "localhost", "port": "5432", "connect_timeout": "30", "target_session_attrs": "any", "passfile": "",
	"sslmode": "prefer", "sslrootcert": "", "sslcert": "", "sslkey": "", "sslpassword": "", "sslcertmode": "allow",
	"sslsni":         "1",
	"sslnegotiation": "postgres", "channel_binding": "prefer", "require_auth": "", "krbsrvname": "", "krbspn": "",
	"min_protocol_version": "3.0", "max_protocol_version": "3.0", "application_name": "tutti", "options": "",
}

// check refuses a target that must not be connected to.
func (t Target) check() error {
	// Without a root certificate, pgconn would take any that a system authority has signed, for any host.
	if options := t.Server.Options; options.Get("sslmode") == "verify-ca" && options.Get("sslrootcert") == "" {
		return sqlerr.New(sqlerr.UnableToConnect, `could not connect to server "%s"`, t.Server.Name).
			WithDetail("sslmode verify-ca needs a root certificate.").
			WithHint("Name its file with sslrootcert, or use the system's trusted roots with sslmode verify-full.")
	}
	return t.Server.CheckUnsealed(t.Mapping)
}

func (t Target) address() address {
	settings, own := maps.Clone(defaults), t.Mapping.Options
	settings["user"] = t.Role
	settings["dbname"] = cmp.Or(own.Get("user"), t.Role)
	for _, o := range slices.Concat(t.Server.Options, own) {
		if _, known := settings[o.Name]; known && o.Value != "" && o.Name != "sslpassword" {
			settings[o.Name] = o.Value
		}
	}
	var text strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		text.WriteString(name + "='" + escape.Replace(settings[name]) + "' ")
	}
	return address{t.Server.Name, text.String(), own.Get("password"), own.Get("sslpassword")}
}

func (a address) config() (*pgconn.Config, error) {
	config, err := pgconn.ParseConfigWithOptions(a.settings, pgconn.ParseConfigOptions{
		GetSSLPassword: func(context.Context) string { return a.sslPassword },
	})
	if err != nil {
		// The error begins by repeating all the settings.
		_, reason, _ := strings.Cut(err.Error(), "`: ")
		return nil, errors.New(reason)
	}
	config.Password = a.password
	maps.DeleteFunc(config.RuntimeParams, func(name, value string) bool {
		return value == "" || name != "application_name" && name != "options"
	})
	config.RuntimeParams["client_encoding"] = "UTF8"
	return config, nil
}

// sessionSetup makes names and the text of values mean one thing, whatever the database's defaults.
const sessionSetup = "SET search_path = pg_catalog; SET timezone = 'UTC'; SET datestyle = ISO; " +
	"SET intervalstyle = postgres; SET extra_float_digits = 3"

const receiveBufferBytes = 64 << 10

func (a address) connect(ctx context.Context) (*conn, error) {
	c := &conn{server: a.server, prepared: map[string]string{}}
	config, err := a.config()
	if err == nil {
		config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
			c.login = &loginWatcher{Writer: w}
			return pgproto3.NewFrontend(bufio.NewReaderSize(r, receiveBufferBytes), c.login)
		}
		c.PgConn, err = pgconn.ConnectConfig(ctx, config)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx),
			error(sqlerr.New(sqlerr.UnableToConnect, `could not connect to server "%s"`, a.server).
				WithDetail("%v", err)))
	}
	c.login.over = true
	if _, err := c.exec(ctx, sessionSetup); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// loginWatcher notes whether a server asked for the password, which pgconn does not tell.
type loginWatcher struct {
	io.Writer
	over, sentPassword bool
}

func (w *loginWatcher) Write(messages []byte) (int, error) {
	const passwordMessage = 'p'
	if !w.over && len(messages) > 0 && messages[0] == passwordMessage {
		w.sentPassword = true
	}
	return w.Writer.Write(messages)
}
