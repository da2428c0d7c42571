package access

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

func checkNotReserved(name, detail string) error {
	if !strings.HasPrefix(name, "pg_") {
		return nil
	}
	return sqlerr.New(sqlerr.ReservedName, `role name "%s" is reserved`, name).WithDetail("%s", detail)
}

func (a *Admin) checkNewRoleName(name string) error {
	if a.ctx.Access.Named(name) != nil && !strings.HasPrefix(name, "pg_") {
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

func (a *Admin) createRole(n *pg.CreateRoleStmt) error {
	creator := a.CurrentRole()
	if !creator.Superuser && !creator.CreateRole {
		return sqlerr.Denied("permission denied to create role").
			WithDetail("Only roles with the CREATEROLE attribute may create roles.")
	}
	if err := a.checkNewRoleName(n.Role); err != nil {
		return err
	}
	access := a.editAccess()
	id := access.NextRole
	access.NextRole++
	access.Roles = append(access.Roles, catalog.Role{
		ID: id, Name: n.Role, Inherit: true, Login: n.StmtType == pg.RoleStmtType_ROLESTMT_USER, ConnectionLimit: -1,
	})
	if !creator.Superuser {
		access.Memberships = append(access.Memberships,
			catalog.Membership{Role: id, Member: creator.ID, Grantor: catalog.FirstRole, Admin: true})
	}
	return a.setRoleOptions(access.Role(id), parse.OptionList(n.Options), "create", true)
}

// needToManage checks that the current role may alter, rename or drop another.
func (a *Admin) needToManage(role *catalog.Role, verb string) error {
	switch failure := sqlerr.Denied("permission denied to %s role", verb); {
	case a.ctx.Rights.Superuser:
	case role.Superuser:
		return failure.WithDetail("Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.",
			verb)
	case !a.CurrentRole().CreateRole || !a.ctx.Access.Administers(a.ctx.Rights.Role, role.ID):
		return failure.WithDetail(
			`Only roles with the CREATEROLE attribute and the ADMIN option on role "%s" may %s this role.`,
			role.Name, verb)
	}
	return nil
}

// alteredRole returns a role to change. With personal, a role may change itself.
func (a *Admin) alteredRole(spec *pg.RoleSpec, verb string, personal bool) (*catalog.Role, error) {
	a.editAccess()
	role, err := a.Role(spec)
	if err == nil {
		err = checkNotReserved(role.Name, "Cannot alter reserved roles.")
	}
	if err == nil && (!personal || role.ID != a.ctx.Rights.Role) {
		err = a.needToManage(role, verb)
	}
	return role, err
}

func (a *Admin) alterRole(n *pg.AlterRoleStmt) error {
	options := parse.OptionList(n.Options)
	role, err := a.alteredRole(n.Role, "alter",
		!slices.ContainsFunc(options, func(o parse.Option) bool { return o.Name != "password" }))
	if err != nil {
		return err
	}
	return a.setRoleOptions(role, options, "alter", n.Action >= 0)
}

// setRoleOptions adds the members that are listed, or removes them unless adding.
func (a *Admin) setRoleOptions(role *catalog.Role, options []parse.Option, verb string, adding bool) error {
	actor := a.CurrentRole()
	for i, o := range options {
		if slices.ContainsFunc(options[:i], func(earlier parse.Option) bool { return earlier.Name == o.Name }) {
			return a.source.ErrorAt(o.At, sqlerr.SyntaxError, "conflicting or redundant options")
		}
		flag, isFlag := roleFlags[o.Name]
		if !isFlag {
			continue
		}
		on := o.Value.GetBoolean().GetBoolval()
		if flag.keyword != "" && (on || verb == "alter") && !actor.Superuser && !*flag.field(&actor) {
			return sqlerr.Denied("permission denied to %s role", verb).
				WithDetail("Only roles with the %s attribute may %s roles with the %[1]s attribute.",
					flag.keyword, verb)
		}
		*flag.field(role) = on
	}
	if role.ID == catalog.FirstRole && (!role.Superuser || !role.Login) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "permission denied to alter role").
			WithDetail("The bootstrap superuser must have the SUPERUSER and LOGIN attributes.")
	}
	for _, o := range options {
		if err := a.setRoleOption(role, o, adding); err != nil {
			return err
		}
	}
	return nil
}

