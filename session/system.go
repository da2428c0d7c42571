package session

import (
	"sync"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/session/settings"
	"github.com/tutti-sql/tutti/session/system"
	"github.com/tutti-sql/tutti/sql/bind"
)

// statementSystem makes a statement's system catalog, which most statements never ask for.
type statementSystem struct {
	session *Session
	scope   *bind.Context
	once    sync.Once
	made    *system.Catalog
}

// catalog is first called while the statement is bound, so it may read the session.
func (l *statementSystem) catalog() *system.Catalog {
	l.once.Do(func() {
		s, access := l.session, l.scope.Access
		if s.txn.roles != nil {
			access = access.Clone() // the transaction may change its own again
		}
		with := func(v *settings.Values, name, value string) (*settings.Values, error) {
			return withSetting(v, access, s.login, name, value)
		}
		l.made = system.New(system.Session{
			Txn: s.txn.Txn, Cache: &s.engine.databases.stateOf(s.database).cache, Access: access,
			Rights: l.scope.Rights, Scope: l.scope,
			Prepared: describePrepared(s.prepared),
			Settings: s.settings, Initial: s.initial, With: with, Set: s.configured.add,
			Databases: s.engine.databases.describe, PID: s.backend.PID, Backends: &s.engine.backends,
		})
	})
	return l.made
}

// Scalars implements bind.System.
func (l *statementSystem) Scalars(name string) []*function.Scalar {
	if !system.HasFunction(name) {
		return nil
	}
	return l.catalog().Scalars(name)
}

// Generators implements bind.System.
func (l *statementSystem) Generators(name string) []*function.Generator {
	if !system.HasFunction(name) {
		return nil
	}
	return l.catalog().Generators(name)
}

// Resolver implements bind.System.
func (l *statementSystem) Resolver(t column.Type) *function.Scalar { return l.catalog().Resolver(t) }
