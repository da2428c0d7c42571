package session

import "github.com/tutti-sql/tutti/storage/catalog"

var firstAccess = catalog.NewAccess(Superuser)

// access returns the roles, and the owners and grants of databases, as the session sees them.
func (s *Session) access() *catalog.Access { return firstAccess }

// rights returns those of the current role.
func (s *Session) rights() *catalog.Rights { return s.access().Rights(catalog.FirstRole, s.database) }
