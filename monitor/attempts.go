package monitor

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// An address may fail to log in attemptBurst times at once, and then once every attemptInterval.
	attemptBurst    = 10
	attemptInterval = 6 * time.Second
	// maxAddresses bounds those that are remembered. Beyond it, new ones must wait.
	maxAddresses = 10_000
	// siteBits is how much of an IPv6 address one client cannot choose.
	siteBits = 64
)

// attempts limits the rate of failed log-ins.
type attempts struct {
	mu       sync.Mutex
	limiters map[netip.Addr]*rate.Limiter
}

func newAttempts() *attempts { return &attempts{limiters: map[netip.Addr]*rate.Limiter{}} }

// begin counts an attempt as failed until succeeded is called, so that attempts made at
// once are limited too. It reports false if the client must wait.
func (a *attempts) begin(remote string, now time.Time) (succeeded func(), ok bool) {
	client := clientOf(remote)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.limiters[client] == nil {
		maps.DeleteFunc(a.limiters, func(_ netip.Addr, l *rate.Limiter) bool { return l.TokensAt(now) >= attemptBurst })
		if len(a.limiters) >= maxAddresses {
			return nil, false
		}
		a.limiters[client] = rate.NewLimiter(rate.Every(attemptInterval), attemptBurst)
	}
	limiter := a.limiters[client]
	if limiter.TokensAt(now) < 1 {
		return nil, false
	}
	reserved := limiter.ReserveN(now, 1)
	return func() { reserved.CancelAt(now) }, true
}

// clientOf gives one name to all the addresses that one client can use at will.
func clientOf(remote string) netip.Addr {
	parsed, _ := netip.ParseAddrPort(remote) // those that fail share the zero address
	address := parsed.Addr().Unmap()
	switch {
	case address.IsLoopback():
		return netip.IPv6Loopback()
	case address.Is6():
		return netip.PrefixFrom(address, siteBits).Masked().Addr()
	}
	return address
}
