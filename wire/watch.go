package wire

import (
	"context"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// watchInterval is how often a running statement looks for its client.
const watchInterval = 50 * time.Millisecond

var errClientGone = sqlerr.New(sqlerr.ConnectionFailure, "connection to client lost")

// watchClient cancels a statement whose client hangs up, until stop is called. A
// statement that ends within the first interval pays only for a timer.
func watchClient(ctx context.Context, socket net.Conn, cancel context.CancelCauseFunc) (stop func() bool) {
	return time.AfterFunc(watchInterval, func() {
		for !hasHungUp(socket) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(watchInterval):
			}
		}
		cancel(errClientGone)
	}).Stop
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
