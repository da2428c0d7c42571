package session

import (
	"cmp"
	"context"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

// bind binds a statement in the current transaction, which it begins if need be.
// The caller fills in what the context says of parameters.
func (s *Session) bind(statement parse.Statement, scope *bind.Context) (bind.Statement, error) {
	if s.status == Failed && !statement.EndsTransaction() {
		return nil, errFailedTransaction
	}
	s.beginStatement()
	if !statement.EndsTransaction() {
		if err := cmp.Or(s.checkRoles(), s.refresh()); err != nil {
			return nil, err
		}
	}
	return bind.Bind(s.complete(scope), statement)
}

func (s *Session) bindContext() *bind.Context { return s.complete(&bind.Context{}) }

// complete fills in what a context says of the session, and returns it.
func (s *Session) complete(scope *bind.Context) *bind.Context {
	return s.completeAs(s.settings.Role, scope)
}

func (s *Session) completeAs(role catalog.ID, scope *bind.Context) *bind.Context {
	scope.Security = s.security(role)
	relations := s.relations(scope)
	scope.Catalog, scope.System = relations, relations.system
	scope.TemporarySchema = s.temporarySchema
	scope.Sequences = sequences{s.txn.Catalog, &s.drawn, s.settings.ReadOnly, scope.Rights}
	scope.Named = s
	if scope.Files == nil {
		scope.Files = s.fileAccess(context.Background())
	}
	scope.Objects, scope.Server = s.txn.Catalog.Reader, s.txn.Catalog.Server
	scope.SkipLocked = s.txn.Locks.SkipLocked
	scope.SearchPath = s.settings.SearchPath
	scope.Style, scope.Session = s.Style(), &s.functions
	scope.User, scope.Database = scope.Access.RoleName(role), s.database
	scope.Setting = s.settings.Get
	return scope
}

func (s *Session) security(role catalog.ID) bind.Security {
	access := s.access()
	return bind.Security{
		Access: access, Rights: access.Rights(role, s.database),
		As: s.completeAs, SessionRole: s.settings.SessionRole, SchemaNamed: s.txn.Catalog.Schema,
		TypeAbout:    s.txn.Catalog.TypeAbout,
		CurrentAbout: s.txn.Catalog.CurrentAbout,
	}
}
