package settings

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
)

// NoRole is the value of "role" while the session acts as its own user.
const NoRole = "none"

// WithRoles returns v with the session's user, and the role that it acts as unless that is nil.
// The caller has checked that it may: With refuses both settings.
func (v *Values) WithRoles(user, role *catalog.Role) *Values {
	changed, shown := *v, NoRole
	if role == nil {
		role = user
	} else {
		shown = role.Name
	}
	changed.SessionRole, changed.Role, changed.shown = user.ID, role.ID, slices.Clone(v.shown)
	changed.shown[positions["session_authorization"]], changed.shown[positions["role"]] = user.Name, shown
	changed.shown[positions["is_superuser"]] = map[bool]string{true: "on", false: "off"}[role.Superuser]
	return &changed
}

// WithRolesOf returns v with the user and role that other has.
func (v *Values) WithRolesOf(other *Values) *Values {
	changed := *v
	changed.SessionRole, changed.Role, changed.shown = other.SessionRole, other.Role, slices.Clone(v.shown)
	for _, name := range [...]string{"session_authorization", "role", "is_superuser"} {
		changed.shown[positions[name]] = other.shown[positions[name]]
	}
	return &changed
}
