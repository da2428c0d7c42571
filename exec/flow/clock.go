package flow

import (
	"time"

	"github.com/tutti-sql/tutti/physical"
)

// Clock divides one player's time among its stages. A nil Clock does nothing.
type Clock struct {
	account *physical.Counts
	since   time.Time
}

// Charge gives the time from now on to a stage, or to none, and returns who had it.
func (c *Clock) Charge(account *physical.Counts) (previous *physical.Counts) {
	if c == nil {
		return nil
	}
	now := time.Now()
	if c.account != nil {
		c.account.Time += now.Sub(c.since)
	}
	previous, c.account, c.since = c.account, account, now
	return previous
}
