// Package memory shares one budget among all that hold rows. Each job gets a share, which its stages
// and links divide. A holder that is refused spills; nothing fails.
package memory

import (
	"context"
	"slices"
	"sync"
)

// shortShare is the part of the budget, as a divisor, that is kept for short jobs.
const shortShare = 8

// Budget is the memory that all running jobs may hold.
type Budget struct {
	total int64

	mu      sync.Mutex
	charged int64
	sharing int // long jobs that hold a grant
	lanes   [2]lane
}

// lane is the jobs of one length: long, or short.
type lane struct {
	running int
	waiting []*Grant
}

// NewBudget returns a budget of that many bytes.
func NewBudget(bytes int64) *Budget { return &Budget{total: bytes} }

// Charged returns the bytes that jobs hold or have been promised.
func (b *Budget) Charged() int64 {
	if b == nil {
		return 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.charged
}

// Need describes a job that asks to run.
type Need struct {
	// Least is what the job takes if every holder spills.
	Least int64
	// Short lets the job pass those that are not.
	Short bool
}

// Grant is a job's right to run and to hold memory.
type Grant struct {
	budget   *Budget
	need     Need
	admitted chan struct{}

	// These are guarded by the budget's lock.
	pauses   int
	released bool
	held     [kinds]int64
}

func (g *Grant) lane() *lane {
	if g.need.Short {
		return &g.budget.lanes[1]
	}
	return &g.budget.lanes[0]
}

func (g *Grant) ceiling() int64 {
	if g.need.Short {
		return g.budget.total
	}
	return g.budget.total - g.budget.total/shortShare
}

// Admit waits, in order of arrival, until there is room for the job's least need.
// A nil Budget gives a nil Grant, which has no limit.
func (b *Budget) Admit(ctx context.Context, need Need) (*Grant, error) {
	if b == nil {
		return nil, nil
	}
	g := &Grant{budget: b, need: need, admitted: make(chan struct{})}
	g.need.Least = min(need.Least, b.total/2)
	b.change(func() { g.lane().waiting = append(g.lane().waiting, g) })
	select {
	case <-g.admitted:
		return g, nil
	case <-ctx.Done():
		g.Release()
		return nil, context.Cause(ctx)
	}
}

// change runs f under the lock, and then admits the jobs that fit.
func (b *Budget) change(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
	for i := range b.lanes {
		l := &b.lanes[i]
		for len(l.waiting) > 0 {
			// A lane always has one job running, so that paused jobs cannot stall it.
			g := l.waiting[0]
			if l.running > 0 && b.charged+g.need.Least > g.ceiling() {
				break
			}
			l.waiting, l.running, b.charged = l.waiting[1:], l.running+1, b.charged+g.need.Least
			if !g.need.Short {
				b.sharing++
			}
			close(g.admitted)
		}
	}
}

// Pause runs wait, in which the job waits for its client.
func (g *Grant) Pause(wait func()) {
	if g != nil {
		g.addPauses(1)
		defer g.addPauses(-1)
	}
	wait()
}

func (g *Grant) addPauses(n int) {
	g.budget.change(func() {
		before := min(g.pauses, 1)
		g.pauses += n
		g.lane().running += before - min(g.pauses, 1)
	})
}

// Release ends the grant and all its accounts.
func (g *Grant) Release() {
	if g == nil {
		return
	}
	b, l := g.budget, g.lane()
	b.change(func() {
		g.released = true
		if at := slices.Index(l.waiting, g); at >= 0 {
			l.waiting = slices.Delete(l.waiting, at, at+1)
			return
		}
		b.charged -= g.need.Least + g.held[Working] + g.held[Resting]
		if g.pauses == 0 {
			l.running--
		}
		if !g.need.Short {
			b.sharing--
		}
	})
}
