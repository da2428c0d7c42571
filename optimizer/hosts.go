package optimizer

import (
	"fmt"
	"slices"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Cluster is the other hosts that a job may use.
type Cluster struct {
	// Nodes names their nodes, and Hosts has the host of each.
	Nodes, Hosts []string
	// Force uses them however small the job is.
	Force bool
	// BytesOutsideBucket returns how much of a table lies on the server alone.
	BytesOutsideBucket func(catalog.ID) int64
}

// Costs of using other hosts, in nanoseconds.
const (
	costWorkflow = 150e6 // once for a job
	costSection  = 50e6
	// costMovedByte is paid by the host that sends a byte, and by each that receives it.
	costMovedByte = 2
	// networkFactor is what a partitioner costs across hosts, over what it does within one.
	networkFactor = 4
)

// maxEnclosedBytes bounds the row groups that are not in the bucket, and so travel with each job.
const maxEnclosedBytes = 16 << 20

// readsEnoughForHosts guesses, before anything has been estimated, whether a job will use other hosts.
// The guess only says what its links are taken to cost.
func (p *planner) readsEnoughForHosts(root plan.Node) bool {
	const costOfRow = 50
	return p.largestSource(root)*costOfRow/float64(len(p.options.Nodes)) >= costWorkflow+costSection
}

func (p *planner) planForHosts() {
	c := p.options.Cluster
	p.nodes, p.hosts = len(c.Nodes), len(slices.Compact(slices.Sorted(slices.Values(c.Hosts))))
	p.options.ForceParallel = p.options.ForceParallel || c.Force
}

// distribute puts a score's stages on the cluster's hosts if that is worth it (R5), and reports whether it did.
func (p *planner) distribute(score *physical.Score) bool {
	stay := func(format string, args ...any) bool {
		for _, s := range score.Stages {
			s.Site = physical.Server
		}
		score.Decisions = append(score.Decisions,
			physical.Decision{Subject: "Server", Rule: 5, Reason: fmt.Sprintf(format, args...)})
		return false
	}
	if p.hosts == 0 {
		return stay("the job is too small to be worth other hosts")
	}
	cluster, localTime := p.options.Cluster, p.duration(score)
	placed := p.place(score)
	if !slices.ContainsFunc(score.Stages, func(s *physical.Stage) bool { return s.Site == physical.Hosts }) {
		return stay("no parallel stage of the job can leave the server")
	}
	var enclosed int64
	for _, id := range score.SharedTables() {
		enclosed += cluster.BytesOutsideBucket(id)
	}
	spreadTime := costWorkflow + p.duration(score)
	switch {
	case enclosed > maxEnclosedBytes:
		return stay("%d MiB of its tables are not in the bucket; tutti cluster move puts them there", enclosed>>20)
	case !cluster.Force && spreadTime >= localTime:
		return stay("it should take %s here, and %s on other hosts", roughly(localTime), roughly(spreadTime))
	}
	score.Nodes, score.Hosts = cluster.Nodes, cluster.Hosts
	for _, s := range score.Stages {
		placed.fitToSite(s)
	}
	reason := fmt.Sprintf("it should take %s on %s, and %s on the server",
		roughly(spreadTime), count(float64(p.hosts), "host"), roughly(localTime))
	score.Decisions = append(score.Decisions, physical.Decision{Subject: "Hosts", Rule: 5, Reason: reason})
	return true
}

// duration estimates the nanoseconds that a score's stages take at their sites.
func (p *planner) duration(score *physical.Score) (total float64) {
	players := func(s *physical.Stage) float64 {
		switch s.Site {
		case physical.Hosts:
			return float64(s.Partitions)
		case physical.Everywhere:
			return float64(min(s.Partitions, p.nodes/p.hosts))
		}
		return float64(min(s.Partitions, len(p.options.Nodes)))
	}
	for _, s := range score.Stages {
		total += s.Work / players(s)
		for _, in := range s.Inputs {
			from := score.Stages[in.From]
			endsSection := from.Site == physical.Hosts &&
				(in.Method != physical.Same || from.Forks() || s.Site != from.Site)
			if in.Method != physical.Entire && (endsSection || from.Site != s.Site) {
				moved := from.Rows * p.rowBytes(plan.SetOf(from.Output...)) * costMovedByte
				total += moved/players(from) + moved/players(s)
			}
			if endsSection {
				total += costSection
			}
		}
		if s.Site == physical.Hosts && s.Final() {
			total += costSection
		}
	}
	return max(total, 0)
}

func roughly(nanoseconds float64) time.Duration {
	return time.Duration(min(nanoseconds, 1e18)).Round(10 * time.Millisecond)
}
