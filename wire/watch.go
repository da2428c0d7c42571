package wire

import (
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// watchInterval is how often a running statement looks for its client.
const watchInterval = 50 * time.Millisecond

var errClientGone = sqlerr.New(sqlerr.ConnectionFailure, "connection to client lost")

// watch cancels the running statement if its client hangs up. One timer serves all the
// statements that begin before it is due, so a short one pays nothing.
func (c *conn) watch() {
	statement := c.cancel.Load()
	if statement == nil || !c.watching.CompareAndSwap(false, true) {
		return
	}
	time.AfterFunc(watchInterval, func() {
		if c.cancel.Load() == statement && hasHungUp(c.socket) {
			(*statement)(errClientGone)
		}
		c.watching.Store(false)
		c.watch()
	})
}

// hasHungUp asks the system rather than reading, which would take the client's next message.
func hasHungUp(socket net.Conn) (gone bool) {
	system, ok := socket.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := system.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) {
			poll := []unix.PollFd{{Fd: int32(fd), Events: pollHangUp}}
			ready, err := unix.Poll(poll, 0)
			gone = err == nil && ready > 0
		})
	}
	return gone || err != nil
}
