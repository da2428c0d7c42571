// Package immutable has a persistent map, whose versions share all that they have in common.
package immutable

import (
	"hash/maphash"
	"iter"
	"slices"
)

// Map is a hash trie. A change copies one path of it, so it takes logarithmic time and memory,
// and leaves the old version as it was. The zero value is empty. Two maps are == only if
// they are the same version.
type Map[K comparable, V any] struct{ root *node[K, V] }

const (
	fanoutBits = 4
	fanout     = 1 << fanoutBits
	// A leaf is split when it has more entries than this, unless the hash has no bits left.
	leafEntries = 8
)

var seed = maphash.MakeSeed()

// node is a leaf unless it has children. An empty node is nil.
type node[K comparable, V any] struct {
	children *[fanout]*node[K, V]
	entries  []entry[K, V]
}

type entry[K comparable, V any] struct {
	key   K
	value V
}

func branch[K comparable](key K, shift int) uint64 {
	return maphash.Comparable(seed, key) >> shift % fanout
}

// Lookup returns a key's value, if it has one.
func (m Map[K, V]) Lookup(key K) (V, bool) { return m.root.lookup(key, 0) }

// Get returns a key's value, or the zero value.
func (m Map[K, V]) Get(key K) V {
	value, _ := m.Lookup(key)
	return value
}

func (n *node[K, V]) lookup(key K, shift int) (value V, found bool) {
	if n != nil && n.children != nil {
		for hash := maphash.Comparable(seed, key) >> shift; n != nil && n.children != nil; hash >>= fanoutBits {
			n = n.children[hash%fanout]
		}
	}
	if i := n.index(key); i >= 0 {
		return n.entries[i].value, true
	}
	return value, false
}

func (n *node[K, V]) index(key K) int {
	if n != nil {
		for i := range n.entries {
			if n.entries[i].key == key {
				return i
			}
		}
	}
	return -1
}

// IsEmpty reports whether the map has no keys.
func (m Map[K, V]) IsEmpty() bool { return m.root == nil }

// With returns the map with a key set to a value.
func (m Map[K, V]) With(key K, value V) Map[K, V] {
	return Map[K, V]{m.root.with(entry[K, V]{key, value}, 0)}
}

func (n *node[K, V]) with(e entry[K, V], shift int) *node[K, V] {
	if n == nil {
		return &node[K, V]{entries: []entry[K, V]{e}}
	}
	if n.children != nil {
		children, i := *n.children, branch(e.key, shift)
		children[i] = children[i].with(e, shift+fanoutBits)
		return &node[K, V]{children: &children}
	}
	if i := n.index(e.key); i >= 0 {
		entries := slices.Clone(n.entries)
		entries[i] = e
		return &node[K, V]{entries: entries}
	}
	entries := append(slices.Clip(n.entries), e)
	if len(entries) <= leafEntries || shift >= 64 {
		return &node[K, V]{entries: entries}
	}
	var children [fanout]*node[K, V]
	for _, e := range entries {
		i := branch(e.key, shift)
		children[i] = children[i].with(e, shift+fanoutBits)
	}
	return &node[K, V]{children: &children}
}

// Without returns the map without a key.
func (m Map[K, V]) Without(key K) Map[K, V] {
	if _, found := m.Lookup(key); !found {
		return m
	}
	return Map[K, V]{m.root.without(key, 0)}
}

func (n *node[K, V]) without(key K, shift int) *node[K, V] {
	if n.children == nil {
		if len(n.entries) == 1 {
			return nil
		}
		i := n.index(key)
		return &node[K, V]{entries: slices.Concat(n.entries[:i], n.entries[i+1:])}
	}
	children, i := *n.children, branch(key, shift)
	children[i] = children[i].without(key, shift+fanoutBits)
	if children == [fanout]*node[K, V]{} {
		return nil
	}
	return &node[K, V]{children: &children}
}

// All yields the keys with their values, in no particular order.
func (m Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) { m.root.each(yield) }
}

func (n *node[K, V]) each(yield func(K, V) bool) bool {
	if n == nil {
		return true
	}
	for _, e := range n.entries {
		if !yield(e.key, e.value) {
			return false
		}
	}
	for i := 0; n.children != nil && i < fanout; i++ {
		if !n.children[i].each(yield) {
			return false
		}
	}
	return true
}

// Difference is a key whose value differs between two maps. A missing value is the zero value.
type Difference[K, V comparable] struct {
	Key      K
	Old, New V
}

// Diff lists the differences between two maps, in no particular order. It skips the parts that
// they share, so for two versions of one map its time depends only on what has changed.
func Diff[K, V comparable](old, next Map[K, V]) []Difference[K, V] {
	return appendDiff(nil, old.root, next.root, 0)
}

func appendDiff[K, V comparable](found []Difference[K, V], old, next *node[K, V], shift int) []Difference[K, V] {
	if old == next {
		return found
	}
	if old != nil && next != nil && old.children != nil && next.children != nil {
		for i := range fanout {
			found = appendDiff(found, old.children[i], next.children[i], shift+fanoutBits)
		}
		return found
	}
	old.each(func(key K, was V) bool {
		if is, _ := next.lookup(key, shift); is != was {
			found = append(found, Difference[K, V]{key, was, is})
		}
		return true
	})
	next.each(func(key K, is V) bool {
		if _, existed := old.lookup(key, shift); !existed {
			found = append(found, Difference[K, V]{Key: key, New: is})
		}
		return true
	})
	return found
}
