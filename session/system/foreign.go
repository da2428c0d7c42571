package system

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

const foreignKind = 'f'

// extensionVersion is that of PostgreSQL 18's postgres_fdw.
const extensionVersion = "1.2"

func optionList(options catalog.Options) column.Value {
	return onlyIf(len(options) > 0,
		arrayOf(column.Text, options, func(o catalog.Option) column.Value { return text(o.Name + "=" + o.Value) }))
}

// extensions lists the wrapper's only if the database has asked for it, or else every dump would.
func (s *snapshot) extensions() []catalog.Extension {
	if e := s.stored.Extension(); e != nil {
		return []catalog.Extension{*e}
	}
	return nil
}

func extensionTable(s *snapshot) table {
	return tableOf(s.extensions(), fields[catalog.Extension]{
		"oid": func(e *catalog.Extension) column.Value { return oid(e.ID) },
	}).with(map[string]column.Value{
		"extname": text(catalog.Wrapper), "extowner": oid(catalog.FirstRole), "extnamespace": oid(catalogSchemaID),
		"extversion": text(extensionVersion),
	})
}

func availableExtensionTable(s *snapshot) table {
	return tableOf(make([]struct{}, 1), nil).with(map[string]column.Value{
		"name": text(catalog.Wrapper), "default_version": text(extensionVersion),
		"installed_version": onlyIf(s.extensions() != nil, text(extensionVersion)),
	})
}

func wrapperTable(s *snapshot) table {
	return tableOf(s.extensions(),
		fields[catalog.Extension]{"oid": func(e *catalog.Extension) column.Value { return oid(e.Wrapper) }}).
		with(map[string]column.Value{"fdwname": text(catalog.Wrapper), "fdwowner": oid(catalog.FirstRole)})
}

func serverTable(s *snapshot) table {
	extension := s.stored.Extension()
	return tableOf(s.stored.Servers(), fields[*catalog.Server]{
		"oid":        func(v **catalog.Server) column.Value { return oid((*v).ID) },
		"srvname":    func(v **catalog.Server) column.Value { return text((*v).Name) },
		"srvowner":   func(v **catalog.Server) column.Value { return oid((*v).Owner) },
		"srvfdw":     func(**catalog.Server) column.Value { return oid(extension.Wrapper) },
		"srvtype":    func(v **catalog.Server) column.Value { return textOrNull((*v).Type) },
		"srvversion": func(v **catalog.Server) column.Value { return textOrNull((*v).Version) },
		"srvacl":     func(v **catalog.Server) column.Value { return s.acl((*v).ACL) },
		"srvoptions": func(v **catalog.Server) column.Value { return optionList((*v).Options) },
	})
}

func foreignTable(s *snapshot) table {
	return tableOf(s.relationsWhere(func(r *relation) bool { return r.kind == foreignKind }), fields[relation]{
		"ftrelid":   func(r *relation) column.Value { return oid(r.id) },
		"ftserver":  func(r *relation) column.Value { return oid(r.table.Foreign.Server) },
		"ftoptions": func(r *relation) column.Value { return optionList(r.table.Foreign.Options) },
	})
}

// mapping is a row of pg_user_mapping and of pg_user_mappings.
type mapping struct {
	catalog.Mapping
	server *catalog.Server
}

// mappingTable shows options, which may have a password, only to those whom PostgreSQL shows them.
func mappingTable(c *Catalog) table {
	var all []mapping
	for _, server := range c.Txn.Catalog.Servers() {
		for _, m := range server.Mappings {
			all = append(all, mapping{m, server})
		}
	}
	id := func(m *mapping) column.Value { return oid(m.ID) }
	server := func(m *mapping) column.Value { return oid(m.server.ID) }
	return tableOf(all, fields[mapping]{
		"oid": id, "umid": id, "umserver": server, "srvid": server,
		"srvname": func(m *mapping) column.Value { return text(m.server.Name) },
		"umuser":  func(m *mapping) column.Value { return oid(m.Role) },
		"usename": func(m *mapping) column.Value {
			return text(either(m.Role == catalog.Public, "public", c.Access.RoleName(m.Role)))
		},
		"umoptions": func(m *mapping) column.Value {
			owns, own := c.Rights.Has(m.server.Owner), m.Role == c.Rights.Role
			shown := c.Rights.Superuser || owns && (own || m.Role == catalog.Public) ||
				own && c.Rights.May(catalog.Usage, catalog.ServerKind, m.server.About)
			readable := slices.DeleteFunc(slices.Clone(m.Options), func(o catalog.Option) bool {
				return o.Sealed != ""
			})
			return onlyIf(shown, optionList(readable))
		},
	})
}

func (d *dependencies) ofForeignData() {
	for _, e := range d.extensions() {
		const extensionMember = 'e'
		wrapper := addressOf("pg_foreign_data_wrapper", e.Wrapper)
		d.add(wrapper, addressOf("pg_extension", e.ID), extensionMember)
		for _, server := range d.stored.Servers() {
			self := addressOf("pg_foreign_server", server.ID)
			d.add(self, wrapper, normalDependency)
			for _, m := range server.Mappings {
				d.add(addressOf("pg_user_mapping", m.ID), self, normalDependency)
			}
		}
	}
	for _, r := range d.relationsWhere(func(r *relation) bool { return r.kind == foreignKind }) {
		d.add(relationAddress(r.id), addressOf("pg_foreign_server", r.table.Foreign.Server), normalDependency)
	}
}

func (l *commentList) addForeignData(s *snapshot) {
	for _, e := range s.extensions() {
		l.add(addressOf("pg_extension", e.ID), e.Comment)
	}
	for _, server := range s.stored.Servers() {
		l.add(addressOf("pg_foreign_server", server.ID), server.Comment)
	}
}

func findServer(c *Catalog, object []column.Value) (_ catalog.Kind, _ catalog.About, err error) {
	given, servers := object[0], c.Txn.Catalog.Servers()
	if i := slices.IndexFunc(servers, func(s *catalog.Server) bool {
		return either(given.Spans, s.Name == given.Bytes, int64(s.ID) == given.Word)
	}); i >= 0 {
		return c.grantsOn(servers[i].Object())
	}
	if given.Spans {
		err = sqlerr.New(sqlerr.UndefinedObject, `server "%s" does not exist`, given.Bytes)
	}
	return "", catalog.About{}, err
}
