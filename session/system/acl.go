package system

import (
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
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

// granteeID undoes granteeName.
func (c *Catalog) granteeID(name string) (catalog.ID, error) {
	if id, err := strconv.ParseUint("0"+name, 10, 32); err == nil {
		return catalog.ID(id), nil
	}
	return c.roleID(either(name[0] == '"', name, `"`+name+`"`))
}

// aclKinds has the letters that acldefault takes. Objects of the other kinds start with no grants, or do not exist.
var aclKinds = map[byte]catalog.Kind{
	'r': catalog.TableKind, 's': catalog.SequenceKind, 'd': catalog.DatabaseKind, 'f': catalog.FunctionKind,
	'n': catalog.SchemaKind, 'T': catalog.TypeKind, 'l': catalog.TypeKind, 'S': catalog.ServerKind,
	'F': catalog.ServerKind,
}

func declareACLs(t *functionTable) {
	acl := column.ArrayOf(column.ACLItem.Type())
	t.scalar("acldefault", takes(tLetter, tOID), acl, func(c *Catalog, args []column.Value) (column.Value, error) {
		kind, found := aclKinds[byte(args[0].Word)]
		return c.snapshot().acl(either(found, catalog.InitialACL(kind, idOf(args[1])), catalog.ACL{})), nil
	})
	columns := []column.Field{
		field("grantor", tOID), field("grantee", tOID), field("privilege_type", tText), field("is_grantable", tBool),
	}
	t.setReturning("aclexplode", takes(acl), columns,
		func(c *Catalog, args []column.Value) (all [][]column.Value, _ error) {
			for _, item := range elementsOf(column.ACLItem, args[0]) {
				g, err := c.readGrant(item)
				if err != nil {
					return nil, err
				}
				for _, name := range g.Privileges.Names() {
					all = append(all, []column.Value{
						oid(g.Grantor), oid(g.Grantee), text(name),
						boolean(g.Grantable&catalog.PrivilegeNamed(name) != 0),
					})
				}
			}
			return all, nil
		})
}

func (c *Catalog) readGrant(item column.Value) (g catalog.Grant, err error) {
	parts := column.ACLItemForm.FindStringSubmatch(item.Bytes)
	if parts == nil {
		return g, sqlerr.New(sqlerr.NullValueNotAllowed, "ACL arrays must not contain null values")
	}
	for bit := catalog.Privileges(1); bit <= catalog.Maintain; bit <<= 1 {
		spelled := strings.Trim(catalog.Grant{Privileges: bit}.Text(func(catalog.ID) string { return "" }), "=/")
		g.Privileges |= either(strings.Contains(parts[2], spelled), bit, 0)
		g.Grantable |= either(strings.Contains(parts[2], spelled+"*"), bit, 0)
	}
	if g.Grantee, err = c.granteeID(parts[1]); err == nil {
		g.Grantor, err = c.granteeID(parts[3])
	}
	return g, err
}

var defaultACLLetters = map[catalog.Kind]byte{
	catalog.TableKind: 'r', catalog.SequenceKind: 'S', catalog.FunctionKind: 'f', catalog.TypeKind: 'T',
	catalog.SchemaKind: 'n',
}

func defaultACLTable(s *snapshot) table {
	return tableOf(s.stored.DefaultACLs(), fields[catalog.DefaultACL]{
		"oid":             func(d *catalog.DefaultACL) column.Value { return oid(d.ID) },
		"defaclrole":      func(d *catalog.DefaultACL) column.Value { return oid(d.Role) },
		"defaclnamespace": func(d *catalog.DefaultACL) column.Value { return oid(schemaID(d.Schema)) },
		"defaclobjtype":   func(d *catalog.DefaultACL) column.Value { return letter(defaultACLLetters[d.Kind]) },
		"defaclacl":       func(d *catalog.DefaultACL) column.Value { return s.acl(append(catalog.ACL{}, d.ACL...)) },
	})
}

// initialACLTable has the grants of a new database, which a dump leaves out.
func initialACLTable(s *snapshot) table {
	schemas := []catalog.Schema{
		{ID: catalogSchemaID, About: systemSchemaAbout}, {ID: publicSchemaID, About: catalog.FirstSchema()},
	}
	return tableOf(schemas, fields[catalog.Schema]{
		"objoid":    func(n *catalog.Schema) column.Value { return oid(n.ID) },
		"initprivs": func(n *catalog.Schema) column.Value { return s.acl(n.ACL) },
	}).with(map[string]column.Value{"classoid": oid(classID("pg_namespace")), "privtype": letter('i')})
}
