package optimizer

import (
	"fmt"
	"slices"
	"time"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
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

// distribute returns the score for the cluster if that is worth it (R5), and else the local one.
func (p *planner) distribute(q *plan.Query, local *physical.Score) (*physical.Score, error) {
	cluster, localTime := p.options.Cluster, p.duration(local, len(local.Nodes))
	stay := func(format string, args ...any) (*physical.Score, error) {
		local.Decisions = append(local.Decisions, physical.Decision{Subject: "Server", Rule: 5, Reason: fmt.Sprintf(format, args...)})
		return local, nil
	}
	if !cluster.Force && localTime < costWorkflow+costSection {
		return stay("the job is too small to be worth other hosts")
	}
	options := p.options
	options.Nodes, options.ForceParallel = cluster.Nodes, options.ForceParallel || cluster.Force
	spread := newPlanner(q, options)
	spread.hosts = len(slices.Compact(slices.Sorted(slices.Values(cluster.Hosts))))
	score, err := spread.score(q)
	if err != nil {
		return nil, err
	}
	if !score.Distributed() {
		return stay("no parallel stage of the job can leave the server")
	}
	var enclosed int64
	for _, id := range score.SharedTables() {
		enclosed += cluster.BytesOutsideBucket(id)
	}
	spreadTime := spread.duration(score, len(local.Nodes))
	switch {
	case enclosed > maxEnclosedBytes:
		return stay("%d MiB of its tables are not in the bucket; tutti cluster move puts them there", enclosed>>20)
	case !cluster.Force && spreadTime >= localTime:
		return stay("it should take %s here, and %s on other hosts", roughly(localTime), roughly(spreadTime))
	}
	reason := fmt.Sprintf("it should take %s on %s, and %s on the server", roughly(spreadTime), count(float64(spread.hosts), "host"), roughly(localTime))
	score.Decisions = append(score.Decisions, physical.Decision{Subject: "Hosts", Rule: 5, Reason: reason})
	return score, nil
}

func roughly(nanoseconds float64) time.Duration {
	return time.Duration(min(nanoseconds, 1e18)).Round(10 * time.Millisecond)
}
