package main

import (
	"os"
	"runtime/debug"
)

const maxBallast, ballastBlockBytes = 256 << 20, 8 << 20

// ballast is never touched, so it takes addresses but no memory. The collector counts
// it as live and so lets at least as much garbage gather, where with a small heap it
// would run many times in each query.
var ballast [][]byte

// untouched returns blocks of that many bytes in all. Go clears the whole of a block
// if any of its pages was used before, so they are small.
func untouched(bytes int64) (blocks [][]byte) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for range bytes / ballastBlockBytes {
		blocks = append(blocks, make([]byte, ballastBlockBytes))
	}
	return blocks
}

// tuneCollector gives Go's collector the memory limit, unless the environment has its own wishes.
func tuneCollector(memory int64) {
	if os.Getenv("GOGC") == "" && ballast == nil {
		ballast = untouched(min(memory/8, maxBallast))
	}
	adviseHugePages(memory)
	if os.Getenv("GOMEMLIMIT") == "" {
		// An eighth is left for what Go does not count: the program itself and what C allocates.
		debug.SetMemoryLimit(memory - memory/8 + int64(len(ballast))*ballastBlockBytes)
	}
}
