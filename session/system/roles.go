package system

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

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
		"rolvaliduntil":  validUntil,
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
			return arrayOf(column.Text, slices.Sorted(maps.Keys(r.Settings)), func(name string) column.Value {
				return text(name + "=" + r.Settings[name])
			})
		},
	})
}

func validUntil(r *catalog.Role) column.Value {
	switch {
	case r.ValidUntil.Equal(catalog.Infinity):
		return column.WordValue(datetime.TimestampInfinity)
	case r.ValidUntil.Equal(catalog.NegativeInfinity):
		return column.WordValue(datetime.TimestampNegativeInfinity)
	}
	return instant(r.ValidUntil)
}
