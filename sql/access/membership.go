package access

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// memberOptions has those of "admin", "inherit" and "set" that a statement names.
type memberOptions map[string]bool

func (o memberOptions) apply(m *catalog.Membership) {
	for name, field := range map[string]*bool{"admin": &m.Admin, "inherit": &m.Inherit, "set": &m.Set} {
		if on, named := o[name]; named {
			*field = on
		}
	}
}

// memberChange is a GRANT or REVOKE of roles, without the roles.
type memberChange struct {
	adding, cascade bool
	options         memberOptions
	grantor         *pg.RoleSpec
}

func (a *Admin) grantRoles(n *pg.GrantRoleStmt) error {
	change := memberChange{n.IsGrant, n.Behavior == pg.DropBehavior_DROP_CASCADE, memberOptions{}, n.Grantor}
	for _, o := range parse.OptionList(n.Opt) {
		if !slices.Contains([]string{"admin", "inherit", "set"}, o.Name) {
			return a.source.ErrorAt(o.At, sqlerr.SyntaxError, `unrecognized role option "%s"`, o.Name)
		}
		change.options[o.Name] = o.Value.GetBoolean().GetBoolval()
	}
	members, err := a.RoleIDs(n.GranteeRoles)
	if err != nil {
		return err
	}
	for _, node := range n.GrantedRoles {
		if len(node.GetAccessPriv().Cols) > 0 {
			return sqlerr.New(sqlerr.InvalidGrantOperation, "column names cannot be included in GRANT/REVOKE ROLE")
		}
		role, err := a.RoleID(&pg.RoleSpec{Rolename: node.GetAccessPriv().PrivName})
		for i := 0; i < len(members) && err == nil; i++ {
			err = a.changeMember(change, role, members[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setListedMembers applies IN ROLE, ROLE or ADMIN of CREATE ROLE, or ALTER GROUP's list.
func (a *Admin) setListedMembers(role catalog.ID, o parse.Option, adding bool) error {
	change := memberChange{adding: adding, options: memberOptions{}}
	if o.Name == "adminmembers" {
		change.options["admin"] = true
	}
	others, err := a.RoleIDs(o.Value.GetList().GetItems())
	for i := 0; i < len(others) && err == nil; i++ {
		if o.Name == "addroleto" {
			err = a.changeMember(change, others[i], role)
		} else {
			err = a.changeMember(change, role, others[i])
		}
	}
	return err
}

// memberGrantor returns the role in whose name the current one grants or revokes a role.
func (a *Admin) memberGrantor(change memberChange, role *catalog.Role) (catalog.ID, error) {
	candidates := a.ctx.Rights.Inherited()
	if change.grantor != nil {
		named, err := a.RoleID(change.grantor)
		if err != nil {
			return 0, err
		}
		candidates = []catalog.ID{named}
	} else if a.ctx.Rights.Superuser {
		candidates = []catalog.ID{catalog.FirstRole}
	}
	verb := map[bool]string{true: "grant", false: "revoke"}[change.adding]
	failure := sqlerr.Denied(`permission denied to %s role "%s"`, verb, role.Name)
	if role.Superuser && !a.ctx.Rights.Superuser {
		return 0, failure.WithDetail(
			"Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", verb)
	}
	for _, id := range candidates {
		if a.ctx.Rights.Has(id) && administrators(a.ctx.Access.Memberships, role.ID)[id] {
			return id, nil
		}
	}
	return 0, failure.WithDetail(`Only roles with the ADMIN option on role "%s" may %s this role.`, role.Name, verb)
}

// administrators returns who has a role's ADMIN option, by a chain of grants from the first superuser.
func administrators(all []catalog.Membership, role catalog.ID) map[catalog.ID]bool {
	found := map[catalog.ID]bool{catalog.FirstRole: true}
	for known := 0; known < len(found); {
		known = len(found)
		for _, m := range all {
			if m.Role == role && m.Admin && found[m.Grantor] {
				found[m.Member] = true
			}
		}
	}
	return found
}

func (a *Admin) changeMember(change memberChange, role, member catalog.ID) error {
	access := a.editAccess()
	grantor, err := a.memberGrantor(change, access.Role(role))
	if err != nil {
		return err
	}
	names := []any{access.RoleName(member), access.RoleName(role), access.RoleName(grantor)}
	i := slices.IndexFunc(access.Memberships, func(m catalog.Membership) bool {
		return m.Role == role && m.Member == member && m.Grantor == grantor
	})
	switch {
	case i < 0 && !change.adding:
		a.host.Warn(sqlerr.New(sqlerr.Warning,
			`role "%s" has not been granted membership in role "%s" by role "%s"`, names...))
	case i < 0:
		m := catalog.Membership{
			Role: role, Member: member, Grantor: grantor, Inherit: access.Role(member).Inherit, Set: true,
		}
		change.options.apply(&m)
		err = checkNewMember(access, m)
		access.Memberships = append(access.Memberships, m)
	case !change.adding && len(change.options) == 0:
		access.Memberships = slices.Delete(access.Memberships, i, i+1)
	default:
		before := access.Memberships[i]
		change.options.apply(&access.Memberships[i])
		if change.adding && before == access.Memberships[i] {
			a.host.Notice(sqlerr.New(sqlerr.SuccessfulCompletion,
				`role "%s" has already been granted membership in role "%s" by role "%s"`, names...))
		}
	}
	return cmp.Or(err, dropUnsupportedMembers(access, role, change.cascade))
}

func checkNewMember(access *catalog.Access, m catalog.Membership) error {
	switch owners := access.RoleName(catalog.DatabaseOwner); {
	case m.Role == catalog.DatabaseOwner:
		return sqlerr.New(sqlerr.FeatureNotSupported, `role "%s" cannot have explicit members`, owners)
	case m.Member == catalog.DatabaseOwner:
		return sqlerr.New(sqlerr.FeatureNotSupported, `role "%s" cannot be a member of any role`, owners)
	case access.IsMember(m.Role, m.Member):
		return sqlerr.New(sqlerr.InvalidGrantOperation, `role "%s" is a member of role "%s"`, access.RoleName(m.Role),
			access.RoleName(m.Member))
	}
	return nil
}

var errDependentGrants = sqlerr.New(sqlerr.DependentObjectsStillExist, "dependent privileges exist").
	WithHint("Use CASCADE to revoke them too.")

// dropUnsupportedMembers removes the memberships whose grantors have lost the ADMIN option.
func dropUnsupportedMembers(access *catalog.Access, role catalog.ID, cascade bool) error {
	entitled, before := administrators(access.Memberships, role), len(access.Memberships)
	access.Memberships = slices.DeleteFunc(access.Memberships, func(m catalog.Membership) bool {
		return m.Role == role && !entitled[m.Grantor]
	})
	if len(access.Memberships) < before && !cascade {
		return errDependentGrants
	}
	return nil
}
