package bind

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// currentRole has no attributes if the role has been dropped.
func (b *binder) currentRole() catalog.Role {
	return *cmp.Or(b.ctx.Access.Role(b.ctx.Rights.Role), &catalog.Role{})
}

func errNoRole(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, `role "%s" does not exist`, name)
}

// role finds a role, which PUBLIC is not.
func (b *binder) role(spec *pg.RoleSpec) (*catalog.Role, error) {
	name := spec.Rolename
	switch spec.Roletype {
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		name = "public"
	case pg.RoleSpecType_ROLESPEC_CURRENT_ROLE, pg.RoleSpecType_ROLESPEC_CURRENT_USER:
		name = b.ctx.Access.RoleName(b.ctx.Rights.Role)
	case pg.RoleSpecType_ROLESPEC_SESSION_USER:
		name = b.ctx.Access.RoleName(b.ctx.SessionRole)
	}
	if role := b.ctx.Access.Named(name); role != nil {
		return role, nil
	}
	return nil, errNoRole(name)
}

// roleID returns the current role if there is no spec.
func (b *binder) roleID(spec *pg.RoleSpec) (catalog.ID, error) {
	if spec == nil {
		return b.ctx.Rights.Role, nil
	}
	role, err := b.role(spec)
	if err != nil {
		return 0, err
	}
	return role.ID, nil
}

func (b *binder) roleIDs(specs []*pg.Node) (ids []catalog.ID, err error) {
	ids = make([]catalog.ID, len(specs))
	for i := 0; i < len(specs) && err == nil; i++ {
		ids[i], err = b.roleID(specs[i].GetRoleSpec())
	}
	return ids, err
}

func checkNotReserved(name, detail string) error {
	if !strings.HasPrefix(name, "pg_") {
		return nil
	}
	return sqlerr.New(sqlerr.ReservedName, `role name "%s" is reserved`, name).WithDetail("%s", detail)
}

func (b *binder) checkNewRoleName(name string) error {
	if b.ctx.Access.Named(name) != nil && !strings.HasPrefix(name, "pg_") {
		return sqlerr.New(sqlerr.DuplicateObject, `role "%s" already exists`, name)
	}
	return checkNotReserved(name, `Role names starting with "pg_" are reserved.`)
}

// roleFlags has each attribute by the parser's name for it, and by its keyword if only
// a role that has the attribute may give it.
var roleFlags = map[string]struct {
	field   func(*catalog.Role) *bool
	keyword string
}{
	"superuser":     {func(r *catalog.Role) *bool { return &r.Superuser }, "SUPERUSER"},
	"createdb":      {func(r *catalog.Role) *bool { return &r.CreateDB }, "CREATEDB"},
	"isreplication": {func(r *catalog.Role) *bool { return &r.Replication }, "REPLICATION"},
	"bypassrls":     {func(r *catalog.Role) *bool { return &r.BypassRLS }, "BYPASSRLS"},
	"createrole":    {func(r *catalog.Role) *bool { return &r.CreateRole }, ""},
	"inherit":       {func(r *catalog.Role) *bool { return &r.Inherit }, ""},
	"canlogin":      {func(r *catalog.Role) *bool { return &r.Login }, ""},
}

func (d *definer) createRole(n *pg.CreateRoleStmt) error {
	creator := d.currentRole()
	if !creator.Superuser && !creator.CreateRole {
		return denied("permission denied to create role").WithDetail("Only roles with the CREATEROLE attribute may create roles.")
	}
	if err := d.checkNewRoleName(n.Role); err != nil {
		return err
	}
	access := d.editAccess()
	id := access.NextRole
	access.NextRole++
	access.Roles = append(access.Roles, catalog.Role{
		ID: id, Name: n.Role, Inherit: true, Login: n.StmtType == pg.RoleStmtType_ROLESTMT_USER, ConnectionLimit: -1,
	})
	if !creator.Superuser {
		access.Memberships = append(access.Memberships, catalog.Membership{Role: id, Member: creator.ID, Grantor: catalog.FirstRole, Admin: true})
	}
	return d.setRoleOptions(access.Role(id), optionList(n.Options), "create", true)
}

