package cluster

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/physical"
)

// reportFetches bounds the reports that the server fetches at once.
const reportFetches = 16

// reports makes one report of those of a job's parts. Goroutines may share it.
type reports struct {
	score  *physical.Score
	folder folder
	start  time.Time

	mu    sync.Mutex
	parts [][]*outcome
	// here has the live reports of the server's sections.
	here map[int]func() physical.Report
	// ended has the attempts whose final reports were fetched.
	ended map[string]bool
	// gathered says that the attempts that count are known. No other's report may replace theirs.
	gathered bool
}

func newReports(score *physical.Score, f folder) *reports {
	r := &reports{
		score: score, folder: f, start: time.Now(), here: map[int]func() physical.Report{}, ended: map[string]bool{},
	}
	for _, section := range score.Sections {
		r.parts = append(r.parts, make([]*outcome, len(section.Hosts)))
	}
	return r
}

func (r *reports) follow(section int, current func() physical.Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.here[section] = current
}

// record takes a part's last report.
func (r *reports) record(o *outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	o.Report.Progress = 1
	r.parts[o.Section][o.Part] = o
	delete(r.here, o.Section)
}

// gather fetches the final reports of the attempts that count, and returns their changes.
func (r *reports) gather(ctx context.Context, done *progress) (changes []exec.Change, err error) {
	r.mu.Lock()
	r.gathered = true
	r.mu.Unlock()
	attempts := slices.Concat(done.Done[1:]...)
	outcomes := make([]*outcome, len(attempts))
	fetches, ctx := errgroup.WithContext(ctx)
	fetches.SetLimit(reportFetches)
	for i, a := range attempts {
		fetches.Go(func() (err error) {
			outcomes[i], err = load[outcome](ctx, r.folder, finalReport(a.Name))
			return err
		})
	}
	if err := fetches.Wait(); err != nil {
		return nil, err
	}
	for _, o := range outcomes {
		r.record(o)
		changes = append(changes, o.Changes...)
	}
	return changes, nil
}

// current returns what the job has done so far, with whatever the hosts' reports add in a moment.
func (r *reports) current() physical.Report {
	ctx, cancel := context.WithTimeout(context.Background(), heartbeatPause)
	defer cancel()
	// An error only leaves some counts behind.
	_ = r.folder.bucket.List(ctx, r.folder.prefix+reportsPrefix, func(key string) error {
		return r.refresh(ctx, strings.TrimPrefix(key, r.folder.prefix))
	})
	return r.merged()
}

func (r *reports) refresh(ctx context.Context, name string) error {
	attempt := name[len(reportsPrefix):strings.LastIndexByte(name, '-')]
	outdated := func() bool { return r.gathered || r.ended[attempt] }
	r.mu.Lock()
	skip := outdated()
	r.mu.Unlock()
	if skip {
		return nil
	}
	o, err := load[outcome](ctx, r.folder, name)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if outdated() { // by what another goroutine has fetched meanwhile
		return nil
	}
	if name == finalReport(attempt) {
		r.ended[attempt], o.Report.Progress = true, 1
	}
	r.parts[o.Section][o.Part] = o
	return nil
}

func (r *reports) merged() physical.Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := physical.Report{Elapsed: time.Since(r.start)}
	for _, s := range r.score.Stages {
		all.Stages = append(all.Stages, make([]physical.Counts, s.Partitions))
	}
	for section, current := range r.here {
		r.parts[section][0] = &outcome{Section: section, Report: current()}
	}
	for _, parts := range r.parts {
		for _, o := range parts {
			if o != nil {
				r.add(&all, o)
				all.Progress += o.Report.Progress / float64(len(parts)*len(r.parts))
			}
		}
	}
	return all
}

// add takes the counts of a part's own players. Those of a reference that every host
// makes are the last host's.
func (r *reports) add(all *physical.Report, o *outcome) {
	all.Players, all.Leaders = all.Players+o.Report.Players, all.Leaders+o.Report.Leaders
	section := &r.score.Sections[o.Section]
	for _, operator := range section.Operators {
		for _, id := range r.score.Operators[operator].Stages {
			for partition := 0; int(id) < len(o.Report.Stages) && partition < len(all.Stages[id]); partition++ {
				if !section.Plays(o.Part, operator, partition) {
					continue
				}
				counts := o.Report.Stages[id][partition]
				counts.Hosts = all.Stages[id][partition].Hosts
				if o.Host != "" && !slices.Contains(counts.Hosts, o.Host) {
					counts.Hosts = append(counts.Hosts, o.Host)
				}
				all.Stages[id][partition] = counts
			}
		}
	}
}
