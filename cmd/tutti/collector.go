package main

import (
	"os"
	"runtime/debug"
)

const maxBallast = 256 << 20

// ballast is never touched, so it takes addresses but no memory. The collector counts
// it as live and so lets at least as much garbage gather, where with a small heap it
// would run many times in each query.
var ballast []byte

// tuneCollector gives Go's collector the memory limit, unless the environment has its own wishes.
func tuneCollector(memory int64) {
	if os.Getenv("GOGC") == "" && ballast == nil {
		ballast = make([]byte, min(memory/8, maxBallast))
	}
	adviseHugePages(memory)
	if os.Getenv("GOMEMLIMIT") == "" {
		// An eighth is left for what Go does not count: the program itself and what C allocates.
		debug.SetMemoryLimit(memory - memory/8 + int64(len(ballast)))
	}
}
