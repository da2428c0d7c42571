package storage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
)

// Foreign servers and the wrapper's extension are stored as meta values.
const (
	serverPrefix = "server/"
	extensionKey = "extension/" + catalog.Wrapper
)

func serverKey(id catalog.ID) string { return fmt.Sprint(serverPrefix, id) }

func (s *snapshot) servers() (all []*catalog.Server) {
	for _, key := range s.metaKeys(serverPrefix) {
		all = append(all, decodeMeta[catalog.Server](s.meta[key]))
	}
	slices.SortFunc(all, func(a, b *catalog.Server) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// Servers returns copies of the foreign servers, oldest first.
func (t *Txn) Servers() []*catalog.Server {
	servers := t.view.Load().servers()
	for _, server := range servers {
		t.store.unseal(server)
	}
	return servers
}

// Server returns a copy of the foreign server that has the ID, or nil.
func (t *Txn) Server(id catalog.ID) *catalog.Server {
	return t.store.decodeServer(t.Meta(serverKey(id)))
}

// CurrentServer is Server as others have last committed it, unless the transaction has changed
// it itself. An old snapshot thus cannot log in by a user mapping that has been taken away.
func (t *Txn) CurrentServer(id catalog.ID) *catalog.Server {
	key := serverKey(id)
	if base, latest := t.baseAndLatest(); slices.Equal(base.meta[key], t.Meta(key)) {
		return t.store.decodeServer(latest.meta[key])
	}
	return t.Server(id)
}

func (s *Store) decodeServer(stored []byte) *catalog.Server {
	server := decodeMeta[catalog.Server](stored)
	if server != nil {
		s.unseal(server)
	}
	return server
}

// unseal decrypts those of a server's passwords that the key fits.
func (s *Store) unseal(server *catalog.Server) {
	for _, m := range server.Mappings {
		for i, o := range m.Options {
			if o.Sealed == "" {
				continue
			}
			if value, ok := s.key.Unseal(o.Sealed); ok {
				m.Options[i] = catalog.Option{Name: o.Name, Value: value}
			}
		}
	}
}

// sealed returns a copy of a server with its passwords encrypted.
func (s *Store) sealed(server catalog.Server) (*catalog.Server, error) {
	server.Mappings = slices.Clone(server.Mappings)
	for m := range server.Mappings {
		options := slices.Clone(server.Mappings[m].Options)
		for i, o := range options {
			if !o.IsSecret() || o.Sealed != "" {
				continue
			}
			sealed, err := s.key.Seal(o.Value)
			if err != nil {
				return nil, ioError(err)
			}
			options[i] = catalog.Option{Name: o.Name, Sealed: sealed}
		}
		server.Mappings[m].Options = options
	}
	return &server, ioError(s.key.Save())
}

// PutServer adds a server, or replaces the one that has its ID. The caller has
// seen that the name is free and that there is an extension.
func (t *Txn) PutServer(server *catalog.Server) error {
	server, err := t.store.sealed(*server)
	if err != nil {
		return err
	}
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
