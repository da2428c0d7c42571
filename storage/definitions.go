package storage

import (
	"maps"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/storage/catalog"
)

// Definitions returns a transaction that has already ended and that goes on seeing the
// catalog as t does now. It holds nothing, and no rows may be read through it.
func (t *Txn) Definitions() *Txn {
	frozen := &Txn{store: t.store, ended: true}
	frozen.view.Store(t.view.Load())
	return frozen
}

// SameCatalog reports whether nothing, not even a count of rows, can differ between what two transactions see.
func (t *Txn) SameCatalog(other *Txn) bool { return t.view.Load() == other.view.Load() }

// RelationID returns the ID of the relation or index that has the name, or 0.
func (t *Txn) RelationID(name catalog.Name) catalog.ID { return t.view.Load().names[name] }

// FunctionsIn returns a schema's functions, in order of name. It skips any that cannot be read.
func (t *Txn) FunctionsIn(schema string) (all []catalog.Function) {
	meta, prefix := t.view.Load().meta, functionKey(t.SchemaID(schema), "")
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		if strings.HasPrefix(key, prefix) {
			if overloads, err := decodeFunctions(schema, meta[key]); err == nil {
				all = append(all, overloads...)
			}
		}
	}
	return all
}
