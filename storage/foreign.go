package storage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/storage/catalog"
)

// Foreign servers and the wrapper's extension are stored as meta values.
const (
	serverPrefix = "server/"
	extensionKey = "extension/" + catalog.Wrapper
)

func serverKey(id catalog.ID) string { return fmt.Sprint(serverPrefix, id) }

func (s *snapshot) servers() (all []*catalog.Server) {
	for _, key := range s.metaKeys(serverPrefix) {
		if server := decodeMeta[catalog.Server](s.meta[key]); server != nil {
			all = append(all, server)
		}
	}
	slices.SortFunc(all, func(a, b *catalog.Server) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// Servers returns copies of the foreign servers, oldest first.
func (t *Txn) Servers() []*catalog.Server { return t.view.Load().servers() }

// Server returns a copy of the foreign server that has the ID, or nil.
func (t *Txn) Server(id catalog.ID) *catalog.Server {
	return decodeMeta[catalog.Server](t.Meta(serverKey(id)))
}

// PutServer adds a server, or replaces the one that has its ID. The caller has
// seen that the name is free and that there is an extension.
func (t *Txn) PutServer(server *catalog.Server) error {
	id, name := server.ID, server.Name
	return cmp.Or(t.putMeta(serverKey(id), server), t.require(func(s *snapshot) bool {
		return s.meta[extensionKey] != nil &&
			!slices.ContainsFunc(s.servers(), func(other *catalog.Server) bool { return other.Name == name && other.ID != id })
	}))
}

// DropServer removes a server whose foreign tables have been dropped.
func (t *Txn) DropServer(id catalog.ID) error {
	return cmp.Or(t.SetMeta(serverKey(id), nil), t.require(func(s *snapshot) bool {
		for _, d := range s.tables {
			if f := d.table.Foreign; f != nil && f.Server == id {
				return false
			}
		}
		return true
	}))
}

// Extension returns nil unless the database has asked for the wrapper.
func (t *Txn) Extension() *catalog.Extension {
	return decodeMeta[catalog.Extension](t.Meta(extensionKey))
}

// PutExtension adds or replaces the extension.
func (t *Txn) PutExtension(e *catalog.Extension) error { return t.putMeta(extensionKey, e) }

// DropExtension removes the extension, once all servers have been dropped.
func (t *Txn) DropExtension() error {
	return cmp.Or(t.SetMeta(extensionKey, nil), t.require(func(s *snapshot) bool { return s.servers() == nil }))
}

// foreignObjects lists the servers, and each user mapping as its role's.
func (t *Txn) foreignObjects() (objects []catalog.Object) {
	for _, server := range t.Servers() {
		for _, m := range server.Mappings {
			if m.Role != catalog.Public {
				name := catalog.Name{Name: "on server " + server.Name}
				objects = append(objects, catalog.Object{Kind: catalog.MappingKind, ID: server.ID, Name: name, About: catalog.About{Owner: m.Role}})
			}
		}
		objects = append(objects, server.Object())
	}
	return objects
}
