package catalog

import (
	"slices"
	"strings"
)

// The kinds of object that have an owner and are neither relations nor functions.
const (
	DatabaseKind   Kind = "database"
	TypeKind       Kind = "type"
	DefaultACLKind Kind = "default privileges"
)

// Privileges is a set of privileges. The bits are stored, and are PostgreSQL's.
type Privileges uint16

// The privileges.
const (
	Insert Privileges = 1 << iota
	Select
	Update
	Delete
	Truncate
	References
	Trigger
	Execute
	Usage
	Create
	Temporary
	Connect
	_
	_
	Maintain
)

const privilegeLetters = "arwdDxtXUCTc--m"

var privilegeNames = strings.Fields(
	"INSERT SELECT UPDATE DELETE TRUNCATE REFERENCES TRIGGER EXECUTE USAGE CREATE TEMPORARY CONNECT - - MAINTAIN")

// PrivilegeNamed returns 0 if no privilege has the name, in any case.
func PrivilegeNamed(name string) Privileges {
	if name = strings.ToUpper(name); name == "TEMP" {
		return Temporary
	}
	if i := slices.Index(privilegeNames, name); i >= 0 && name != "-" {
		return 1 << i
	}
	return 0
}

// Names lists the privileges as GRANT spells them.
func (p Privileges) Names() (names []string) {
	for i, name := range privilegeNames {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Privileges returns all that can be granted on an object of the kind.
func (k Kind) Privileges() Privileges {
	switch k {
	case TableKind, ViewKind, MaterializedKind, ForeignKind:
		return Insert | Select | Update | Delete | Truncate | References | Trigger | Maintain
	case SequenceKind:
		return Select | Update | Usage
	case SchemaKind:
		return Usage | Create
	case DatabaseKind:
		return Create | Temporary | Connect
	case FunctionKind:
		return Execute
	case TypeKind, ServerKind:
		return Usage
	}
	return 0
}

// Grant is what one role has given another: an aclitem.
type Grant struct {
	Grantee, Grantor ID
	// Grantable are those of Privileges that the grantee may pass on.
	Privileges, Grantable Privileges
}

// Text spells the grant as PostgreSQL does. name gives a role's name, quoted if need be.
func (g Grant) Text(name func(ID) string) string {
	var text strings.Builder
	if g.Grantee != Public {
		text.WriteString(name(g.Grantee))
	}
	text.WriteByte('=')
	for i, letter := range privilegeLetters {
		if g.Privileges&(1<<i) != 0 {
			text.WriteRune(letter)
		}
		if g.Grantable&(1<<i) != 0 {
			text.WriteByte('*')
		}
	}
	return text.String() + "/" + name(g.Grantor)
}

// ACL is an object's grants. Nil stands for InitialACL, and differs from empty.
type ACL []Grant

// InitialACL returns the grants of an object that no GRANT or REVOKE has touched.
func InitialACL(kind Kind, owner ID) ACL {
	own := Grant{Grantee: owner, Grantor: owner, Privileges: kind.Privileges()}
	switch kind {
	case DatabaseKind:
		return ACL{{Grantor: owner, Privileges: Temporary | Connect}, own}
	case FunctionKind, TypeKind:
		return ACL{{Grantor: owner, Privileges: kind.Privileges()}, own}
	}
	return ACL{own}
}

// Grants returns the grants in force on an object of the kind.
func (a About) Grants(kind Kind) ACL {
	if a.ACL == nil {
		return InitialACL(kind, a.Owner)
	}
	return a.ACL
}

// Equal reports whether nothing differs.
func (a About) Equal(b About) bool {
	return a.Owner == b.Owner && a.Comment == b.Comment && (a.ACL == nil) == (b.ACL == nil) &&
		slices.Equal(a.ACL, b.ACL)
}

// FirstSchemaName is the name of the schema that a new database has.
const FirstSchemaName = "public"

// FirstSchema describes the schema that a new database has.
func FirstSchema() About {
	return About{
		Owner: DatabaseOwner, Comment: "standard public schema",
		ACL: append(InitialACL(SchemaKind, DatabaseOwner), Grant{Grantor: DatabaseOwner, Privileges: Usage}),
	}
}

// DefaultACL is what ALTER DEFAULT PRIVILEGES gives the objects that a role will make.
type DefaultACL struct {
	ID   ID
	Role ID
	// With a Schema the grants are added to those that have none, which replace InitialACL.
	Schema ID
	// Kind is TableKind for views too.
	Kind Kind
	ACL  ACL
}
