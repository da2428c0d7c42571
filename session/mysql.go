package session

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/deparse"
	"github.com/tutti-sql/tutti/sql/mysql"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/storage/lock"
)

// SpeaksMySQL reports whether sql_dialect is mysql.
func (s *Session) SpeaksMySQL() bool { return s.settings.MySQL }

func (s *Session) mysqlSession() *mysql.Session {
	if s.mysql == nil {
		s.mysql = mysql.NewSession()
	}
	return s.mysql
}

// runMySQL is Run in that dialect, where each statement of a script commits by itself.
func (s *Session) runMySQL(ctx context.Context, script string, client Client) error {
	statements, err := mysql.Split(script)
	if err == nil && len(statements) == 0 {
		client.Complete("")
	}
	for _, statement := range statements {
		tag, err := s.mysqlSession().Run(mysqlHost{s, ctx, client}, statement)
		if err == nil {
			err = s.Sync()
		}
		if err != nil {
			return err
		}
		client.Complete(tag)
	}
	return err
}

// parseToPrepare parses text in the session's dialect.
func (s *Session) parseToPrepare(ctx context.Context, text string) ([]parse.Statement, error) {
	if !s.settings.MySQL {
		return parse.Script(text)
	}
	statements, err := mysql.Split(text)
	var translated string
	for _, statement := range statements[:min(len(statements), 2)] { // two are enough for the caller to refuse
		sql, err := s.mysqlSession().Translate(mysqlHost{s, ctx, nil}, statement)
		if err != nil {
			return nil, err
		}
		translated += sql + ";"
	}
	if err != nil {
		return nil, err
	}
	return parse.Script(translated)
}

// FinishMySQL makes the keys and views that a dump has left waiting, if it ended without turning its checks on again.
func (s *Session) FinishMySQL(ctx context.Context, client Client) (err error) {
	if s.mysql == nil {
		return nil
	}
	defer s.failOn(&err)
	defer sqlerr.Recover(&err)
	return s.mysql.Finish(mysqlHost{s, ctx, client})
}

// closeMySQL makes the keys that a failed or broken load has left waiting, and gives up the locks of LOCK TABLES.
func (s *Session) closeMySQL() {
	if s.mysql == nil {
		return
	}
	s.status = Idle
	s.rollback()
	// Nobody is left to be told. The error that ended the load has named the keys.
	if s.FinishMySQL(context.Background(), &sideClient{}) == nil {
		_ = s.Sync()
	}
	mysqlHost{Session: s}.UnlockTables()
}

// mysqlHost implements mysql.Host for one statement.
type mysqlHost struct {
	*Session
	ctx    context.Context
	client Client
}

func (h mysqlHost) Find(name catalog.Name) (bind.Relation, catalog.Name, error) {
	if h.status == Failed {
		return bind.Relation{}, name, errFailedTransaction
	}
	h.beginStatement()
	if err := cmp.Or(h.checkRoles(), h.refresh()); err != nil {
		return bind.Relation{}, name, err
	}
	found, name, err := bind.Find(h.bindContext(), name)
	if err == nil && h.engine.tableLockers.Load() > 0 {
		var done func()
		h.ctx, done = h.running(h.ctx, "LOCK TABLE "+name.Name+" IN ACCESS SHARE MODE")
		defer done()
		h.txn.Locks.SetLockTimeout(h.settings.LockTimeout)
		err = cmp.Or(h.awaitTables(found.Table, found.View), h.refresh())
	}
	return found, name, err
}

// awaitTables waits while another session has a table, or one that a view reads, locked for writing.
func (h mysqlHost) awaitTables(table *catalog.Table, view *catalog.View) error {
	if table != nil {
		return h.txn.Locks.Lock(h.ctx, table.ID, lock.AccessShare, lock.Wait)
	}
	if view == nil {
		return nil
	}
	for _, ref := range view.Query.Refs {
		if ref.Column != 0 {
			continue
		}
		if err := h.awaitTables(h.txn.Catalog.TableByID(ref.Object), h.txn.Catalog.ViewByID(ref.Object)); err != nil {
			return err
		}
	}
	return nil
}

