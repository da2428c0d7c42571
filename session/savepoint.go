package session

import (
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session/settings"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/storage/txn"
)

// savepoint is all that ROLLBACK TO brings back.
type savepoint struct {
	name               string
	stored             txn.Savepoint
	settings, onCommit *settings.Values
	roles              *roleSet
	portals            map[*Portal]struct{}
	cursors            []*declared
	deferrals          deferrals
}

func (c *command) controlSavepoint(st *bind.Transaction) (string, error) {
	if c.status == Idle {
		action := map[bind.TransactionAction]string{
			bind.Savepoint: "SAVEPOINT", bind.Release: "RELEASE SAVEPOINT", bind.RollbackTo: "ROLLBACK TO SAVEPOINT",
		}
		return "", errNeedsBlock(action[st.Action])
	}
	t, tag := c.txn, st.Action.String()
	if st.Action == bind.Savepoint {
		t.savepoints = append(t.savepoints, savepoint{
			name: st.Savepoint, stored: t.Savepoint(), settings: c.settings, onCommit: t.onCommit, roles: t.roles,
			portals: maps.Clone(t.portals), cursors: slices.Collect(maps.Values(c.cursors)),
			deferrals: t.deferrals.clone(),
		})
		return tag, nil
	}
	for i, p := range slices.Backward(t.savepoints) {
		switch {
		case p.name != st.Savepoint:
		case st.Action == bind.Release:
			t.savepoints = slices.Delete(t.savepoints, i, len(t.savepoints))
			c.remotes.Release(i + 1)
			return tag, nil
		default:
			t.savepoints, c.status = slices.Delete(t.savepoints, i+1, len(t.savepoints)), InBlock
			return tag, c.rollbackTo(p)
		}
	}
	return "", sqlerr.New(sqlerr.InvalidSavepoint, `savepoint "%s" does not exist`, st.Savepoint)
}

// rollbackTo goes back to a savepoint, which must be the last.
func (s *Session) rollbackTo(p savepoint) error {
	t := s.txn
	s.closeCursors(func(d *declared) bool { return !slices.Contains(p.cursors, d) })
	for portal := range t.portals {
		if _, older := p.portals[portal]; !older {
			portal.Close()
		}
	}
	s.settings, t.onCommit, t.deferrals = p.settings, p.onCommit, p.deferrals.clone()
	t.roles = p.roles
	t.writes++
	s.remotes.RollbackTo(len(t.savepoints))
	return t.RollbackTo(p.stored)
}

// failToSavepoint undoes a block's work since its last savepoint, so that others need not
// wait for its locks, and reports whether it could.
func (s *Session) failToSavepoint() bool {
	if s.txn == nil || len(s.txn.savepoints) == 0 {
		return false
	}
	last := s.txn.savepoints[len(s.txn.savepoints)-1]
	last.portals = nil // any of them may be the one that failed
	return s.rollbackTo(last) == nil
}
