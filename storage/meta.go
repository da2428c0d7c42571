package storage

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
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

// checkMeta fails if a stored value is not of the type that its key calls for. A store with
// such a value does not open, so no reader can take it for a missing one.
func checkMeta(key string, stored []byte) error {
	switch {
	case strings.HasPrefix(key, serverPrefix):
		return json.Unmarshal(stored, new(catalog.Server))
	case key == extensionKey:
		return json.Unmarshal(stored, new(catalog.Extension))
	case key == defaultACLsKey:
		return json.Unmarshal(stored, new([]catalog.DefaultACL))
	case strings.HasPrefix(key, functionPrefix):
		return json.Unmarshal(stored, new([]catalog.Function))
	case strings.HasPrefix(key, typeAboutPrefix):
		return json.Unmarshal(stored, new(catalog.About))
	case strings.HasPrefix(key, enumPrefix):
		var e column.Enumeration
		if err := json.Unmarshal(stored, &e); err != nil {
			return err
		}
		return e.Check()
	}
	return nil
}

// decodeMeta decodes a value that checkMeta has passed or putMeta has made. It returns nil for a missing one.
func decodeMeta[T any](stored []byte) *T {
	if stored == nil {
		return nil
	}
	value := new(T)
	if err := json.Unmarshal(stored, value); err != nil {
		panic(err)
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
