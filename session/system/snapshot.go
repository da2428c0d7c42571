package system

import (
	"hash/fnv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/txn"
)

// Cache keeps a database's latest snapshot for the sessions that see the same definitions.
// The zero value is ready.
type Cache struct{ latest atomic.Pointer[snapshot] }

func (c *Cache) snapshot(txn *txn.Txn, access *catalog.Access) *snapshot {
	if s := c.latest.Load(); s != nil && s.access == access && s.stored.Definitions() == txn.Catalog.Definitions() {
		return s
	}
	s := newSnapshot(txn.Catalog.Frozen(), access)
	c.latest.Store(s)
	return s
}

// snapshot is the catalog at one moment, arranged as PostgreSQL's is. Each part is
// worked out when it is first needed. It outlives changes to rows, so its counts of them are stale.
type snapshot struct {
	stored catalog.Reader
	access *catalog.Access

	schemas   []catalog.Schema
	schemaIDs map[string]catalog.ID

	relations   func() *relationList
	types       func() *typeList
	routines    func() *routineList
	constraints func() *constraintList
	defaults    func() []columnDefault
	comments    func() *commentList

	mu     sync.Mutex
	tables map[*shape]*rows
}

// The OIDs that PostgreSQL gives its own objects, and that clients know.
const (
	catalogSchemaID     catalog.ID = 11
	publicSchemaID      catalog.ID = 2200
	informationSchemaID catalog.ID = 13328
	defaultTablespaceID catalog.ID = 1663
)

// systemSchemaAbout lets everyone use a schema of the system.
var systemSchemaAbout = catalog.About{
	Owner: catalog.FirstRole,
	ACL: append(catalog.InitialACL(catalog.SchemaKind, catalog.FirstRole),
		catalog.Grant{Grantor: catalog.FirstRole, Privileges: catalog.Usage}),
}

func newSnapshot(stored catalog.Reader, access *catalog.Access) *snapshot {
	s := &snapshot{stored: stored, access: access, schemaIDs: map[string]catalog.ID{}, tables: map[*shape]*rows{}}
	s.schemas = []catalog.Schema{
		{ID: catalogSchemaID, Name: catalogSchema, About: systemSchemaAbout},
		{ID: informationSchemaID, Name: informationSchema, About: systemSchemaAbout},
	}
	s.schemas[0].Comment = "system catalog schema"
	for _, name := range stored.Schemas() {
		schema := stored.Schema(name)
		schema.ID = schemaID(schema.ID)
		if strings.HasPrefix(name, catalog.TemporaryPrefix) {
			schema.Owner = catalog.FirstRole
		}
		s.schemas = append(s.schemas, schema)
	}
	for _, schema := range s.schemas {
		s.schemaIDs[schema.Name] = schema.ID
	}
	s.relations, s.types = sync.OnceValue(s.listRelations), sync.OnceValue(s.listTypes)
	s.routines, s.constraints = sync.OnceValue(s.listRoutines), sync.OnceValue(s.listConstraints)
	s.defaults, s.comments = sync.OnceValue(s.listDefaults), sync.OnceValue(s.listComments)
	return s
}

// schemaID gives a store's first object, which is the schema public, the OID that clients expect.
func schemaID(stored catalog.ID) catalog.ID {
	return either(stored == catalog.FirstID, publicSchemaID, stored)
}

func (s *snapshot) schema(id catalog.ID) *catalog.Schema {
	for i := range s.schemas {
		if s.schemas[i].ID == id {
			return &s.schemas[i]
		}
	}
	return nil
}

func (s *snapshot) rowsOf(of *shape) *rows {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tables[of] == nil {
		s.tables[of] = newRows(of, func() table {
			if list := storedTables[of.name.Name]; list != nil {
				return list(s)
			}
			return table{}
		})
	}
	return s.tables[of]
}

// idSource gives OIDs to what the store keeps none for. They are hashes of what
// identifies the object, so they stay the same while other objects come and go.
type idSource struct {
	first, count catalog.ID
	taken        map[catalog.ID]bool
}

func userIDs() idSource    { return idSource{1 << 30, 1 << 30, map[catalog.ID]bool{}} }
func builtinIDs() idSource { return idSource{100, catalog.FirstID - 100, map[catalog.ID]bool{}} }

func (s idSource) next(owner catalog.ID, name string) catalog.ID {
	const spread = 2654435761
	h := fnv.New32a()
	h.Write([]byte(name))
	for n := catalog.ID(h.Sum32()) ^ owner*spread; ; n++ {
		if id := s.first + n%s.count; !s.taken[id] {
			s.taken[id] = true
			return id
		}
	}
}

// indexBy returns a way to find items by a key, which builds its map when it is first used.
func indexBy[T any, K comparable](items []T, key func(*T) K) func(K) *T {
	index := sync.OnceValue(func() map[K]*T {
		index := make(map[K]*T, len(items))
		for i := range items {
			index[key(&items[i])] = &items[i]
		}
		return index
	})
	return func(k K) *T { return index()[k] }
}
