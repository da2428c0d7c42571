package catalog

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// The roles that every server has. Their IDs are PostgreSQL's.
const (
	// Public stands for every role in a Grant.
	Public ID = 0
	// FirstRole is the superuser that the first start makes.
	FirstRole ID = 10

	Monitor          ID = 3373
	ReadAllSettings  ID = 3374
	ReadAllStats     ID = 3375
	SignalBackend    ID = 4200
	ReadServerFiles  ID = 4569
	WriteServerFiles ID = 4570
	// DatabaseOwner has one member: the owner of the session's database.
	DatabaseOwner ID = 6171
	ReadAllData   ID = 6181
	WriteAllData  ID = 6182
	MaintainAll   ID = 6337

	// FirstUserRole is the lowest ID that CREATE ROLE gives.
	FirstUserRole ID = 16384
)

// Role is a user or a group. Its password is kept elsewhere, so that no view can show it.
type Role struct {
	ID   ID
	Name string

	Superuser, Inherit, CreateRole, CreateDB, Login, Replication, BypassRLS bool
	// ConnectionLimit is -1 for none.
	ConnectionLimit int
	// ValidUntil is when the password expires, unless it is zero.
	ValidUntil time.Time
	// Settings are those that the role's sessions start with.
	Settings map[string]string
	Comment  string
}

// Membership makes Member one of Role.
type Membership struct {
	Role, Member, Grantor ID
	// Admin lets the member grant the role, Inherit gives it the role's
	// privileges, and Set lets it become the role.
	Admin, Inherit, Set bool
}

// Access is what all the databases of a server share: the roles, and who may use which database.
type Access struct {
	// Roles are in the order of their IDs.
	Roles       []Role
	Memberships []Membership
	// Databases has no entry for a database that is still as FirstRole made it. See Database.
	Databases map[string]About
	// NextRole is the ID of the next role. No ID is given twice.
	NextRole ID
}

// NewAccess returns the roles of a new server.
func NewAccess(superuser string) *Access {
	a := &Access{NextRole: FirstUserRole, Databases: map[string]About{}, Roles: []Role{{
		ID: FirstRole, Name: superuser, ConnectionLimit: -1,
		Superuser: true, Inherit: true, CreateRole: true, CreateDB: true, Login: true, Replication: true,
		BypassRLS: true,
	}}}
	names := map[ID]string{
		Monitor: "pg_monitor", ReadAllSettings: "pg_read_all_settings", ReadAllStats: "pg_read_all_stats",
		SignalBackend: "pg_signal_backend", ReadServerFiles: "pg_read_server_files",
		WriteServerFiles: "pg_write_server_files",
		DatabaseOwner:    "pg_database_owner", ReadAllData: "pg_read_all_data", WriteAllData: "pg_write_all_data",
		MaintainAll: "pg_maintain",
	}
	for _, id := range slices.Sorted(maps.Keys(names)) {
		a.Roles = append(a.Roles, Role{ID: id, Name: names[id], Inherit: true, ConnectionLimit: -1})
	}
	for _, id := range []ID{ReadAllSettings, ReadAllStats} {
		a.Memberships = append(a.Memberships,
			Membership{Role: id, Member: Monitor, Grantor: FirstRole, Inherit: true, Set: true})
	}
	return a
}

// Clone returns a copy that may be changed. Settings and ACLs may be replaced but not edited.
func (a *Access) Clone() *Access {
	return &Access{slices.Clone(a.Roles), slices.Clone(a.Memberships), maps.Clone(a.Databases), a.NextRole}
}

// Role returns the role that has the ID, or nil.
func (a *Access) Role(id ID) *Role {
	i, found := slices.BinarySearchFunc(a.Roles, id, func(r Role, id ID) int { return cmp.Compare(r.ID, id) })
	if found {
		return &a.Roles[i]
	}
	return nil
}

// Named returns the role that has the name, or nil.
func (a *Access) Named(name string) *Role {
	if i := slices.IndexFunc(a.Roles, func(r Role) bool { return r.Name == name }); i >= 0 {
		return &a.Roles[i]
	}
	return nil
}

// RoleName is empty for Public, and for a role that is gone.
func (a *Access) RoleName(id ID) string {
	if role := a.Role(id); role != nil {
		return role.Name
	}
	return ""
}

// Database returns a database's owner, comment and privileges.
func (a *Access) Database(name string) About {
	if about, found := a.Databases[name]; found {
		return about
	}
	return About{Owner: FirstRole}
}

// reach lists a role and those that it belongs to through the memberships that pass the test.
func (a *Access) reach(role ID, through func(Membership) bool) []ID {
	reached := []ID{role}
	for i := 0; i < len(reached); i++ {
		for _, m := range a.Memberships {
			if m.Member == reached[i] && through(m) && !slices.Contains(reached, m.Role) {
				reached = append(reached, m.Role)
			}
		}
	}
	return reached
}

// IsMember reports whether there is any chain of memberships from member to role.
func (a *Access) IsMember(member, role ID) bool {
	return slices.Contains(a.reach(member, func(Membership) bool { return true }), role)
}

// IsSuperuser reports whether the role passes every check.
func (a *Access) IsSuperuser(id ID) bool {
	role := a.Role(id)
	return role != nil && role.Superuser
}

// CanBecome reports whether member may SET ROLE to role.
func (a *Access) CanBecome(member, role ID) bool {
	return a.IsSuperuser(member) || slices.Contains(a.reach(member, func(m Membership) bool { return m.Set }), role)
}

// Administers reports whether member may grant role to others.
func (a *Access) Administers(member, role ID) bool {
	reached := a.reach(member, func(m Membership) bool { return m.Inherit })
	return a.IsSuperuser(member) || slices.ContainsFunc(a.Memberships, func(m Membership) bool {
		return m.Role == role && m.Admin && slices.Contains(reached, m.Member)
	})
}

// Infinity and NegativeInfinity stand for those timestamps in ValidUntil, which JSON holds
// only from year 1 to 9999. No timestamp has their nanoseconds.
var (
	Infinity         = time.Date(9999, time.December, 31, 23, 59, 59, 999_999_999, time.UTC)
	NegativeInfinity = time.Date(1, time.January, 1, 0, 0, 0, 1, time.UTC)
)
