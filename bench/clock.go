package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// clock tells the time since some start.
type clock func() time.Duration

var started = time.Now()

func wallClock() time.Duration { return time.Since(started) }

// processorClock counts the processor time of a process, on Linux. It stands still if there is no such process.
func processorClock(pid int) clock {
	const tick, userTicksField = 10 * time.Millisecond, 11
	return func() time.Duration {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		_, rest, _ := strings.Cut(string(stat), ") ")
		var user, system int64
		if fields := strings.Fields(rest); len(fields) > userTicksField+1 {
			_, _ = fmt.Sscan(fields[userTicksField]+" "+fields[userTicksField+1], &user, &system) // they are numbers
		}
		return time.Duration(user+system) * tick
	}
}
