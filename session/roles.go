package session

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/tutti-sql/tutti/catalog/record"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/lock"
	"github.com/tutti-sql/tutti/storage/txn"
)

var errRolesChanged = sqlerr.New(sqlerr.SerializationFailure,
	"could not serialize access due to a concurrent change of roles")

// roleSet is one version of the roles and their passwords. Once others can see it, it never changes.
type roleSet struct {
	*catalog.Access
	Verifiers map[catalog.ID]verifier
	// Version counts the commits that came before.
	Version int64
}

func (r *roleSet) clone() *roleSet { return &roleSet{r.Clone(), maps.Clone(r.Verifiers), r.Version} }

func (r *roleSet) encode() ([]byte, error) {
	stored := record.Roles{Access: r.Access, Verifiers: map[catalog.ID]record.Verifier{}, Changes: r.Version}
	for role, v := range r.Verifiers {
		stored.Verifiers[role] = record.Verifier(v)
	}
	return stored.Encode()
}

// roles are the server's. Every statement sees the latest, whatever its snapshot.
type roles struct {
	store  *storage.Store
	latest atomic.Pointer[roleSet]
	// committing orders the changes.
	committing sync.Mutex

	mu sync.Mutex
	// sessions counts those of each role that has logged in.
	sessions map[catalog.ID]int
}

func (r *roles) load(store *storage.Store) error {
	txn := store.Begin()
	defer txn.Rollback()
	set := &roleSet{Access: catalog.NewAccess(Superuser), Verifiers: map[catalog.ID]verifier{}}
	if stored := txn.Meta(record.RolesName); stored != nil {
		decoded, err := record.DecodeRoles(stored)
		if err != nil {
			return err
		}
		set.Access, set.Version = decoded.Access, decoded.Changes
		for role, v := range decoded.Verifiers {
			set.Verifiers[role] = verifier(v)
		}
	}
	r.store, r.sessions = store, map[catalog.ID]int{}
	r.latest.Store(set)
	return nil
}

// commit commits a transaction of the first database along with changed roles.
// It calls first once no other change of roles can come between.
func (r *roles) commit(txn *txn.Txn, changed *roleSet, first func() error) error {
	defer txn.Rollback()
	r.committing.Lock()
	defer r.committing.Unlock()
	if changed.Version != r.latest.Load().Version {
		return errRolesChanged
	}
	next := *changed
	next.Version++
	stored, err := next.encode()
	if err == nil {
		err = txn.Refresh()
	}
	if err == nil {
		err = txn.SetMeta(record.RolesName, stored)
	}
	if err == nil {
		err = first()
	}
	if err == nil {
		err = txn.Commit()
	}
	if err == nil {
		r.latest.Store(&next)
	}
	return err
}

// commitWithRoles commits a transaction. Another database's is not atomic with its roles.
// They go first, so that no grant can name a role that never came to be.
// It calls first before it commits anything.
func (s *Session) commitWithRoles(t *transaction, first func() error) error {
	switch roles := &s.engine.roles; {
	case t.roles == nil:
		if err := first(); err != nil {
			return err
		}
	case s.store == roles.store:
		return roles.commit(t.Txn, t.roles, first)
	default:
		if err := roles.commit(roles.store.Begin(), t.roles, first); err != nil {
			return err
		}
	}
	return t.Commit()
}

// checkRoles keeps a transaction that has changed roles from missing what others have revoked since.
func (s *Session) checkRoles() error {
	if own := s.txn.roles; own != nil && own.Version != s.engine.roles.latest.Load().Version {
		return errRolesChanged
	}
	return nil
}

func (s *Session) roleSet() *roleSet {
	if s.txn != nil && s.txn.roles != nil {
		return s.txn.roles
	}
	return s.engine.roles.latest.Load()
}

// access returns the roles, and the owners and grants of databases, as the session sees them.
func (s *Session) access() *catalog.Access { return s.roleSet().Access }

// rights returns those of the current role.
func (s *Session) rights() *catalog.Rights { return s.access().Rights(s.settings.Role, s.database) }

// editRoles returns roles that the statement may change in place.
func (c *command) editRoles() *roleSet {
	if c.editedRoles == nil || c.editedRoles != c.txn.roles {
		c.editedRoles = c.roleSet().clone()
		c.txn.roles = c.editedRoles
	}
	return c.editedRoles
}

// lockNamedRoles keeps the roles that changed definitions have come to name from being dropped.
// It fails if one has been dropped since the statement looked it up.
func (c *command) lockNamedRoles(ctx context.Context, changes []catalog.Change) error {
	for _, change := range changes {
		for _, role := range change.NewRoles() {
			if err := c.txn.Locks.LockRole(ctx, role, lock.RowShare); err != nil {
				return err
			}
			if !c.roleExists(role) {
				return sqlerr.New(sqlerr.UndefinedObject, "role %d was concurrently dropped", role)
			}
		}
	}
	return nil
}

func (s *Session) roleExists(role catalog.ID) bool {
	// A transaction that drops a role releases its locks just before it publishes the new roles.
	s.engine.roles.committing.Lock()
	defer s.engine.roles.committing.Unlock()
	return s.access().Role(role) != nil
}
