package connector

import (
	"context"
	"sync"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Prefetcher loads numbered items, and starts on those that follow before they are asked for.
// Goroutines may share it.
type Prefetcher[T any] struct {
	ctx          context.Context
	stop         context.CancelFunc
	count, depth int
	load         func(ctx context.Context, number int, into *T) error
	loading      sync.WaitGroup

	mu sync.Mutex
	// loads has the items before started that have not been taken.
	loads   map[int]*pending[T]
	started int
	free    []*T
}

type pending[T any] struct {
	item *T
	err  error
	done chan struct{}
}

// NewPrefetcher returns a loader of count items that keeps depth of them on their way. With a depth
// of 0 each is loaded by the goroutine that takes it. It must be closed.
func NewPrefetcher[T any](
	ctx context.Context, count, depth int, load func(ctx context.Context, number int, into *T) error,
) *Prefetcher[T] {
	a := &Prefetcher[T]{count: count, depth: depth, load: load, loads: map[int]*pending[T]{}}
	a.ctx, a.stop = context.WithCancel(ctx)
	return a
}

// Take returns an item, which no one has taken before. The memory of spent, if that is set, is used again.
func (a *Prefetcher[T]) Take(number int, spent *T) (*T, error) {
	item, _, err := a.TakeUnless(func(int) bool { return false }, number, spent)
	return item, err
}

// TakeUnless is Take, but starts no load of an item that is unwanted. If this item was one,
// the result is only spare memory.
func (a *Prefetcher[T]) TakeUnless(
	unwanted func(number int) bool, number int, spent *T,
) (item *T, loaded bool, err error) {
	if a.depth == 0 {
		if unwanted(number) {
			return spent, false, nil
		}
		if spent == nil {
			spent = new(T)
		}
		return spent, true, a.load(a.ctx, number, spent)
	}
	a.mu.Lock()
	if spent != nil {
		a.free = append(a.free, spent)
	}
	for ; a.started < min(number+1+a.depth, a.count); a.started++ {
		if !unwanted(a.started) {
			a.start(a.started)
		}
	}
	l := a.loads[number]
	delete(a.loads, number)
	a.mu.Unlock()
	if l == nil {
		return nil, false, nil
	}
	<-l.done
	return l.item, true, l.err
}

func (a *Prefetcher[T]) start(number int) {
	l := &pending[T]{item: new(T), done: make(chan struct{})}
	if last := len(a.free) - 1; last >= 0 {
		l.item, a.free = a.free[last], a.free[:last]
	}
	a.loads[number] = l
	a.loading.Go(func() {
		defer close(l.done)
		defer sqlerr.Recover(&l.err)
		l.err = a.load(a.ctx, number, l.item)
	})
}

// Close ends the loads that are on their way, and waits for them.
func (a *Prefetcher[T]) Close() error {
	a.stop()
	a.loading.Wait()
	return nil
}

// PrefetchDepth returns how many items of a size a reader of the path should fetch early, given so many bytes for them.
func PrefetchDepth(path string, ahead int, size int64) int {
	const maxRequests = 16
	if !IsRemote(path) {
		return 0
	}
	return int(min(max(int64(ahead)/max(size, 1), 1), maxRequests))
}

// Resize gives a buffer a length, without keeping what it holds, and returns it.
func Resize(buffer *[]byte, length int64) []byte {
	if length > int64(cap(*buffer)) {
		*buffer = make([]byte, length+length/8) // the next is likely to be about as long
	}
	*buffer = (*buffer)[:length]
	return *buffer
}
