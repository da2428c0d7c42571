package function

import (
	"context"
	"math"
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
	// state is zero until setseed is called.
	state arith.Generator
}

// Running says what ends the statement that the session runs from now on.
func (s *Session) Running(ctx context.Context) { s.statement.Store(&ctx) }

// For returns a copy of a function that has OnSession, for calls by one session.
func (s *Scalar) For(session *Session) *Scalar {
	if session == nil {
		session = new(Session)
	}
	own := *s
	own.InOrder = s.InOrder || session.seeded() // which row gets which number then counts
	own.Kernel = func(args []*column.Vector, out *column.Vector) error { return s.OnSession(session, args, out) }
	return &own
}

func (s *Session) seeded() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state != arith.Generator{}
}

func declareSessionFunctions(t *table) {
	declare := func(name string, args []column.Type, result column.Type, run func(
		*Session, []*column.Vector, *column.Vector,
	) error, doc string) *Scalar {
		s := t.scalar(name, args, result, nil, doc).volatile()
		s.OnSession = run
		s.Kernel = s.For(nil).Kernel
		return s
	}
	declare("random", nil, tFloat8, drawing((*arith.Generator).Random),
		"Returns a random number that is at least 0 and less than 1.").neverFails()
	for _, n := range takes(tInt4, tInt8) {
		declare("random", takes(n, n), n, drawing((*arith.Generator).RandomInteger),
			"Returns a random integer from the first argument to the second.")
	}
	declare("random", takes(tNumeric, tNumeric), tNumeric, drawing((*arith.Generator).RandomNumeric),
		"Returns a random number from the first argument to the second.")
	for given := range 3 {
		declare("random_normal", takes(tFloat8, tFloat8)[:given], tFloat8, drawing((*arith.Generator).RandomNormal),
			"Returns a normally distributed number, with a mean and a standard deviation.").neverFails()
	}
	declare("setseed", takes(tFloat8), tText, (*Session).setSeed,
		"Makes random and random_normal repeatable, given a number from -1 to 1.").InOrder = true
	declare("pg_sleep", takes(tFloat8), tText, (*Session).sleep, "Waits for some seconds.").seesNulls()
	declare("pg_sleep_for", takes(tInterval), tText, (*Session).sleep, "Waits for an interval.").seesNulls()
}

// drawing runs a kernel on the session's generator, or if that has no seed, on one that needs no lock.
func drawing(
	draw func(*arith.Generator, []*column.Vector, *column.Vector) error,
) func(*Session, []*column.Vector, *column.Vector) error {
	return func(s *Session, args []*column.Vector, out *column.Vector) error {
		s.mu.Lock()
		if s.state == (arith.Generator{}) {
			s.mu.Unlock()
			unseeded := arith.NewGenerator()
			return draw(&unseeded, args, out)
		}
		defer s.mu.Unlock()
		return draw(&s.state, args, out)
	}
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
