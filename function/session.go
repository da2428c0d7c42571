package function

import (
	"context"
	"math"
	"math/bits"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/arith"
)

// Session is the little that functions may change in, or wait on, a session. The zero value is ready.
type Session struct {
	statement atomic.Pointer[context.Context]

	mu sync.Mutex
	// state is that of xoroshiro128**, which PostgreSQL uses. It is zero until setseed is called.
	state [2]uint64
}

// Running says what ends the statement that the session runs from now on.
func (s *Session) Running(ctx context.Context) { s.statement.Store(&ctx) }

// For returns a copy of a function that has OnSession, for calls by one session.
func (s *Scalar) For(session *Session) *Scalar {
	if session == nil {
		session = new(Session)
	}
	own := *s
	own.Kernel = func(args []*column.Vector, out *column.Vector) error { return s.OnSession(session, args, out) }
	return &own
}

func declareSessionFunctions(t *table) {
	declare := func(name string, args []column.Type, result column.Type, run func(*Session, []*column.Vector, *column.Vector) error, doc string) *Scalar {
		s := t.scalar(name, args, result, nil, doc).volatile()
		s.OnSession = run
		s.Kernel = s.For(nil).Kernel
		return s
	}
	declare("random", nil, tFloat8, (*Session).random, "Returns a random number that is at least 0 and less than 1.").neverFails()
	declare("setseed", takes(tFloat8), tText, (*Session).setSeed, "Makes random() repeatable, given a number from -1 to 1.")
	declare("pg_sleep", takes(tFloat8), tText, (*Session).sleep, "Waits for some seconds.").seesNulls()
	declare("pg_sleep_for", takes(tInterval), tText, (*Session).sleep, "Waits for an interval.").seesNulls()
}

func (s *Session) random(args []*column.Vector, out *column.Vector) error {
	s.mu.Lock()
	if s.state == [2]uint64{} {
		s.mu.Unlock()
		return arith.Random(args, out)
	}
	defer s.mu.Unlock()
	for i, floats := 0, out.Floats(); i < len(floats); i++ {
		a, mixed := s.state[0], s.state[0]^s.state[1]
		s.state = [2]uint64{bits.RotateLeft64(a, 24) ^ mixed ^ mixed<<16, bits.RotateLeft64(mixed, 37)}
		floats[i] = float64(bits.RotateLeft64(a*5, 7)*9>>12) / (1 << 52)
	}
	return nil
}

func (s *Session) setSeed(args []*column.Vector, out *column.Vector) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(out.Words)
	for row, seed := range args[0].Floats() {
		if args[0].IsNull(row) {
			continue
		}
		if math.IsNaN(seed) || math.Abs(seed) > 1 {
			return sqlerr.New(sqlerr.InvalidParameterValue, "setseed parameter %g is out of allowed range [-1,1]", seed)
		}
		counter := uint64(int64((1<<52 - 1) * seed))
		for i := range s.state { // SplitMix64
			counter += splitMixStep
			s.state[i] = scramble(counter)
		}
	}
	return nil
}

func (s *Session) sleep(args []*column.Vector, out *column.Vector) error {
	const longest = 100 * 365 * 24 * time.Hour
	var total float64
	clear(out.Words)
	for i := range out.Words {
		seconds := args[0].Floats()[i]
		if args[0].IsNull(i) {
			out.SetNull(i)
			continue
		}
		if args[0].Spans {
			seconds = floatCount(args[0], i, 0)
		}
		if seconds > 0 {
			total += seconds
		}
	}
	ctx := context.Background()
	if running := s.statement.Load(); running != nil {
		ctx = *running
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(time.Duration(min(total*float64(time.Second), float64(longest)))):
		return nil
	}
}
