package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
)

// Pool is one session's links, and keeps their transactions in step with the session's.
// The zero value is ready. It is used by one goroutine at a time.
type Pool struct{ links []*Link }

// Link returns a target's link, in a transaction that has so many savepoints.
func (p *Pool) Link(ctx context.Context, t Target, savepoints int) (*Link, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	a, needsPassword := t.address(), !t.Superuser && remote.Flag("password_required", true, t.Mapping.Options)
	if needsPassword && a.password == "" {
		return nil, errPasswordRequired.WithDetail("Non-superusers must provide a password in the user mapping.")
	}
	l := p.find(t)
	if !l.active {
		if l.address != a {
			l.disconnect()
		}
		l.address, l.keep = a, remote.Flag("keep_connections", true, t.Server.Options)
		if err := l.begin(ctx); err != nil {
			return nil, err
		}
	}
	if needsPassword && !l.conn.login.sentPassword {
		return nil, errPasswordRequired.WithDetail(
			"Non-superuser cannot connect if the server does not request a password.").
			WithHint(
				"Target server's authentication method must be changed or password_required=false " +
					"set in the user mapping attributes.")
	}
	return l, l.deepen(ctx, savepoints)
}

var errPasswordRequired = sqlerr.New(sqlerr.PasswordRequired, "password is required")

// find keeps apart the roles that share a mapping without a user, as each logs in by its own name.
func (p *Pool) find(t Target) *Link {
	user := t.Role
	if t.Mapping.Options.Get("user") != "" {
		user = ""
	}
	i := slices.IndexFunc(p.links, func(l *Link) bool { return l.mapping == t.Mapping.ID && l.user == user })
	if i >= 0 {
		return p.links[i]
	}
	l := &Link{mapping: t.Mapping.ID, user: user}
	p.links = append(p.links, l)
	return l
}

// Writes counts the statements that have changed remote tables in the session.
func (p *Pool) Writes() (n int) {
	for _, l := range p.links {
		n += l.writes
	}
	return n
}

// RollbackTo undoes what came after a savepoint. Levels count from 1. A link for which
// that fails is lost: it fails its next use, and the commit if it has written.
func (p *Pool) RollbackTo(level int) {
	p.leave(level, fmt.Sprintf("ROLLBACK TO s%d; RELEASE s%[1]d", level), unwritten)
}

// Release forgets a savepoint and those after it.
func (p *Pool) Release(level int) { p.leave(level, fmt.Sprintf("RELEASE s%d", level), level-1) }

func (p *Pool) leave(level int, script string, writtenAt int) {
	for _, l := range p.links {
		if !l.active || l.depth < level {
			continue
		}
		_ = l.control(script) // see RollbackTo
		l.mu.Lock()
		l.depth = level - 1
		if l.writtenAt >= level && l.writtenAt != unwritten {
			l.writtenAt = writtenAt
		}
		l.mu.Unlock()
	}
}

// Commit commits the remote transactions in turn. If one fails, it rolls back the rest.
func (p *Pool) Commit() error {
	defer p.Rollback()
	for _, l := range p.links {
		if l.active && l.written() && (l.conn.IsClosed() || l.conn.TxStatus() != 'T') {
			return l.conn.errLost().WithDetail("What the transaction wrote there has been rolled back.")
		}
	}
	if err := p.checkDeferred(); err != nil {
		return err
	}
	for _, l := range p.links {
		if !l.active {
			continue
		}
		_, err := l.conn.exec(context.Background(), "COMMIT")
		l.end()
		switch {
		case err == nil, isLost(err) && !l.written():
		case isLost(err):
			return sqlerr.New(sqlerr.ResolutionUnknown, `connection to server "%s" was lost during commit`,
				l.address.server).
				WithDetail("The local transaction has been rolled back. The remote one may have been committed.")
		default:
			return err
		}
	}
	return nil
}

// Written counts the remote transactions that have written.
func (p *Pool) Written() (n int) {
	for _, l := range p.links {
		if l.active && l.written() {
			n++
		}
	}
	return n
}

// checkDeferred keeps a deferred constraint from failing one commit after another has been made.
func (p *Pool) checkDeferred() error {
	if p.Written() < 2 {
		return nil
	}
	for _, l := range p.links {
		if !l.active || !l.written() {
			continue
		}
		if _, err := l.conn.exec(context.Background(), "SET CONSTRAINTS ALL IMMEDIATE"); err != nil {
			return err
		}
	}
	return nil
}

// Rollback rolls back the remote transactions.
func (p *Pool) Rollback() {
	for _, l := range p.links {
		if l.active {
			_ = l.control("ROLLBACK") // losing the connection does as much
			l.end()
		}
	}
}

// Close ends the connections.
func (p *Pool) Close() {
	for _, l := range p.links {
		l.disconnect()
	}
	p.links = nil
}
