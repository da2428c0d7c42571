package system

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/catalog"
)

func emptyStore(t *testing.T) *storage.Txn {
	store, err := storage.Open(t.TempDir(), storage.Options{})
	require.NoError(t, err)
	txn := store.Begin()
	t.Cleanup(func() {
		txn.Rollback()
		require.NoError(t, store.Close())
	})
	return txn
}

func columnNames(s *shape) (names []string) {
	for _, c := range s.columns {
		names = append(names, c.Name)
	}
	return names
}

// A misspelt column would silently be blank.
func TestComputedColumnsExist(t *testing.T) {
	s := newSnapshot(emptyStore(t), catalog.NewAccess("owner"))
	for name, list := range storedTables {
		assert.Subset(t, columnNames(shapes().named[builtinName(name)]), slices.Collect(maps.Keys(list(s).columns)), name)
	}
	for name, query := range viewQueries() {
		assert.Subset(t, columnNames(shapes().named[name]), headings(query), name)
	}
	for _, of := range shapes().all {
		for _, c := range of.columns {
			assert.NotEqual(t, column.Unknown, c.Type.Kind, "%s.%s", of.name.Name, c.Name)
		}
	}
}

func TestCacheFollowsTheCatalog(t *testing.T) {
	var cache Cache
	txn, access := emptyStore(t), catalog.NewAccess("owner")
	first := cache.snapshot(txn, access)
	assert.Same(t, first, cache.snapshot(txn, access))

	name := catalog.Name{Schema: "public", Name: "t"}
	_, err := txn.CreateTable(catalog.Table{Name: name, Columns: []catalog.Column{{Name: "a", Type: tInt4}}})
	require.NoError(t, err)
	second := cache.snapshot(txn, access)
	assert.Nil(t, first.relationNamed(name))
	assert.NotNil(t, second.relationNamed(name))
	assert.NotSame(t, second, cache.snapshot(txn, access.Clone()))
}
