package memory

import (
	"math/bits"
	"sync"
	"weak"
)

// Recycler hands out large buffers again before the collector has found them, which spares
// clearing them and often faulting them in. It holds them weakly, so it keeps no memory in use.
// The zero value is ready for any goroutines.
type Recycler[T any] struct {
	mu     sync.Mutex
	bySize map[int][]weak.Pointer[[]T]
}

// leastRecycled is the capacity below which a new buffer costs less.
const leastRecycled = 1 << 12

// roundedUp returns the capacity of buffers for n, of which there are 32 for each power of two.
func roundedUp(n int) int {
	step := 1 << (bits.Len(uint(n)) - 6)
	return (n + step - 1) / step * step
}

// Get returns an empty buffer with room for n. What lies in that room is arbitrary.
func (r *Recycler[T]) Get(n int) []T {
	if n < leastRecycled {
		return make([]T, 0, n)
	}
	n = roundedUp(n)
	if buffer := r.take(n); buffer != nil {
		return (*buffer)[:0]
	}
	return make([]T, 0, n)
}

func (r *Recycler[T]) take(size int) *[]T {
	r.mu.Lock()
	defer r.mu.Unlock()
	free := r.bySize[size]
	if len(free) == 0 {
		return nil
	}
	buffer := free[len(free)-1].Value()
	r.bySize[size] = free[:len(free)-1]
	if buffer == nil { // then the older ones have gone too
		delete(r.bySize, size)
	}
	return buffer
}

// Put takes a buffer that nothing uses any more.
func (r *Recycler[T]) Put(buffer []T) {
	size := cap(buffer)
	if size < leastRecycled || size != roundedUp(size) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.bySize == nil {
		r.bySize = map[int][]weak.Pointer[[]T]{}
	}
	free := r.bySize[size]
	if len(free) > 0 && free[len(free)-1].Value() == nil {
		free = nil
	}
	r.bySize[size] = append(free, weak.Make(&buffer))
}
