package system

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// acl is null for an object that no GRANT or REVOKE has touched.
func (s *snapshot) acl(grants catalog.ACL) column.Value {
	if grants == nil {
		return column.Null
	}
	return arrayOf(column.ACLItem, grants, func(g catalog.Grant) column.Value { return text(g.Text(s.granteeName)) })
}

// granteeName quotes a role as an aclitem does.
func (s *snapshot) granteeName(id catalog.ID) string {
	name := s.access.RoleName(id)
	switch {
	case name == "":
		return strconv.Itoa(int(id))
	case strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") == "":
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func instant(t time.Time) column.Value { return onlyIf(!t.IsZero(), number(datetime.FromTime(t))) }

// roleTable never has a password.
func roleTable(s *snapshot) table {
	return tableOf(s.access.Roles, fields[catalog.Role]{
		"oid":            func(r *catalog.Role) column.Value { return oid(r.ID) },
		"rolname":        func(r *catalog.Role) column.Value { return text(r.Name) },
		"rolsuper":       func(r *catalog.Role) column.Value { return boolean(r.Superuser) },
		"rolinherit":     func(r *catalog.Role) column.Value { return boolean(r.Inherit) },
		"rolcreaterole":  func(r *catalog.Role) column.Value { return boolean(r.CreateRole) },
		"rolcreatedb":    func(r *catalog.Role) column.Value { return boolean(r.CreateDB) },
		"rolcanlogin":    func(r *catalog.Role) column.Value { return boolean(r.Login) },
		"rolreplication": func(r *catalog.Role) column.Value { return boolean(r.Replication) },
		"rolbypassrls":   func(r *catalog.Role) column.Value { return boolean(r.BypassRLS) },
		"rolconnlimit":   func(r *catalog.Role) column.Value { return number(r.ConnectionLimit) },
		"rolvaliduntil":  func(r *catalog.Role) column.Value { return instant(r.ValidUntil) },
	})
}

func membershipTable(s *snapshot) table {
	ids := userIDs()
	return tableOf(s.access.Memberships, fields[catalog.Membership]{
		"oid": func(m *catalog.Membership) column.Value {
			return oid(ids.next(m.Role, fmt.Sprint(m.Member, m.Grantor)))
		},
		"roleid":         func(m *catalog.Membership) column.Value { return oid(m.Role) },
		"member":         func(m *catalog.Membership) column.Value { return oid(m.Member) },
		"grantor":        func(m *catalog.Membership) column.Value { return oid(m.Grantor) },
		"admin_option":   func(m *catalog.Membership) column.Value { return boolean(m.Admin) },
		"inherit_option": func(m *catalog.Membership) column.Value { return boolean(m.Inherit) },
		"set_option":     func(m *catalog.Membership) column.Value { return boolean(m.Set) },
	})
}

func roleSettingTable(s *snapshot) table {
	roles := slices.DeleteFunc(slices.Clone(s.access.Roles), func(r catalog.Role) bool { return len(r.Settings) == 0 })
	return tableOf(roles, fields[catalog.Role]{
		"setrole": func(r *catalog.Role) column.Value { return oid(r.ID) },
		"setconfig": func(r *catalog.Role) column.Value {
			return arrayOf(column.Text, slices.Sorted(maps.Keys(r.Settings)), func(name string) column.Value { return text(name + "=" + r.Settings[name]) })
		},
	})
}

var defaultACLLetters = map[catalog.Kind]byte{
	catalog.TableKind: 'r', catalog.SequenceKind: 'S', catalog.FunctionKind: 'f', catalog.TypeKind: 'T', catalog.SchemaKind: 'n',
}

func defaultACLTable(s *snapshot) table {
	stored, err := s.stored.DefaultACLs()
	if err != nil {
		panic(err) // the store wrote it, so it is corrupt
	}
	stored = slices.DeleteFunc(stored, func(d catalog.DefaultACL) bool { return d.Schema != 0 && s.schema(schemaID(d.Schema)) == nil })
	ids := userIDs()
	return tableOf(stored, fields[catalog.DefaultACL]{
		"oid":             func(d *catalog.DefaultACL) column.Value { return oid(ids.next(d.Role, fmt.Sprint(d.Schema, d.Kind))) },
		"defaclrole":      func(d *catalog.DefaultACL) column.Value { return oid(d.Role) },
		"defaclnamespace": func(d *catalog.DefaultACL) column.Value { return oid(schemaID(d.Schema)) },
		"defaclobjtype":   func(d *catalog.DefaultACL) column.Value { return letter(defaultACLLetters[d.Kind]) },
		"defaclacl":       func(d *catalog.DefaultACL) column.Value { return s.acl(append(catalog.ACL{}, d.ACL...)) },
	})
}

// initialACLTable has the grants of a new database, which a dump leaves out.
func initialACLTable(s *snapshot) table {
	schemas := []catalog.Schema{{ID: catalogSchemaID, About: systemSchemaAbout}, {ID: publicSchemaID, About: catalog.FirstSchema()}}
	return tableOf(schemas, fields[catalog.Schema]{
		"objoid":    func(n *catalog.Schema) column.Value { return oid(n.ID) },
		"initprivs": func(n *catalog.Schema) column.Value { return s.acl(n.ACL) },
	}).with(map[string]column.Value{"classoid": oid(classID("pg_namespace")), "privtype": letter('i')})
}

// utf8Encoding is the number of the one encoding.
const utf8Encoding = 6

func databaseTable(c *Catalog) table {
	return tableOf(c.Databases(), fields[Database]{
		"oid":     func(d *Database) column.Value { return oid(d.ID) },
		"datname": func(d *Database) column.Value { return text(d.Name) },
		"datdba":  func(d *Database) column.Value { return oid(c.Access.Database(d.Name).Owner) },
		"datacl":  func(d *Database) column.Value { return c.snapshot().acl(c.Access.Database(d.Name).ACL) },
	}).with(map[string]column.Value{
		"encoding": number(utf8Encoding), "datlocprovider": letter('c'), "datallowconn": yes, "datconnlimit": number(-1),
		"dattablespace": oid(defaultTablespaceID), "datcollate": text("C"), "datctype": text("C.UTF-8"),
	})
}
