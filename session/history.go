package session

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
)

const (
	// keptJobs is how many of the latest jobs the history holds.
	keptJobs = 1000
	// keptScores is for how many of those the score is kept, in case its graph is asked for.
	keptScores = 64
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
	id                                     int64
	login                                  catalog.ID
	pid                                    int32
	user, database, application, statement string
	started                                time.Time
	nodes                                  int
	// watch is nil unless the job reports on its stages.
	watch *watch

	// The history's lock guards the rest.
	state     jobState
	cancel    context.CancelCauseFunc
	elapsed   time.Duration
	rows      int64
	spilled   int64
	processes int
	code      sqlerr.Code
	message   string
}

// newRecord describes a planned job, and has it watched if anyone may look.
func (c *command) newRecord(job *exec.Job) *jobRecord {
	application, _ := c.settings.Get("application_name")
	record := &jobRecord{
		login: c.login, pid: c.backend.PID, user: c.user, database: c.database, application: application,
		statement: excerpt(c.text), started: time.Now(), nodes: len(job.Score.Nodes), state: running, cancel: c.cancel,
	}
	if c.engine.history.watched.Load() && !c.settings.NoMonitor {
		record.watch = &watch{every: c.settings.MonitorTime, rows: int64(c.settings.MonitorSize), score: job.Score}
		alsoWatch(job, record.watch.follow)
	}
	return record
}

// visibleTo is true for the roles that have the privileges of the job's, as a statement's text can hold data.
func (j *jobRecord) visibleTo(rights *catalog.Rights) bool {
	return rights.Has(j.login) || rights.Has(catalog.ReadAllStats)
}

// redact hides, in a copy of a record, the message of another role's error, which can quote a table's values.
func (j *jobRecord) redact(rights *catalog.Rights) {
	if j.message != "" && !rights.Has(j.login) {
		j.message = "<insufficient privilege>"
	}
}

// history is the jobs that are running, and the latest that have ended since the engine was opened.
type history struct {
	// watched says that jobs are to report on their stages.
	watched atomic.Bool

	mu      sync.Mutex
	lastID  int64
	running []*jobRecord
	// ended counts the jobs that have entered ring.
	ended int64
	ring  [keptJobs]*jobRecord
	// onEnd, if set, is told of each job that ends.
	onEnd func(*jobRecord)
}

func (h *history) start(record *jobRecord) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastID++
	record.id = h.lastID
	h.running = append(h.running, record)
}

func (h *history) finish(ctx context.Context, record *jobRecord, result exec.Result, err error) {
	if record.watch != nil {
		record.watch.end(result.Report)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	record.end(&result, withCause(ctx, err))
	at := slices.Index(h.running, record)
	h.running = slices.Delete(h.running, at, at+1)
	if old := h.ring[(h.ended+keptJobs-keptScores)%keptJobs]; old != nil && old.watch != nil {
		old.watch.forget()
	}
	h.ring[h.ended%keptJobs] = record
	h.ended++
	if h.onEnd != nil {
		h.onEnd(record)
	}
}

func (j *jobRecord) end(result *exec.Result, err error) {
	j.state, j.elapsed, j.cancel = finished, time.Since(j.started), nil
	for _, partitions := range result.Report.Stages {
		for i := range partitions {
			j.spilled += partitions[i].Spilled
		}
	}
	if err != nil {
		failure := sqlerr.From(err)
		j.state, j.code, j.message = aborted, failure.Code, excerpt(failure.Message)
		return
	}
	const conductors = 1
	j.rows, j.processes = result.Rows, conductors+result.Report.Leaders+result.Report.Players
}

// list returns the records as a role may see them, oldest first.
func (h *history) list(rights *catalog.Rights) []jobRecord {
	records := h.where(func(j *jobRecord) bool { return j.visibleTo(rights) })
	for i := range records {
		records[i].redact(rights)
	}
	slices.SortFunc(records, func(a, b jobRecord) int { return cmp.Compare(a.id, b.id) })
	return records
}

// where returns copies of some records, in no order.
func (h *history) where(wanted func(*jobRecord) bool) (records []jobRecord) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, record := range slices.Concat(h.running, h.ring[:min(h.ended, keptJobs)]) {
		if wanted(record) {
			records = append(records, *record)
			if record.state == running {
				records[len(records)-1].elapsed = time.Since(record.started)
			}
		}
	}
	return records
}

// excerpt copies the start of a text, so as not to keep a whole script alive.
func excerpt(text string) string {
	return strings.Clone(strings.ToValidUTF8(strings.TrimSpace(text[:min(len(text), keptStatementBytes)]), ""))
}

// Job is a job of the history, as the monitor shows it.
type Job struct {
	ID          int64     `json:"id"`
	PID         int32     `json:"pid"`
	User        string    `json:"user"`
	Database    string    `json:"database"`
	Application string    `json:"application"`
	Statement   string    `json:"statement"`
	Started     time.Time `json:"started"`
	// State is running, finished or aborted.
	State   string        `json:"state"`
	Elapsed time.Duration `json:"elapsed_ns"`
	// Progress and MayCancel are those of a job that is running, and the rest those of one that has ended.
	Progress  float64     `json:"progress"`
	MayCancel bool        `json:"may_cancel"`
	Rows      int64       `json:"rows"`
	Spilled   int64       `json:"spilled_bytes"`
	Code      sqlerr.Code `json:"sqlstate,omitempty"`
	Error     string      `json:"error,omitempty"`
}

func (j *jobRecord) describe() Job {
	return Job{
		ID: j.id, PID: j.pid, User: j.user, Database: j.database, Application: j.application, Statement: j.statement,
		Started: j.started, State: string(j.state), Elapsed: j.elapsed, Rows: j.rows, Spilled: j.spilled,
		Code: j.code, Error: j.message,
	}
}

// WatchJobs makes the jobs that start from now on report on their stages. If onEnd is
// not nil, it is told of each job that ends. It must be quick and must not call the engine.
func (e *Engine) WatchJobs(onEnd func(Job)) {
	e.history.mu.Lock()
	defer e.history.mu.Unlock()
	e.history.watched.Store(true)
	if onEnd != nil {
		e.history.onEnd = func(record *jobRecord) { onEnd(record.describe()) }
	}
}
