package storage

import (
	"encoding/json"
	"slices"
	"strings"
)

// Meta returns a small value that SetMeta stored, or nil. It must not be changed.
func (t *Txn) Meta(key string) []byte { return t.view.Load().meta[key] }

// SetMeta stores a small value, such as a role. A nil value removes the key.
func (t *Txn) SetMeta(key string, value []byte) error {
	seen, value := t.Meta(key), slices.Clone(value)
	return t.apply(func(s *snapshot) error {
		switch {
		case !slices.Equal(s.meta[key], seen):
			return errConcurrentUpdate
		case value == nil:
			delete(s.meta, key)
		default:
			s.meta[key] = value
		}
		return nil
	})
}

// putMeta is SetMeta for a value that is stored as JSON.
func (t *Txn) putMeta(key string, value any) error {
	stored, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return t.SetMeta(key, stored)
}

// decodeMeta returns nil for a value that is missing or cannot be read.
func decodeMeta[T any](stored []byte) *T {
	value := new(T)
	if json.Unmarshal(stored, value) != nil {
		return nil
	}
	return value
}

// metaKeys returns, in order, the keys of the meta values that start with a prefix.
func (s *snapshot) metaKeys(prefix string) (keys []string) {
	for key := range s.meta {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
