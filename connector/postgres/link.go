package postgres

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/catalog"
)

// cleanUpTimeout bounds the statements that nobody is there to cancel, apart from COMMIT.
const cleanUpTimeout = 30 * time.Second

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
	l.disconnect()
	if !fresh && isLost(err) {
		return l.begin(ctx)
	}
	return err
}

func (l *Link) end() {
	l.active = false
	if !l.keep || l.conn.IsClosed() {
		l.disconnect()
	}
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