// needToManage checks that the current role may alter, rename or drop another.
func (b *binder) needToManage(role *catalog.Role, verb string) error {
	switch failure := denied("permission denied to %s role", verb); {
	case b.ctx.Rights.Superuser:
	case role.Superuser:
		return failure.WithDetail("Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", verb)
	case !b.currentRole().CreateRole || !b.ctx.Access.Administers(b.ctx.Rights.Role, role.ID):
		return failure.WithDetail(`Only roles with the CREATEROLE attribute and the ADMIN option on role "%s" may %s this role.`, role.Name, verb)
	}
	return nil
}

// alteredRole returns a role to change. With personal, a role may change itself.
func (d *definer) alteredRole(spec *pg.RoleSpec, verb string, personal bool) (*catalog.Role, error) {
	d.editAccess()
	role, err := d.role(spec)
	if err == nil {
		err = checkNotReserved(role.Name, "Cannot alter reserved roles.")
	}
	if err == nil && (!personal || role.ID != d.ctx.Rights.Role) {
		err = d.needToManage(role, verb)
	}
	return role, err
}

func (d *definer) alterRole(n *pg.AlterRoleStmt) error {
	options := optionList(n.Options)
	role, err := d.alteredRole(n.Role, "alter", !slices.ContainsFunc(options, func(o option) bool { return o.name != "password" }))
	if err != nil {
		return err
	}
	return d.setRoleOptions(role, options, "alter", n.Action >= 0)
}

// setRoleOptions adds the members that are listed, or removes them unless adding.
func (d *definer) setRoleOptions(role *catalog.Role, options []option, verb string, adding bool) error {
	actor := d.currentRole()
	for i, o := range options {
		if slices.ContainsFunc(options[:i], func(earlier option) bool { return earlier.name == o.name }) {
			return d.errorAt(o.at, sqlerr.SyntaxError, "conflicting or redundant options")
		}
		flag, isFlag := roleFlags[o.name]
		if !isFlag {
			continue
		}
		on := o.value.GetBoolean().GetBoolval()
		if flag.keyword != "" && (on || verb == "alter") && !actor.Superuser && !*flag.field(&actor) {
			return denied("permission denied to %s role", verb).
				WithDetail("Only roles with the %s attribute may %s roles with the %[1]s attribute.", flag.keyword, verb)
		}
		*flag.field(role) = on
	}
	if role.ID == catalog.FirstRole && (!role.Superuser || !role.Login) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "permission denied to alter role").
			WithDetail("The bootstrap superuser must have the SUPERUSER and LOGIN attributes.")
	}
	for _, o := range options {
		if err := d.setRoleOption(role, o, adding); err != nil {
			return err
		}
	}
	return nil
}

func (d *definer) setRoleOption(role *catalog.Role, o option, adding bool) error {
	switch o.name {
	case "password":
		if o.value != nil && o.text() == "" {
			d.editor.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "empty string is not a valid password, clearing password"))
		}
		return d.editor.SetPassword(role.ID, o.text())
	case "connectionlimit":
		if role.ConnectionLimit = int(o.value.GetInteger().GetIval()); role.ConnectionLimit < -1 {
			return invalidValue("invalid connection limit: %d", role.ConnectionLimit)
		}
	case "validUntil":
		at, err := format.ParseValue(instantType.In(d.ctx.Style), o.text())
		if err == nil {
			role.ValidUntil, err = expiry(at.Word)
		}
		return err
	case "addroleto", "rolemembers", "adminmembers":
		return d.setListedMembers(role.ID, o, adding)
	}
	return nil
}

