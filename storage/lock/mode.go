package lock

import (
	"errors"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Mode is a way to lock an object, or a set of such ways. Reading takes no lock.
type Mode uint16

// PostgreSQL's modes, and three that guard constraints without holding up all writers.
const (
	AccessShare Mode = 1 << iota
	// RowShare is taken to lock rows, and on each object that a new definition depends on.
	RowShare
	// RowExclusive is taken to add or delete rows.
	RowExclusive
	// ShareUpdateExclusive is taken to change an object's owner, grants or comments.
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	// Exclusive is taken to alter an object in any other way.
	Exclusive
	// AccessExclusive is taken to drop an object, or to truncate a table.
	AccessExclusive
	// KeepKeys is for a transaction that relies on the table's keys being there.
	KeepKeys
	// RemoveKeys is for one that deletes or changes keys to which others may refer.
	RemoveKeys
	// AddKeys is for one that relies on nobody else adding keys to a unique index.
	AddKeys
)

// conflicts returns the modes that another transaction may not hold beside a single mode.
func (m Mode) conflicts() Mode {
	const sharing = ShareUpdateExclusive | Share | ShareRowExclusive
	const strong = Exclusive | AccessExclusive
	switch m {
	case AccessShare:
		return AccessExclusive
	case RowShare:
		return strong
	case RowExclusive:
		return Share | ShareRowExclusive | strong
	case ShareUpdateExclusive:
		return sharing | strong
	case Share:
		return RowExclusive | sharing&^Share | strong
	case ShareRowExclusive:
		return RowExclusive | sharing | strong
	case Exclusive:
		return ^AccessShare
	case AddKeys:
		return AddKeys | strong
	case KeepKeys:
		return RemoveKeys | strong
	case RemoveKeys:
		return KeepKeys | strong
	}
	return ^Mode(0)
}

// WaitPolicy says what to do about a lock that another transaction holds.
type WaitPolicy uint8

// The choices.
const (
	Wait WaitPolicy = iota
	// NoWait fails with ErrNotAvailable.
	NoWait
	// Skip fails as stale, for a statement that reads only the rows that nobody has locked.
	Skip
)

// ErrNotAvailable is the answer to NoWait. The caller knows the name to put in a message.
var ErrNotAvailable = errors.New("the lock is not available")

var (
	errDeadlock    = sqlerr.New(sqlerr.DeadlockDetected, "deadlock detected")
	errLockTimeout = sqlerr.New(sqlerr.LockNotAvailable, "canceling statement due to lock timeout")
)
