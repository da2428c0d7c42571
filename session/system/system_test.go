package system

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/txn"
)

func emptyStore(t testing.TB) *txn.Txn {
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
	s := newSnapshot(emptyStore(t).Catalog.Frozen(), catalog.NewAccess("owner"))
	for name, list := range storedTables {
		assert.Subset(t, columnNames(shapes().named[builtinName(name)]),
			slices.Collect(maps.Keys(list(s).columns)), name)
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
	_, err := txn.Catalog.CreateTable(catalog.Table{Name: name, Columns: []catalog.Column{{Name: "a", Type: tInt4}}})
	require.NoError(t, err)
	second := cache.snapshot(txn, access)
	assert.Nil(t, first.relationNamed(name))
	assert.NotNil(t, second.relationNamed(name))
	assert.NotSame(t, second, cache.snapshot(txn, access.Clone()))
}

// BenchmarkFirstDescribe computes the columns that describing a table reads, after a change to the catalog.
func BenchmarkFirstDescribe(b *testing.B) {
	txn, access := emptyStore(b), catalog.NewAccess("owner")
	for i := range 5000 {
		table := catalog.Table{Name: catalog.Name{Schema: "public", Name: fmt.Sprint("t", i)}, PrimaryKey: []int{0}}
		for c := range 8 {
			table.Columns = append(table.Columns, catalog.Column{
				Name: fmt.Sprint("c", c), Type: tInt4, NotNull: c < 2,
				Default: either(c == 2, &catalog.Expr{Source: "0"}, nil),
			})
		}
		key := &catalog.Constraint{ID: txn.Catalog.NewID(), Name: table.Name.Name + "_pkey"}
		table.Indexes = []catalog.Index{
			{
				ID: txn.Catalog.NewID(), Name: key.Name, Keys: []catalog.IndexKey{{}}, Unique: true,
				Primary: true, Constraint: key,
			},
		}
		_, err := txn.Catalog.CreateTable(table)
		require.NoError(b, err)
	}
	read := map[string]string{
		"pg_class": "oid relname relnamespace relchecks relkind relhasindex relhasrules relhastriggers " +
			"relpersistence relreplident relam",
		"pg_attribute": "attrelid attname atttypid atttypmod attnum atthasdef attnotnull attcollation " +
			"attidentity attgenerated attisdropped",
		"pg_attrdef":    "adrelid adnum adbin",
		"pg_type":       "oid typcollation",
		"pg_collation":  "oid collname",
		"pg_index":      "indexrelid indrelid indisprimary indisunique",
		"pg_constraint": "oid conrelid conindid contype condeferrable condeferred",
	}
	for b.Loop() {
		s := newSnapshot(txn.Catalog.Frozen(), access)
		for name, columns := range read {
			of := shapes().named[builtinName(name)]
			for c := range strings.FieldsSeq(columns) {
				s.rowsOf(of).Column(slices.Index(columnNames(of), c))
			}
		}
	}
}
