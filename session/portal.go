package session

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
)

// Portal is a prepared statement with its parameters. It lasts no longer than its transaction.
type Portal struct {
	// Name is for the caller to set.
	Name string
	// Columns is nil if the statement returns no rows.
	Columns []Column

	session  *Session
	prepared *Prepared
	values   []column.Value
	bound    bind.Statement
	// writes is the transaction's count when the statement was bound.
	writes int

	// cursor is set once the rows are fetched a few at a time.
	cursor       *cursor
	done, closed bool
	tag          string
}

// Bind gives a prepared statement a value for each of its parameters.
func (s *Session) Bind(ctx context.Context, prepared *Prepared, values []column.Value) (_ *Portal, err error) {
	defer s.failOn(&err)
	defer sqlerr.Recover(&err)
	p := &Portal{session: s, prepared: prepared, values: values}
	if prepared.statement == nil {
		s.beginStatement()
	} else if err := p.bind(s.earlyFileAccess(ctx, prepared.statement.Text)); err != nil {
		return nil, err
	}
	if s.txn.portals == nil {
		s.txn.portals = make(map[*Portal]struct{})
	}
	s.txn.portals[p] = struct{}{}
	s.txn.pending++
	return p, nil
}

func (p *Portal) bind(files bind.Files) (err error) {
	scope := &bind.Context{
		ParamTypes: p.session.CurrentTypes(p.prepared.ParamTypes), ParamValues: p.values, Files: files,
	}
	if p.bound, err = p.session.bind(*p.prepared.statement, scope); err != nil {
		return err
	}
	p.writes = p.session.txn.writes
	if p.Columns, err = resultColumns(p.bound); err != nil {
		return err
	}
	sameType := func(now, prepared Column) bool {
		return now.Type.Bare() == prepared.Type.Bare() ||
			now.Type.Bare() == prepared.Type.Bare().Current(p.session.TypeOf)
	}
	if !slices.EqualFunc(p.Columns, p.prepared.Columns, sameType) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cached plan must not change result type")
	}
	return nil
}

// Execute runs the statement. With a limit above 0 it suspends the job after that
// many rows, and the next call goes on from there.
func (p *Portal) Execute(ctx context.Context, limit int, client Client) (suspended bool, err error) {
	defer p.session.failOn(&err)
	defer sqlerr.Recover(&err)
	switch {
	case p.bound == nil:
	case p.done && p.Columns == nil:
		return false, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "portal cannot be run again")
	case p.done:
		p.setFetched(0)
	default:
		ctx, done := p.session.running(ctx, p.prepared.statement.Text)
		defer done()
		if suspended, err = p.advance(ctx, limit, client); suspended || err != nil {
			return suspended, err
		}
	}
	p.finish()
	client.Complete(p.tag)
	return false, nil
}

func (p *Portal) advance(ctx context.Context, limit int, client Client) (suspended bool, err error) {
	if p.cursor == nil {
		// A plan trusts what the binder saw of its tables, so that must be current.
		if p.writes != p.session.txn.writes {
			if err := p.bind(p.session.fileAccess(ctx)); err != nil {
				return false, err
			}
		}
		c := command{Session: p.session, client: client, text: p.prepared.statement.Text}
		c.rebind = func() (bind.Statement, error) {
			err := p.bind(p.session.fileAccess(ctx))
			return p.bound, err
		}
		if limit == 0 || p.Columns == nil {
			p.tag, err = c.run(ctx, p.bound)
			return false, err
		}
		p.cursor = newCursor(c, p.bound)
	}
	p.cursor.sendTo(client)
	if p.cursor.fetch(ctx, limit) {
		return true, nil
	}
	p.tag = p.cursor.tag
	p.setFetched(p.cursor.fetched)
	return false, p.cursor.err
}

// setFetched makes a query's tag count the rows of the last Execute alone.
func (p *Portal) setFetched(rows int64) {
	switch st := p.bound.(type) {
	case *bind.Select:
		p.tag = countTag("SELECT", rows)
	case *bind.Change:
		p.tag = changeTag(st, rows)
	}
}

func (p *Portal) finish() {
	if !p.done {
		p.done = true
		p.session.txn.pending--
	}
}

// Close stops the portal's job, if it is suspended.
func (p *Portal) Close() {
	if p.closed {
		return
	}
	if p.cursor != nil {
		p.cursor.stop()
	}
	p.finish()
	p.closed = true
	delete(p.session.txn.portals, p)
}

// Closed reports whether the portal or its transaction has ended.
func (p *Portal) Closed() bool { return p.closed }
