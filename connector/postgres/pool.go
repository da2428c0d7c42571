package postgres

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// cleanUpTimeout bounds the statements that nobody is there to cancel, apart from COMMIT.
const cleanUpTimeout = 30 * time.Second

// Pool is one session's links, and keeps their transactions in step with the session's.
// The zero value is ready. It is used by one goroutine at a time.
type Pool struct{ links []*Link }

// Link is the connection through one user mapping, and its remote transaction.
type Link struct {
	mapping catalog.ID
	user    string
	address address
	conn    *conn
	// keep says that the connection outlives a transaction, and active that it is in one.
	keep, active bool

	// mu guards the rest, which players read.
	mu sync.Mutex
	// depth counts the remote savepoints. Each stands for the local one at its level.
	depth int
	// writtenAt is the least depth at which a write stands, or unwritten.
	writtenAt int
	writes    int
	// snapshot is the transaction's, once it has been exported.
	snapshot string
}

const unwritten = math.MaxInt

// Link returns a target's link, in a transaction that has so many savepoints.
func (p *Pool) Link(ctx context.Context, t Target, savepoints int) (*Link, error) {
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
		return nil, errPasswordRequired.WithDetail("Non-superuser cannot connect if the server does not request a password.").
			WithHint("Target server's authentication method must be changed or password_required=false set in the user mapping attributes.")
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
	if i := slices.IndexFunc(p.links, func(l *Link) bool { return l.mapping == t.Mapping.ID && l.user == user }); i >= 0 {
		return p.links[i]
	}
	l := &Link{mapping: t.Mapping.ID, user: user}
	p.links = append(p.links, l)
	return l
}

// begin connects again if the connection that was kept has been lost meanwhile.
func (l *Link) begin(ctx context.Context) (err error) {
	fresh := l.conn == nil
	if fresh {
		if l.conn, err = l.address.connect(ctx); err != nil {
			return err
		}
	}
	if _, err = l.conn.exec(ctx, "START TRANSACTION ISOLATION LEVEL REPEATABLE READ"); err == nil {
		l.active, l.depth, l.writtenAt, l.snapshot = true, 0, unwritten, ""
		return nil
	}
	if l.disconnect(); !fresh && isLost(err) {
		return l.begin(ctx)
	}
	return err
}

func (l *Link) disconnect() {
	if l.conn != nil {
		l.conn.close()
		l.conn = nil
	}
}

func (l *Link) deepen(ctx context.Context, savepoints int) error {
	if l.depth >= savepoints {
		return nil
	}
	// There is no exporting from inside a savepoint.
	if _, err := l.sharedSnapshot(ctx); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	var script strings.Builder
	for level := l.depth + 1; level <= savepoints; level++ {
		fmt.Fprintf(&script, "SAVEPOINT s%d;", level)
	}
	// A cancellation would leave it in doubt how many there are.
	err := l.control(script.String())
	l.depth = savepoints
	return err
}

// sharedSnapshot returns the name by which other connections can see just what this one
// does. It is empty if they cannot, because the transaction has written.
func (l *Link) sharedSnapshot(ctx context.Context) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writtenAt != unwritten {
		return "", nil
	}
	if l.snapshot != "" {
		return l.snapshot, nil
	}
	rows, err := l.conn.ask(ctx, "SELECT pg_export_snapshot() AS name")
	if len(rows) > 0 {
		l.snapshot = rows[0]["name"]
	}
	return l.snapshot, err
}

func (l *Link) written() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.writtenAt != unwritten
}

func (l *Link) noteWrite() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writtenAt = min(l.writtenAt, l.depth)
	l.writes++
}

// control runs statements that the transaction cannot do without. If they fail, it is given up.
func (l *Link) control(script string) error {
	ctx, cancel := context.WithTimeoutCause(context.Background(), cleanUpTimeout, l.conn.errLost())
	defer cancel()
	_, err := l.conn.exec(ctx, script)
	if err != nil {
		l.conn.close()
	}
	return err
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
		if l.depth = level - 1; l.writtenAt >= level && l.writtenAt != unwritten {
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
	for _, l := range p.links {
		if !l.active {
			continue
		}
		_, err := l.conn.exec(context.Background(), "COMMIT")
		switch l.end(); {
		case err == nil, isLost(err) && !l.written():
		case isLost(err):
			return sqlerr.New(sqlerr.ResolutionUnknown, `connection to server "%s" was lost during commit`, l.address.server).
				WithDetail("The local transaction has been rolled back. The remote one may have been committed.")
		default:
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

func (l *Link) end() {
	if l.active = false; !l.keep || l.conn.IsClosed() {
		l.disconnect()
	}
}

// Close ends the connections.
func (p *Pool) Close() {
	for _, l := range p.links {
		l.disconnect()
	}
	p.links = nil
}
