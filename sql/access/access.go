// Package access runs the statements that decide who may do what: those on roles, memberships, grants or owners.
package access

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/storage/txn"
)

// Host is what the statements need of the session that runs them.
type Host interface {
	// EditAccess returns roles that the statement may change in place.
	EditAccess() *catalog.Access
	// SetPassword takes a password or its SCRAM verifier. An empty one removes it.
	SetPassword(role catalog.ID, password string) error
	// SettingValue checks the value that a SET would give, and returns it as one text.
	SettingValue(*bind.Set) (string, error)
	HasDatabase(name string) bool
	// LockRole waits for the transactions that have come to name a role, and keeps others from doing so.
	LockRole(role catalog.ID) error
	// UsedElsewhere names the other databases in which a role owns or is granted anything.
	UsedElsewhere(role catalog.ID) ([]string, error)
	Notice(*sqlerr.Error)
	Warn(*sqlerr.Error)
}

// Objects changes a database's objects, whatever their kind.
type Objects interface {
	// Server finds a foreign server.
	Server(name string) (catalog.Object, error)
	// Store writes an object's owner, grants and comment.
	Store(catalog.Object) error
	// Drop removes objects as DROP does.
	Drop(objects []catalog.Object, cascade bool) error
}

// Admin runs one statement for the current role.
type Admin struct {
	*bind.Resolver
	ctx     *bind.Context
	source  parse.Statement
	txn     *txn.Txn
	host    Host
	catalog Objects
}

// New returns the Admin of a statement.
func New(st *bind.Definition, txn *txn.Txn, host Host, objects Objects) *Admin {
	return &Admin{bind.NewResolver(st.Context, st.Source), st.Context, st.Source, txn, host, objects}
}

// Command returns the statement's name and what runs it, which is nil if it is not about roles, owners or grants.
func (a *Admin) Command() (name string, run func() error) {
	verb := map[bool]string{true: "GRANT", false: "REVOKE"}
	switch n := a.source.Tree.GetNode().(type) {
	case *pg.Node_CreateRoleStmt:
		return "CREATE ROLE", func() error { return a.createRole(n.CreateRoleStmt) }
	case *pg.Node_AlterRoleStmt:
		return "ALTER ROLE", func() error { return a.alterRole(n.AlterRoleStmt) }
	case *pg.Node_AlterRoleSetStmt:
		return "ALTER ROLE", func() error { return a.setRoleSetting(n.AlterRoleSetStmt) }
	case *pg.Node_DropRoleStmt:
		return "DROP ROLE", func() error { return a.dropRoles(n.DropRoleStmt) }
	case *pg.Node_GrantRoleStmt:
		return verb[n.GrantRoleStmt.IsGrant] + " ROLE", func() error { return a.grantRoles(n.GrantRoleStmt) }
	case *pg.Node_GrantStmt:
		return verb[n.GrantStmt.IsGrant], func() error { return a.grant(n.GrantStmt) }
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return "ALTER DEFAULT PRIVILEGES", func() error { return a.alterDefaults(n.AlterDefaultPrivilegesStmt) }
	case *pg.Node_ReassignOwnedStmt:
		return "REASSIGN OWNED", func() error { return a.reassignOwned(n.ReassignOwnedStmt) }
	case *pg.Node_DropOwnedStmt:
		return "DROP OWNED", func() error { return a.dropOwned(n.DropOwnedStmt) }
	case *pg.Node_AlterOwnerStmt:
		if kind := grantedKinds[n.AlterOwnerStmt.ObjectType]; kind != "" {
			return "ALTER " + strings.ToUpper(string(kind)), func() error {
				return a.alterOwner(kind, n.AlterOwnerStmt)
			}
		}
	case *pg.Node_RenameStmt:
		if n.RenameStmt.RenameType == pg.ObjectType_OBJECT_ROLE {
			return "ALTER ROLE", func() error { return a.renameRole(n.RenameStmt.Subname, n.RenameStmt.Newname) }
		}
	case *pg.Node_CommentStmt:
		if t := n.CommentStmt.Objtype; t == pg.ObjectType_OBJECT_ROLE || t == pg.ObjectType_OBJECT_DATABASE ||
			t == pg.ObjectType_OBJECT_FOREIGN_SERVER || grantedKinds[t] == catalog.FunctionKind {
			return "COMMENT", func() error { return a.commentOnOwned(n.CommentStmt) }
		}
	}
	return "", nil
}

// editAccess returns roles to change, and has the rest of the statement see the changes.
func (a *Admin) editAccess() *catalog.Access {
	a.ctx.Access = a.host.EditAccess()
	return a.ctx.Access
}
