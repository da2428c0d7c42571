package session

import (
	"context"
	"iter"
	"strconv"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/postgres"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/session/settings"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/mysql"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/txn"
)

var (
	errFailedTransaction = sqlerr.New(sqlerr.InFailedTransaction,
		"current transaction is aborted, commands ignored until end of transaction block")
	errTimeout = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to statement timeout")
)

// Session is one client's settings, transaction and prepared statements. It is used
// by one goroutine at a time. Any error that it returns has failed the transaction.
type Session struct {
	engine *Engine
	// user is the name that the role login had when it logged in.
	user  string
	login catalog.ID
	// store is that of the database, which leave lets go of.
	database string
	store    *storage.Store
	leave    func()

	temporarySchema string
	usedTemporary   bool
	drawn           drawn

	// settings are those in force. RESET goes back to initial, and ROLLBACK to committed.
	settings, initial, committed *settings.Values
	// reported are those that the client was last told of.
	reported *settings.Values

	status Status
	// txn is nil between transactions.
	txn      *transaction
	prepared map[string]*Prepared
	cursors  map[string]*declared
	// mysql is nil until that dialect is first used.
	mysql *mysql.Session
	// lockedTables, if set, holds the locks of that dialect's LOCK TABLES.
	lockedTables *txn.Txn
	// remotes are the connections to other databases.
	remotes postgres.Pool

	functions  function.Session
	configured configured
	backend    backend
}

// NewSession starts a session for a user who has logged in. The parameters are
// settings, and become the values to which RESET returns.
func (e *Engine) NewSession(user, database string, parameters map[string]string) (*Session, error) {
	login, logOut, err := e.roles.admit(user, database)
	if err != nil {
		return nil, err
	}
	values, err := startingValues(e.roles.latest.Load().Access, login, parameters)
	if err != nil {
		logOut()
		return nil, err
	}
	store, leave, err := e.databases.connect(database)
	if err != nil {
		logOut()
		return nil, err
	}
	number := e.sessionCount.Add(1)
	s := &Session{
		database: database, store: store, leave: func() { leave(); logOut() },
		temporarySchema: catalog.TemporaryPrefix + strconv.FormatInt(number, 10),
		engine:          e, user: user, login: login.ID, status: Idle,
		settings: values, initial: values, committed: values,
		prepared: make(map[string]*Prepared),
	}
	e.databases.stateOf(database).resolved.Do(s.resolveSources)
	s.register(number)
	return s, nil
}

// Close rolls back what is not committed.
func (s *Session) Close() {
	s.closeCursors(everyCursor)
	s.rollback()
	s.closeMySQL()
	s.remotes.Close()
	s.closeTemporary()
	s.leave()
	s.engine.backends.open.Delete(&s.backend)
}

// ChangedParameters yields the settings that clients follow and that have changed
// since it was last called.
func (s *Session) ChangedParameters() iter.Seq2[string, string] {
	before, now := s.reported, s.settings
	s.reported = now
	return func(yield func(string, string) bool) {
		if before == now {
			return
		}
		for setting, value := range now.All() {
			if !setting.Reported {
				continue
			}
			if before != nil {
				if old, _ := before.Get(setting.Name); old == value {
					continue
				}
			}
			if !yield(setting.Name, value) {
				return
			}
		}
	}
}

// Run runs a script up to its first error. Unless the script or an earlier one says
// otherwise, its statements are one transaction, which is durable before the last completes.
func (s *Session) Run(ctx context.Context, script string, client Client) (err error) {
	defer s.failOn(&err)
	defer sqlerr.Recover(&err)
	if s.settings.MySQL {
		return s.runMySQL(ctx, script, client)
	}
	statements, err := parse.Script(script)
	if err != nil {
		return err
	}
	var tag string
	for i, statement := range statements {
		if i > 0 {
			client.Complete(tag)
		}
		if tag, err = s.runOne(ctx, statement, client, len(statements) > 1); err != nil {
			return err
		}
	}
	if err := s.Sync(); err != nil {
		return err
	}
	client.Complete(tag)
	return nil
}

func (s *Session) runOne(ctx context.Context, statement parse.Statement, client Client, inScript bool) (string, error) {
	ctx, done := s.running(ctx, statement.Text)
	defer done()
	bound, err := s.bind(statement, &bind.Context{Files: s.fileAccess(ctx)})
	if err != nil {
		return "", err
	}
	c := command{Session: s, client: client, text: statement.Text, inScript: inScript}
	c.rebind = func() (bind.Statement, error) { return s.bind(statement, &bind.Context{Files: s.fileAccess(ctx)}) }
	return c.run(ctx, bound)
}

func (s *Session) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.settings.StatementTimeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, s.settings.StatementTimeout, errTimeout)
}

func (s *Session) failOn(err *error) {
	if *err != nil {
		s.Fail()
	}
}
