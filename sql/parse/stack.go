package parse

import "syscall"

// depthLimit is MaxDepth, or less if the process's C stacks are smaller than the usual 8 MiB.
var depthLimit = min(MaxDepth, cStackBytes()/stackPerLevel)

// stackPerLevel is more than twice what the library was measured to take for one level.
const stackPerLevel = 3 << 10

// cStackBytes returns the stack size that the C library gives a thread: the process's
// limit, or a fixed size if there is none.
func cStackBytes() int {
	const unlimited, withoutLimit = 1 << 31, 2 << 20
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_STACK, &limit); err != nil || limit.Cur >= unlimited {
		return withoutLimit
	}
	return int(limit.Cur)
}
