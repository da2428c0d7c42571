package catalog

import "slices"

// Rights answers what one role may do in one database.
type Rights struct {
	Role      ID
	Superuser bool
	// inherited has the role and those whose privileges it has.
	inherited []ID
}

// Rights returns those of a role in a database.
func (a *Access) Rights(role ID, database string) *Rights {
	r := &Rights{role, a.IsSuperuser(role), a.reach(role, func(m Membership) bool { return m.Inherit })}
	if slices.Contains(r.inherited, a.Database(database).Owner) {
		r.inherited = append(r.inherited, DatabaseOwner)
	}
	return r
}

// Inherited lists the role, first, and those whose privileges it has by membership.
func (r *Rights) Inherited() []ID { return r.inherited }

// Has reports whether the role has the privileges of another, such as an owner.
func (r *Rights) Has(role ID) bool { return r.Superuser || slices.Contains(r.inherited, role) }

// On returns the role's privileges on an object, and those that it may pass on.
func (r *Rights) On(kind Kind, about About) (held, grantable Privileges) {
	all := kind.Privileges()
	if r.Superuser {
		return all, all
	}
	for _, g := range about.Grants(kind) {
		if g.Grantee == Public || r.Has(g.Grantee) {
			held, grantable = held|g.Privileges, grantable|g.Grantable
		}
	}
	if r.Has(about.Owner) {
		grantable = all
	}
	reading, writing := Select, Insert|Update|Delete
	if kind == SchemaKind {
		reading, writing = Usage, Usage
	}
	if r.Has(ReadAllData) {
		held |= reading
	}
	if r.Has(WriteAllData) {
		held |= writing
	}
	if r.Has(MaintainAll) {
		held |= Maintain
	}
	return held & all, grantable
}

// May reports whether the role has at least one of the privileges on an object.
func (r *Rights) May(wanted Privileges, kind Kind, about About) bool {
	held, _ := r.On(kind, about)
	return held&wanted != 0
}
