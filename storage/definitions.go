package storage

import (
	"bytes"
	"maps"
	"reflect"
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

// SameDefinitions reports whether what two transactions see differs in nothing but the rows of tables.
func (t *Txn) SameDefinitions(other *Txn) bool {
	a, b := t.view.Load(), other.view.Load()
	return a == b || maps.Equal(a.schemas, b.schemas) && maps.Equal(a.views, b.views) && maps.Equal(a.sequences, b.sequences) &&
		maps.EqualFunc(a.meta, b.meta, bytes.Equal) && maps.EqualFunc(a.about, b.about, catalog.About.Equal) &&
		maps.EqualFunc(a.tables, b.tables, sameDefinition)
}

func sameDefinition(a, b *DataSet) bool {
	if a == b {
		return true
	}
	x, y := *a.table, *b.table
	x.Contents, y.Contents = catalog.Contents{}, catalog.Contents{}
	return reflect.DeepEqual(x, y)
}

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
