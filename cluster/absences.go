package cluster

import (
	"log/slog"
	"sync"
	"time"
)

// absenceTime is how long jobs do without a host before one of them waits for it again.
const absenceTime = 20 * time.Second

// absences spares each job from finding out anew that a host is down.
type absences struct {
	mu    sync.Mutex
	since map[string]time.Time
}

func (a *absences) note(hosts []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.since == nil {
		a.since = map[string]time.Time{}
	}
	for _, host := range hosts {
		slog.Warn("a host did not take its part of a job, so others will for a while", "host", host)
		a.since[host] = time.Now()
	}
}

func (a *absences) list() (hosts []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for host, since := range a.since {
		if time.Since(since) < absenceTime {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
