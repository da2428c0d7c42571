package main

import (
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// adviseHugePages asks for huge pages where the heap will lie, which spares large
// tables most of their page faults and address look-ups. Go keeps the addresses of a
// block that it has freed, and the advice stays with them. Under a small limit the
// rounding to huge pages would cost too much.
func adviseHugePages(memory int64) {
	const leastMemory, mostAdvised = 2 << 30, 16 << 30
	if memory >= leastMemory {
		for _, block := range untouched(min(memory/2, mostAdvised)) {
			_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // it is only advice
		}
		debug.FreeOSMemory()
	}
}
