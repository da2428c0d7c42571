package session

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session/system"
	"github.com/tutti-sql/tutti/sql/parse"
)

// ErrCanceled is the cause of a statement that a user cancels.
var ErrCanceled = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to user request")

// firstUnattachedPID keeps the sessions that have no connection apart from those that have.
const firstUnattachedPID = 1 << 30

// backend is what other sessions may know of a session, and do to it.
type backend struct {
	mu sync.Mutex
	system.Backend
	// cancel is nil unless a statement is running, and terminate if there is no connection to end.
	cancel    context.CancelCauseFunc
	terminate func()
	// copying needs no lock. It is nil unless a COPY is running.
	copying atomic.Pointer[copyProgress]
}

// backends is the open sessions. It implements system.Backends.
type backends struct {
	open sync.Map // of *backend
}

func (all *backends) List() (list []system.Backend) {
	for key := range all.open.Range {
		b := key.(*backend)
		b.mu.Lock()
		shown := b.Backend
		b.mu.Unlock()
		shown.Query, shown.Copy = parse.WithoutPasswords(shown.Query), b.copying.Load().now()
		list = append(list, shown)
	}
	slices.SortFunc(list, func(a, b system.Backend) int { return cmp.Compare(a.PID, b.PID) })
	return list
}

func (all *backends) Signal(pid int32, terminate bool) bool {
	for key := range all.open.Range {
		if key.(*backend).signal(pid, terminate) {
			return true
		}
	}
	return false
}

func (b *backend) signal(pid int32, terminate bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.PID != pid:
		return false
	case terminate && b.terminate != nil:
		b.terminate()
	case b.cancel != nil:
		b.cancel(ErrCanceled)
	}
	return true
}

// register lists a new session.
func (s *Session) register(number int64) {
	s.backend.Backend = system.Backend{
		PID: int32(firstUnattachedPID + number%firstUnattachedPID), User: s.user, Database: s.database,
		Start: time.Now(),
	}
	s.publish()
	s.engine.backends.open.Store(&s.backend, nil)
}

// Attach tells the session of its connection: the ID that the client knows it by, where
// that is, and how pg_terminate_backend ends it, from any goroutine.
func (s *Session) Attach(pid int32, client netip.AddrPort, terminate func()) {
	s.backend.mu.Lock()
	defer s.backend.mu.Unlock()
	s.backend.PID, s.backend.Client, s.backend.terminate = pid, client, terminate
}

// running shows a statement as active, and lets others cancel it, until done is called.
func (s *Session) running(ctx context.Context, text string) (_ context.Context, done func()) {
	ctx, stopTimer := s.withTimeout(ctx)
	ctx, cancel := context.WithCancelCause(ctx)
	b, now := &s.backend, time.Now()
	b.mu.Lock()
	b.cancel, b.State, b.Query, b.QueryStart, b.StateChange = cancel, "active", text, now, now
	if b.TransactionStart.IsZero() {
		b.TransactionStart = now
	}
	b.mu.Unlock()
	return ctx, func() {
		cancel(nil)
		stopTimer()
		s.publish()
	}
}

var idleStates = map[Status]string{
	Idle: "idle", InBlock: "idle in transaction", Failed: "idle in transaction (aborted)",
}

// publish shows the session as it is between statements.
func (s *Session) publish() {
	b := &s.backend
	application, _ := s.settings.Get("application_name")
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cancel, b.State, b.StateChange, b.Application = nil, idleStates[s.status], time.Now(), application
	if s.status != InBlock {
		b.TransactionStart = time.Time{}
	}
}
