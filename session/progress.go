package session

import "time"

// Progress is how far a session's job has come.
type Progress struct {
	Job     int64
	Elapsed time.Duration
	// Rows counts those that the job has read, and Share is that part of its input, from 0 to 1.
	Rows  int64
	Share float64
	// FromClient says that the input is the client's COPY data, of which no share is known.
	FromClient bool
}

// Progress reports false unless the session runs a job that reports on its stages: see
// Engine.WatchJobs. Unlike the other methods, any goroutine may call it.
func (s *Session) Progress() (Progress, bool) {
	s.backend.mu.Lock()
	pid, since := s.backend.PID, s.backend.QueryStart
	s.backend.mu.Unlock()
	// The jobs of earlier statements are open cursors.
	jobs := s.engine.history.where(func(j *jobRecord) bool {
		return j.pid == pid && j.state == running && j.watch != nil && !j.started.Before(since)
	})
	if len(jobs) == 0 {
		return Progress{}, false
	}
	job := &jobs[len(jobs)-1]
	progress := Progress{Job: job.id, Elapsed: job.elapsed}
	progress.Rows, progress.Share = job.watch.input()
	if copying := s.backend.copying.Load().now(); copying != nil && copying.From {
		progress.Share, progress.FromClient = float64(copying.Bytes)/float64(max(copying.TotalBytes, copying.Bytes, 1)),
			!copying.File
	}
	return progress, true
}
