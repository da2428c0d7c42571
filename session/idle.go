package session

import (
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

var (
	errIdleInTransaction = sqlerr.New(sqlerr.IdleInTransactionTimeout,
		"terminating connection due to idle-in-transaction timeout")
	errIdleSession = sqlerr.New(sqlerr.IdleSessionTimeout, "terminating connection due to idle-session timeout")
)

// IdleLimit returns how long the client may take to send its next statement, or 0 for
// no limit, and the error with which the session ends if it takes longer.
func (s *Session) IdleLimit() (time.Duration, error) {
	if s.txn != nil || s.status != Idle {
		return s.settings.IdleInTransactionTimeout, errIdleInTransaction
	}
	return s.settings.IdleSessionTimeout, errIdleSession
}
