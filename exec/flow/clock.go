package flow

import (
	"sync"
	"time"

	"github.com/tutti-sql/tutti/physical"
)

// epoch lets a Clock read the monotonic clock alone, which costs half as much as time.Now.
var epoch = time.Now()

// apart keeps what neighbouring players write out of each other's cache lines.
type apart [64]byte

// Account is one player's counts for one stage. Only the player touches Counts. Others
// see the copy that its Clock makes whenever the player leaves the stage.
type Account struct {
	Counts *physical.Counts
	shown  physical.Tally
	_      apart
}

// Clock divides one player's time among its stages, and shows their counts to other
// goroutines. A nil Clock does nothing.
type Clock struct {
	mu      sync.Mutex
	account *Account
	since   time.Duration
	_       apart
}

// Charge gives the time from now on to a stage, or to none, and returns who had it.
func (c *Clock) Charge(account *Account) (previous *Account) {
	if c == nil || account == c.account {
		return account
	}
	now := time.Since(epoch)
	c.mu.Lock()
	previous = c.account
	if previous != nil {
		previous.Counts.Time += now - c.since
		previous.shown = previous.Counts.Tally
	}
	c.account, c.since = account, now
	c.mu.Unlock()
	return previous
}

// Read returns an account as the player last left it, with the time that it has spent
// there since. Any goroutine may call it.
func (c *Clock) Read(account *Account) physical.Tally {
	c.mu.Lock()
	defer c.mu.Unlock()
	tally := account.shown
	if account == c.account {
		tally.Time += time.Since(epoch) - c.since
	}
	return tally
}