// LockTables keeps the transaction that took the locks. The session's later ones act for it.
func (h mysqlHost) LockTables(sql string) error {
	h.engine.tableLockers.Add(1)
	_, err := h.Exec(sql, nil)
	h.status = Idle
	if err != nil {
		h.engine.tableLockers.Add(-1)
		return err
	}
	h.lockedTables = h.endTransaction().Txn
	return nil
}

func (h mysqlHost) HoldsTables() bool { return h.lockedTables != nil }

func (h mysqlHost) UnlockTables() {
	if h.lockedTables != nil {
		h.lockedTables.Rollback()
		h.lockedTables = nil
		h.engine.tableLockers.Add(-1)
	}
}

func (h mysqlHost) Tables() []*catalog.Table {
	h.beginStatement()
	return h.txn.Catalog.Tables()
}

func (h mysqlHost) Views() []*catalog.View {
	h.beginStatement()
	return h.txn.Catalog.Views()
}

func (h mysqlHost) Children(id catalog.ID) []*catalog.Table {
	h.beginStatement()
	return h.txn.Catalog.Children(id)
}

func (h mysqlHost) Deparser() deparse.Deparser {
	h.beginStatement()
	scope := h.bindContext()
	scope.SearchPath = nil
	return deparse.Deparser{Context: scope}
}

func (h mysqlHost) Role() catalog.ID { return h.settings.Role }

func (h mysqlHost) Sequence(id catalog.ID) catalog.Name {
	h.beginStatement()
	return h.txn.Catalog.SequenceByID(id).Name
}

func (h mysqlHost) Schema(name string) (catalog.Schema, bool) {
	h.beginStatement()
	if !h.txn.Catalog.HasSchema(name) {
		return catalog.Schema{}, false
	}
	return h.txn.Catalog.Schema(name), true
}

func (h mysqlHost) Setting(name string) string {
	value, _ := h.settings.Get(name)
	return value
}

func (h mysqlHost) InBlock() bool { return h.status != Idle }

func (h mysqlHost) Warn(warning *sqlerr.Error) {
	(&command{Session: h.Session, client: h.client}).notify(Warning, warning)
}

func (h mysqlHost) Exec(sql string, input []byte) (string, error) {
	return h.run(sql, &sideClient{Client: h.client, input: input})
}

func (h mysqlHost) Value(sql string) (string, bool, error) {
	side := &sideClient{Client: h.client}
	_, err := h.run(sql, side)
	return side.first, side.valid, err
}

func (h mysqlHost) Send(sql string, headings []string) (string, error) {
	return h.run(sql, headedClient{h.client, headings})
}

// run takes the position out of an error, since that is in text which the client has not seen.
func (h mysqlHost) run(sql string, client Client) (tag string, err error) {
	statements, err := parse.Script(sql)
	for i := 0; err == nil && i < len(statements); i++ {
		tag, err = h.runOne(h.ctx, statements[i], client, false)
	}
	if err != nil && sqlerr.From(err).Position != 0 {
		unplaced := *sqlerr.From(err)
		unplaced.Position, err = 0, &unplaced
	}
	return tag, err
}

// sideClient serves a statement whose rows are not for the client. It keeps the first value.
type sideClient struct {
	Client
	input []byte
	first string
	valid bool
}

func (*sideClient) Columns([]Column) {}

func (c *sideClient) Rows(batch *column.Batch) error {
	if batch.Rows > 0 && !c.valid {
		v := batch.Columns[0].Flat(new(column.Vector))
		c.valid = !v.IsNull(0)
		if c.valid {
			c.first = format.ValueText(v.Type, v.Value(0))
		}
	}
	return nil
}

func (c *sideClient) Notice(severity Severity, notice *sqlerr.Error) {
	if c.Client != nil {
		c.Client.Notice(severity, notice)
	}
}

func (c *sideClient) CopyIn(context.Context, int, bool) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(c.input)), nil
}

// headedClient renames a result's columns, whose names in MySQL may be longer than PostgreSQL allows.
type headedClient struct {
	Client
	headings []string
}

func (c headedClient) Columns(columns []Column) {
	columns = slices.Clone(columns)
	for i, heading := range c.headings {
		columns[i].Name = heading
	}
	c.Client.Columns(columns)
}
