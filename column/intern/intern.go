// Package intern keeps one value for each key, for as long as anything else refers to the value.
package intern

import (
	"runtime"
	"sync"
	"weak"
)

// Table gives equal keys the same pointer, so that values can be compared by address. It holds its
// values weakly, and so grows with those in use, not with all that were ever asked for. A key must
// not refer to its own value. The zero Table is ready, and goroutines may share it.
type Table[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]weak.Pointer[V]
}

// Get returns the key's value. If there is none it calls build, which must not use the table.
func (t *Table[K, V]) Get(key K, build func() *V) *V {
	t.mu.Lock()
	defer t.mu.Unlock()
	if v := t.values[key].Value(); v != nil {
		return v
	}
	if t.values == nil {
		t.values = map[K]weak.Pointer[V]{}
	}
	v := build()
	t.values[key] = weak.Make(v)
	runtime.AddCleanup(v, t.forget, key)
	return v
}

// Len counts the values that have not been collected yet.
func (t *Table[K, V]) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.values)
}

func (t *Table[K, V]) forget(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.values[key].Value() == nil { // or else the key has a new value
		delete(t.values, key)
	}
}
