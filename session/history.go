package session

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/storage/catalog"
)

const (
	// keptJobs is how many of the latest jobs the history holds.
	keptJobs = 1000
	// keptStatementBytes is how much of each job's statement it holds.
	keptStatementBytes = 4096
)

type jobState string

const (
	running  jobState = "running"
	finished jobState = "finished"
	aborted  jobState = "aborted"
)

// jobRecord is one job in the history.
type jobRecord struct {
	id                           int64
	login                        catalog.ID
	user, application, statement string
	started                      time.Time
	nodes                        int

	// The history's lock guards the rest.
	state     jobState
	elapsed   time.Duration
	rows      int64
	processes int
	code      sqlerr.Code
	message   string
}

// history is the latest jobs since the engine was opened.
type history struct {
	mu     sync.Mutex
	lastID int64
	ring   [keptJobs]*jobRecord
}

func (h *history) start(login catalog.ID, user, application, statement string, nodes int) *jobRecord {
	record := &jobRecord{
		login: login, user: user, application: application, statement: excerpt(statement),
		started: time.Now(), nodes: nodes, state: running,
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastID++
	record.id = h.lastID
	h.ring[record.id%keptJobs] = record
	return record
}

func (h *history) finish(ctx context.Context, record *jobRecord, result exec.Result, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	record.state, record.elapsed = finished, time.Since(record.started)
	if err != nil {
		failure := sqlerr.From(withCause(ctx, err))
		record.state, record.code, record.message = aborted, failure.Code, excerpt(failure.Message)
		return
	}
	const conductors = 1
	record.rows, record.processes = result.Rows, conductors+result.Report.Leaders+result.Report.Players
}

// list returns copies of the records, oldest first.
func (h *history) list() []jobRecord {
	h.mu.Lock()
	defer h.mu.Unlock()
	var records []jobRecord
	for id := max(h.lastID-keptJobs, 0) + 1; id <= h.lastID; id++ {
		records = append(records, *h.ring[id%keptJobs])
	}
	return records
}

// excerpt copies the start of a text, so as not to keep a whole script alive.
func excerpt(text string) string {
	return strings.Clone(strings.ToValidUTF8(strings.TrimSpace(text[:min(len(text), keptStatementBytes)]), ""))
}
