package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// AccessEditor changes roles and grants within a transaction.
type AccessEditor interface {
	// EditAccess returns roles that the statement may change in place.
	EditAccess() *catalog.Access
	// SetPassword takes a password or its SCRAM verifier. An empty one removes it.
	SetPassword(role catalog.ID, password string) error
	// SettingValue checks the value that a SET would give, and returns it as one text.
	SettingValue(*Set) (string, error)
	HasDatabase(name string) bool
	// UsedElsewhere names the other databases in which a role owns or is granted anything.
	UsedElsewhere(role catalog.ID) ([]string, error)
	Warn(*sqlerr.Error)

	Objects() ([]catalog.Object, error)
	DefaultACLs() ([]catalog.DefaultACL, error)
	SetDefaultACLs([]catalog.DefaultACL) error
	SetFunctions(catalog.Name, []catalog.Function) error
	SetTypeAbout(id catalog.ID, about catalog.About) error
	// RemoveObject drops a schema or a type as DROP does.
	RemoveObject(o catalog.Object, cascade bool) error
}

// accessDefinition returns nil if the node is not a statement about roles, owners or grants.
func (b *binder) accessDefinition(node *pg.Node) *Define {
	verb := map[bool]string{true: "GRANT", false: "REVOKE"}
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateRoleStmt:
		return b.newDefine("CREATE ROLE", func(d *definer) error { return d.createRole(n.CreateRoleStmt) })
	case *pg.Node_AlterRoleStmt:
		return b.newDefine("ALTER ROLE", func(d *definer) error { return d.alterRole(n.AlterRoleStmt) })
	case *pg.Node_AlterRoleSetStmt:
		return b.newDefine("ALTER ROLE", func(d *definer) error { return d.setRoleSetting(n.AlterRoleSetStmt) })
	case *pg.Node_DropRoleStmt:
		return b.newDefine("DROP ROLE", func(d *definer) error { return d.dropRoles(n.DropRoleStmt) })
	case *pg.Node_GrantRoleStmt:
		return b.newDefine(verb[n.GrantRoleStmt.IsGrant]+" ROLE", func(d *definer) error { return d.grantRoles(n.GrantRoleStmt) })
	case *pg.Node_GrantStmt:
		return b.newDefine(verb[n.GrantStmt.IsGrant], func(d *definer) error { return d.grant(n.GrantStmt) })
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return b.newDefine("ALTER DEFAULT PRIVILEGES", func(d *definer) error { return d.alterDefaults(n.AlterDefaultPrivilegesStmt) })
	case *pg.Node_ReassignOwnedStmt:
		return b.newDefine("REASSIGN OWNED", func(d *definer) error { return d.reassignOwned(n.ReassignOwnedStmt) })
	case *pg.Node_DropOwnedStmt:
		return b.newDefine("DROP OWNED", func(d *definer) error { return d.dropOwned(n.DropOwnedStmt) })
	case *pg.Node_AlterOwnerStmt:
		if kind := grantedKinds[n.AlterOwnerStmt.ObjectType]; kind != "" {
			return b.newDefine("ALTER "+strings.ToUpper(string(kind)), func(d *definer) error { return d.alterOwner(kind, n.AlterOwnerStmt) })
		}
	case *pg.Node_RenameStmt:
		if n.RenameStmt.RenameType == pg.ObjectType_OBJECT_ROLE {
			return b.newDefine("ALTER ROLE", func(d *definer) error { return d.renameRole(n.RenameStmt.Subname, n.RenameStmt.Newname) })
		}
	case *pg.Node_CommentStmt:
		if t := n.CommentStmt.Objtype; t == pg.ObjectType_OBJECT_ROLE || t == pg.ObjectType_OBJECT_DATABASE || grantedKinds[t] == catalog.FunctionKind {
			return b.newDefine("COMMENT", func(d *definer) error { return d.commentOnOwned(n.CommentStmt) })
		}
	}
	return nil
}

// editAccess returns roles to change, and has the rest of the statement see the changes.
func (d *definer) editAccess() *catalog.Access {
	d.ctx.Access = d.editor.EditAccess()
	return d.ctx.Access
}
