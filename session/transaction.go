package session

import (
	"strconv"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session/settings"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/storage/txn"
)

// Status says whether a session is between BEGIN and its end, by the protocol's letters.
type Status byte

// The statuses.
const (
	Idle    Status = 'I'
	InBlock Status = 'T'
	// Failed accepts nothing but the end of the block.
	Failed Status = 'E'
)

// transaction is a block, or else the statements up to the next Sync.
type transaction struct {
	*txn.Txn
	began     time.Time
	deferrals deferrals
	// ranJob says that the snapshot has been read, and writes counts the times that it changed.
	ranJob bool
	writes int
	// onCommit is the settings without those that SET LOCAL changed.
	onCommit *settings.Values
	// roles is set if the transaction has changed them.
	roles *roleSet
	// portals are those that are not closed, and pending counts the ones with more to do.
	portals map[*Portal]struct{}
	pending int
	// release, if set, lets go of the snapshot that a suspended job still reads.
	release    func()
	savepoints []savepoint
}

// Status returns the session's status.
func (s *Session) Status() Status { return s.status }

// Sync commits the statements so far, unless they are in a block.
func (s *Session) Sync() (err error) {
	defer s.failOn(&err)
	defer sqlerr.Recover(&err)
	if s.status != Idle {
		return nil
	}
	return s.commit()
}

// Fail rolls the transaction back after an error. A block stays failed until the client ends it.
func (s *Session) Fail() {
	if !s.failToSavepoint() {
		s.rollback()
	}
	if s.status == InBlock {
		s.status = Failed
	}
	s.publish()
}

// beginStatement begins a transaction, unless there is one.
func (s *Session) beginStatement() {
	if s.txn == nil {
		s.txn = &transaction{Txn: s.store.Begin(), began: time.Now(), onCommit: s.settings}
		if s.lockedTables != nil {
			s.txn.Locks.ActFor(s.lockedTables)
		}
		s.settings = s.settings.WithModesOf(s.settings, "default_")
	}
}

func (s *Session) commit() error {
	if err := s.beforeCommit(); err != nil {
		s.rollback() // wholly, whatever savepoints there are
		return err
	}
	s.holdCursors()
	t := s.endTransaction()
	if t == nil {
		return nil
	}
	defer t.Rollback()
	defer s.remotes.Rollback()
	if err := s.commitWithRoles(t, func() error { return s.commitRemotes(t) }); err != nil {
		return err
	}
	s.settings, s.committed = t.onCommit, t.onCommit
	return nil
}

// commitRemotes commits in other databases. They go first, as they are the likelier to refuse,
// but only once it is certain that no conflict will make the local commit fail.
func (s *Session) commitRemotes(t *transaction) error {
	if s.remotes.Written() > 0 {
		if err := t.Prepare(); err != nil {
			return err
		}
	}
	return s.remotes.Commit()
}

func (s *Session) rollback() {
	if t := s.endTransaction(); t != nil {
		t.Rollback()
		s.remotes.Rollback()
	}
}

// endTransaction stops all that reads the transaction and returns it, if there is one.
func (s *Session) endTransaction() *transaction {
	s.closeCursors(func(d *declared) bool { return !d.committed })
	t := s.txn
	if t != nil {
		for p := range t.portals {
			p.Close()
		}
		if t.release != nil {
			t.release()
		}
		s.txn, s.settings = nil, s.committed
	}
	return t
}

// beginWrite comes before any change to the database. The action names it for an error.
func (s *Session) beginWrite(action string) error {
	if s.settings.ReadOnly {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot execute %s in a read-only transaction", action)
	}
	s.txn.writes++
	return nil
}

func (c *command) controlTransaction(st *bind.Transaction) (string, error) {
	switch st.Action {
	case bind.Commit, bind.Rollback:
		if st.Chain {
			return c.chain(st.Action)
		}
		return c.endBlock(st.Action)
	case bind.Savepoint, bind.Release, bind.RollbackTo:
		return c.controlSavepoint(st)
	case bind.SetDefaultModes:
		return st.Action.String(), c.setModes(st, "default_")
	case bind.SetModes:
		if !c.inBlock() {
			c.notify(Warning, errNeedsBlock("SET TRANSACTION"))
		}
		return st.Action.String(), c.setModes(st, "")
	}
	if c.status == InBlock {
		c.notify(Warning, sqlerr.New(sqlerr.ActiveTransaction, "there is already a transaction in progress"))
	}
	if err := c.setModes(st, ""); err != nil {
		return "", err
	}
	c.status = InBlock
	return st.Action.String(), nil
}

func (c *command) endBlock(action bind.TransactionAction) (string, error) {
	status := c.status
	if status == Idle {
		c.notify(Warning, sqlerr.New(sqlerr.NoActiveTransaction, "there is no transaction in progress"))
	}
	c.status = Idle
	if action == bind.Rollback || status == Failed {
		c.rollback()
		return bind.Rollback.String(), nil
	}
	return bind.Commit.String(), c.commit()
}

// setModes sets the modes of this transaction, or with the prefix "default_", of later ones.
func (c *command) setModes(st *bind.Transaction, prefix string) error {
	local := prefix == ""
	if st.Isolation != "" {
		if err := c.assign(prefix+"transaction_isolation", st.Isolation, local); err != nil {
			return err
		}
	}
	if st.ReadOnly || st.ReadWrite {
		return c.assign(prefix+"transaction_read_only", strconv.FormatBool(st.ReadOnly), local)
	}
	return nil
}

// chain is endBlock that begins another block with the same modes.
func (c *command) chain(action bind.TransactionAction) (string, error) {
	if c.status == Idle {
		return "", errNeedsBlock(action.String() + " AND CHAIN")
	}
	modes := c.settings
	tag, err := c.endBlock(action)
	if err == nil {
		c.beginStatement()
		c.settings, c.status = c.settings.WithModesOf(modes, ""), InBlock
	}
	return tag, err
}

// checkModes refuses a change to the transaction's modes that comes too late.
func (s *Session) checkModes(changed *settings.Values) error {
	var fault string
	switch t := s.txn; {
	case changed.RepeatableRead != s.settings.RepeatableRead && t.ranJob:
		fault = "SET TRANSACTION ISOLATION LEVEL must be called before any query"
	case changed.RepeatableRead != s.settings.RepeatableRead && len(t.savepoints) > 0:
		fault = "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction"
	case s.settings.ReadOnly && !changed.ReadOnly && t.ranJob:
		fault = "transaction read-write mode must be set before any query"
	default:
		return nil
	}
	return sqlerr.New(sqlerr.ActiveTransaction, "%s", fault)
}