// expiry turns a timestamp into a role's ValidUntil.
func expiry(micros int64) (time.Time, error) {
	switch {
	case micros == datetime.TimestampInfinity:
		return catalog.Infinity, nil
	case micros == datetime.TimestampNegativeInfinity:
		return catalog.NegativeInfinity, nil
	case micros <= datetime.FromTime(catalog.NegativeInfinity) || micros > datetime.FromTime(catalog.Infinity):
		return time.Time{}, sqlerr.Unsupported("VALID UNTIL a time outside the years 1 to 9999")
	}
	epoch := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	return time.UnixMicro(epoch.UnixMicro() + micros).UTC(), nil
}

func (d *definer) renameRole(from, to string) error {
	role, err := d.alteredRole(&pg.RoleSpec{Rolename: from}, "rename", false)
	switch {
	case err != nil:
		return err
	case role.ID == d.ctx.SessionRole:
		return sqlerr.New(sqlerr.FeatureNotSupported, "session user cannot be renamed")
	case role.ID == d.ctx.Rights.Role:
		return sqlerr.New(sqlerr.FeatureNotSupported, "current user cannot be renamed")
	case role.ID == catalog.FirstRole:
		return sqlerr.Unsupported("renaming the first superuser")
	}
	if err := d.checkNewRoleName(to); err != nil {
		return err
	}
	role.Name = to
	return nil
}

func (d *definer) setRoleSetting(n *pg.AlterRoleSetStmt) error {
	if err := refuse(feature{n.Role == nil, "ALTER ROLE ALL"}, feature{n.Database != "", "ALTER ROLE ... IN DATABASE"}); err != nil {
		return err
	}
	role, err := d.alteredRole(n.Role, "alter", true)
	if err != nil {
		return err
	}
	bound, err := set(n.Setstmt)
	st, isSetting := bound.(*Set)
	if err != nil || !isSetting {
		return cmp.Or(err, error(sqlerr.Unsupported("ALTER ROLE ... SET %s", n.Setstmt.Name)))
	}
	before := role.Settings
	role.Settings = map[string]string{}
	if st.Name != "" {
		maps.Copy(role.Settings, before)
		delete(role.Settings, st.Name)
	}
	if len(st.Values) > 0 {
		role.Settings[st.Name], err = d.editor.SettingValue(st)
	}
	return err
}

func (d *definer) dropRoles(n *pg.DropRoleStmt) error {
	if actor := d.currentRole(); !actor.Superuser && !actor.CreateRole {
		return denied("permission denied to drop role").
			WithDetail("Only roles with the CREATEROLE attribute and the ADMIN option on the target roles may drop roles.")
	}
	for _, node := range n.Roles {
		spec := node.GetRoleSpec()
		var err error
		switch role := d.ctx.Access.Named(spec.Rolename); {
		case spec.Roletype != pg.RoleSpecType_ROLESPEC_CSTRING:
			err = invalidValue("cannot use special role specifier in DROP ROLE")
		case role == nil:
			err = d.excuse(n.MissingOk, errNoRole(spec.Rolename))
		default:
			err = d.dropRole(*role)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *definer) dropRole(role catalog.Role) error {
	switch {
	case role.ID == d.ctx.Rights.Role:
		return sqlerr.New(sqlerr.ObjectInUse, "current user cannot be dropped")
	case role.ID == d.ctx.SessionRole:
		return sqlerr.New(sqlerr.ObjectInUse, "session user cannot be dropped")
	case role.ID < catalog.FirstUserRole:
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", role.Name)
	}
	if err := d.needToManage(&role, "drop"); err != nil {
		return err
	}
	access := d.editAccess()
	access.Memberships = slices.DeleteFunc(access.Memberships, func(m catalog.Membership) bool { return m.Role == role.ID || m.Member == role.ID })
	uses, err := d.usesOf(role.ID)
	if err != nil {
		return err
	}
	if len(uses) > 0 {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, role.Name).
			WithDetail("%s", strings.Join(uses, "\n"))
	}
	access.Roles = slices.DeleteFunc(access.Roles, func(r catalog.Role) bool { return r.ID == role.ID })
	return d.editor.SetPassword(role.ID, "")
}
