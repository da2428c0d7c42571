package session

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session/settings"
)

// The settings that say who the session acts as.
const (
	roleSetting          = "role"
	authorizationSetting = "session_authorization"
)

// admit lets a user who has proved its password into a database, until leave is called.
func (r *roles) admit(user, database string) (role *catalog.Role, leave func(), err error) {
	if role, err = mayConnect(r.latest.Load().Access, user, database); err != nil {
		return nil, nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := checkConnectionLimit(role, r.sessions[role.ID]); err != nil {
		return nil, nil, err
	}
	r.sessions[role.ID]++
	return role, sync.OnceFunc(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.sessions[role.ID]--
	}), nil
}

func mayConnect(access *catalog.Access, user, database string) (*catalog.Role, error) {
	role := access.Named(user)
	switch {
	case role == nil:
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, `role "%s" does not exist`, user)
	case !role.Login:
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, `role "%s" is not permitted to log in`, user)
	case !access.Rights(role.ID, database).May(catalog.Connect, catalog.DatabaseKind, access.Database(database)):
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied for database "%s"`, database).
			WithDetail("User does not have CONNECT privilege.")
	}
	return role, nil
}

// checkConnectionLimit fails if a role that has so many sessions may not have another.
func checkConnectionLimit(role *catalog.Role, sessions int) error {
	if !role.Superuser && role.ConnectionLimit >= 0 && sessions >= role.ConnectionLimit {
		return sqlerr.New(sqlerr.TooManyConnections, `too many connections for role "%s"`, role.Name)
	}
	return nil
}

// startingValues applies the role's own settings, and then those that the client asks for.
func startingValues(
	access *catalog.Access, login *catalog.Role, parameters map[string]string,
) (*settings.Values, error) {
	values := settings.Defaults(login.Name).WithRoles(login, nil)
	for _, name := range slices.Sorted(maps.Keys(login.Settings)) {
		// One that has stopped being valid must not lock the role out.
		if changed, err := withSetting(values, access, login.ID, name, login.Settings[name]); err == nil {
			values = changed
		}
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		var err error
		if values, err = withSetting(values, access, login.ID, name, parameters[name]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// withSetting is Values.With that can also change who the session acts as, if the role that logged in may.
func withSetting(
	v *settings.Values, access *catalog.Access, login catalog.ID, name, value string,
) (*settings.Values, error) {
	name = strings.ToLower(name)
	if name != roleSetting && name != authorizationSetting {
		return v.With(name, value)
	}
	user := cmp.Or(access.Role(v.SessionRole), &catalog.Role{ID: v.SessionRole})
	switch role := access.Named(value); {
	case name == roleSetting && value == settings.NoRole:
		return v.WithRoles(user, nil), nil
	case role == nil:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `role "%s" does not exist`, value)
	case name == roleSetting && access.CanBecome(user.ID, role.ID):
		return v.WithRoles(user, role), nil
	case name == authorizationSetting && (role.ID == login || access.IsSuperuser(login)):
		return v.WithRoles(role, nil), nil
	}
	return nil, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied to set %s "%s"`,
		strings.ReplaceAll(name, "_", " "), value)
}

// with returns values with one setting changed.
func (s *Session) with(v *settings.Values, name, value string) (*settings.Values, error) {
	return withSetting(v, s.access(), s.login, name, value)
}