func (a *Admin) setRoleOption(role *catalog.Role, o parse.Option, adding bool) error {
	switch o.Name {
	case "password":
		if o.Value != nil && o.Text() == "" {
			a.host.Notice(sqlerr.New(sqlerr.SuccessfulCompletion,
				"empty string is not a valid password, clearing password"))
		}
		return a.host.SetPassword(role.ID, o.Text())
	case "connectionlimit":
		if role.ConnectionLimit = int(o.Value.GetInteger().GetIval()); role.ConnectionLimit < -1 {
			return sqlerr.InvalidValue("invalid connection limit: %d", role.ConnectionLimit)
		}
	case "validUntil":
		at, err := format.ParseValueIn(column.TimestampTZ.Type(), a.ctx.Style, o.Text())
		if err == nil {
			role.ValidUntil, err = expiry(at.Word)
		}
		return err
	case "addroleto", "rolemembers", "adminmembers":
		return a.setListedMembers(role.ID, o, adding)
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

func (a *Admin) renameRole(from, to string) error {
	role, err := a.alteredRole(&pg.RoleSpec{Rolename: from}, "rename", false)
	switch {
	case err != nil:
		return err
	case role.ID == a.ctx.SessionRole:
		return sqlerr.New(sqlerr.FeatureNotSupported, "session user cannot be renamed")
	case role.ID == a.ctx.Rights.Role:
		return sqlerr.New(sqlerr.FeatureNotSupported, "current user cannot be renamed")
	case role.ID == catalog.FirstRole:
		return sqlerr.Unsupported("renaming the first superuser")
	}
	if err := a.checkNewRoleName(to); err != nil {
		return err
	}
	role.Name = to
	return nil
}

func (a *Admin) setRoleSetting(n *pg.AlterRoleSetStmt) error {
	if err := cmp.Or(sqlerr.UnsupportedIf(n.Role == nil, "ALTER ROLE ALL"),
		sqlerr.UnsupportedIf(n.Database != "", "ALTER ROLE ... IN DATABASE")); err != nil {
		return err
	}
	role, err := a.alteredRole(n.Role, "alter", true)
	if err != nil {
		return err
	}
	bound, err := bind.SetStatement(n.Setstmt)
	st, isSetting := bound.(*bind.Set)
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
		role.Settings[st.Name], err = a.host.SettingValue(st)
	}
	return err
}

func (a *Admin) dropRoles(n *pg.DropRoleStmt) error {
	if actor := a.CurrentRole(); !actor.Superuser && !actor.CreateRole {
		return sqlerr.Denied("permission denied to drop role").
			WithDetail(
				"Only roles with the CREATEROLE attribute and the ADMIN option on the target roles may drop roles.")
	}
	for _, node := range n.Roles {
		spec := node.GetRoleSpec()
		var err error
		switch role := a.ctx.Access.Named(spec.Rolename); {
		case spec.Roletype != pg.RoleSpecType_ROLESPEC_CSTRING:
			err = sqlerr.InvalidValue("cannot use special role specifier in DROP ROLE")
		case role == nil && n.MissingOk:
			a.host.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%v, skipping", bind.ErrNoRole(spec.Rolename)))
		case role == nil:
			err = bind.ErrNoRole(spec.Rolename)
		default:
			err = a.dropRole(*role)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *Admin) dropRole(role catalog.Role) error {
	switch {
	case role.ID == a.ctx.Rights.Role:
		return sqlerr.New(sqlerr.ObjectInUse, "current user cannot be dropped")
	case role.ID == a.ctx.SessionRole:
		return sqlerr.New(sqlerr.ObjectInUse, "session user cannot be dropped")
	case role.ID < catalog.FirstUserRole:
		return sqlerr.New(sqlerr.DependentObjectsStillExist,
			"cannot drop role %s because it is required by the database system", role.Name)
	}
	if err := a.needToManage(&role, "drop"); err != nil {
		return err
	}
	access := a.editAccess()
	access.Memberships = slices.DeleteFunc(access.Memberships, func(m catalog.Membership) bool {
		return m.Role == role.ID || m.Member == role.ID
	})
	uses, err := a.usesOf(role.ID)
	if err != nil {
		return err
	}
	if len(uses) > 0 {
		return sqlerr.New(sqlerr.DependentObjectsStillExist,
			`role "%s" cannot be dropped because some objects depend on it`, role.Name).
			WithDetail("%s", strings.Join(uses, "\n"))
	}
	access.Roles = slices.DeleteFunc(access.Roles, func(r catalog.Role) bool { return r.ID == role.ID })
	return a.host.SetPassword(role.ID, "")
}
